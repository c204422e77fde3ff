#include "driver/llvm/profiling.h"

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "driver/common/loop_position.h"
#include "driver/report/report_json.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "vplan/frontend/loop_profile.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

// A nest is hot with this share of the time. It is cold with no sample, and with less than this
// share of all iterations.
constexpr double kHotTime = 0.01;
constexpr double kColdIterations = 1e-5;

// Of a loop and all that it holds.
struct Work {
  double seconds = 0;
  double iterations = 0;
};

LoopProfile CountsOf(const Measurement& measured) {
  LoopProfile profile = {.trips = measured.trips};
  uint64_t side_exits = 0;
  for (const Event& exit : measured.side_exits) side_exits += exit.count;
  if (measured.runs == 0) return profile;
  if (!measured.side_exits.empty())
    profile.stretch =
        std::max<uint64_t>(measured.iterations / std::max<uint64_t>(side_exits, 1), 1);
  for (const Event& guard : measured.failed_guards) {
    // One that resumes tests its guards again and again.
    const uint64_t failures = std::min(guard.count, measured.runs) * 1000 / measured.runs;
    profile.guard_failures = std::max(profile.guard_failures.value_or(0), failures);
  }
  return profile;
}

std::string FileNameOf(const LoopPosition& position) {
  return llvm::sys::path::filename(position.file).str();
}

}  // namespace

absl::StatusOr<std::shared_ptr<Profiling>> Profiling::Create(const Setup& setup) {
  const Options& options = setup.options;
  if (options.off || (options.profile.empty() && options.record.empty())) return nullptr;
  if (!options.record.empty()) {
    if (const std::error_code error = llvm::sys::fs::create_directories(options.record))
      return BadFile(options.record, "cannot hold the loops: " + error.message());
  }
  auto profiling = std::make_shared<Profiling>(setup);
  if (!options.profile.empty()) profiling->Load();
  return profiling;
}

Profiling::~Profiling() {
  if (recorded_.loops.empty()) return;
  llvm::SmallString<128> path;
  llvm::sys::fs::createUniquePath(options_.record + "/%%%%%%%%%%%%%%%%.json", path,
                                  /*MakeAbsolute=*/false);
  const absl::Status status = WriteFile(path, PrintJson(recorded_));
  if (!status.ok()) Warn("the loops are not recorded: " + MessageOf(status));
}

void Profiling::Load() {
  absl::StatusOr<Report> profile = ReadProfile(options_.profile);
  if (!profile.ok())
    return Warn(MessageOf(profile.status()) + ". The loops are planned without a profile");
  seconds_ = profile->workload->seconds;
  for (Finding& loop : profile->loops) {
    if (!loop.measured) continue;
    iterations_ += static_cast<double>(loop.measured->iterations);
    measured_[loop.id] = *std::move(loop.measured);
    file_names_.insert(FileNameOf(loop.position));
  }
}

bool Profiling::Apply(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                      SourceFiles& sources) {
  if (measured_.empty()) return false;
  const auto loops = analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder();
  llvm::DenseMap<const llvm::Loop*, const Measurement*> known;
  llvm::DenseMap<const llvm::Loop*, Work> work;
  for (const llvm::Loop* loop : llvm::reverse(loops)) {
    const auto found = measured_.find(IdOf(PositionOf(*loop), sources));
    if (found == measured_.end()) continue;
    const Measurement& own = *(known[loop] = &found->second);
    // Its inner loops may have had no counters.
    const double iterations =
        static_cast<double>(own.iterations) * (loop->isInnermost() ? 1 : tuning::kAssumedTrips);
    const Work nest =
        work[loop] = {work[loop].seconds + own.seconds, work[loop].iterations + iterations};
    work[loop->getParentLoop()].seconds += nest.seconds;
    work[loop->getParentLoop()].iterations += nest.iterations;
  }

  for (llvm::Loop* loop : loops) {
    const Measurement* own = known.lookup(loop);
    if (!own) continue;
    LoopProfile profile = CountsOf(*own);
    const Work nest = work[loop];
    if (seconds_ == 0) {
      profile.heat = Heat::kUnknown;
    } else if (!own->counted && nest.seconds == 0) {
      if (const llvm::Loop* parent = loop->getParentLoop())
        profile.heat = ReadLoopProfile(*parent).heat;
    } else if (nest.seconds >= kHotTime * seconds_) {
      profile.heat = Heat::kHot;
    } else if (nest.seconds == 0 && nest.iterations <= kColdIterations * iterations_) {
      profile = {.heat = Heat::kCold};
    }
    WriteLoopProfile(*loop, profile);
    if (profile.heat == Heat::kCold && llvm::hasUnrollTransformation(loop) == llvm::TM_Unspecified)
      llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.runtime.disable", 1);
  }
  return !known.empty();
}

void Profiling::WarnOfUnknownLoops(const llvm::LoopInfo& loops, SourceFiles& sources) {
  if (measured_.empty()) return;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    // A loop around a reshaped nest is in no report, and neither is one that is vector code.
    if (!loop->isInnermost() || llvm::getBooleanLoopAttribute(loop, "llvm.loop.isvectorized"))
      continue;
    const LoopPosition position = PositionOf(*loop);
    if (!measured_.contains(IdOf(position, sources)) &&
        (!loop->getHeader()->getParent()->getSubprogram() || position.line != 0))
      WarnOfUnknown(position);
  }
}

void Profiling::Record(std::vector<Finding> loops) {
  const std::lock_guard lock(mutex_);
  std::ranges::move(loops, std::back_inserter(recorded_.loops));
}

void Profiling::WarnOfUnknown(const LoopPosition& position) {
  if (position.line == 0) {
    Warn(options_.profile +
         " needs the positions of the loops. Compile with vplan-clang, -g or -Rpass=vplan");
  } else if (file_names_.contains(FileNameOf(position))) {
    Warn(options_.profile + " is stale for " + position.file +
         ", whose code or flags have changed. Some loops are planned without it; record it again");
  } else {
    Warn(options_.profile + " knows no loop of " + position.file +
         ", and may be another program's. They are planned without it");
  }
}

void Profiling::Warn(const llvm::Twine& message) {
  const std::lock_guard lock(mutex_);
  if (log_ && warnings_.insert(message.str()).second)
    *log_ << "vplan: warning: " << message << '\n';
}

}  // namespace vplan
