#include "driver/measure/fixes.h"

#include <map>
#include <mutex>

#include "driver/common/files.h"
#include "driver/common/function_names.h"
#include "driver/common/loop_position.h"
#include "driver/measure/loop_edits.h"
#include "driver/opt/clang.h"
#include "driver/opt/project.h"
#include "driver/opt/subprocess.h"
#include "driver/report/ranking.h"
#include "driver/report/report_json.h"
#include "driver/report/sort_by.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ThreadPool.h"

namespace vplan {
namespace {

using llvm::StringRef;

constexpr size_t kMostHotLoops = 10;
constexpr size_t kMostUnmeasuredLoops = 50;
// The model is not exact, and a change has a price for the user.
constexpr double kLeastGain = 1.2;

// What a loop came to in one compilation.
struct Outcome {
  double gain = 1;  // Against its scalar code.
  double cycles = 0;
  bool vectorized = false;
};

bool IsSameCopy(const LoopPosition& a, const LoopPosition& b) {
  auto line = [](const SourcePlace& place) { return place.line; };
  return a.function == b.function && a.depth == b.depth &&
         std::ranges::equal(a.places, b.places, {}, line, line);
}

// An edit may move the loop's column, and may let the loop around it be vectorized.
Outcome OutcomeOf(const Finding& loop, llvm::ArrayRef<LoopReport> reports) {
  const LoopReport* around = nullptr;
  Outcome best;
  for (const LoopReport& report : reports) {
    if (report.vectorized() && report.position.outer) around = &report;
    if (!IsSameCopy(report.position, loop.position)) continue;
    if (report.verdict == LoopReport::Verdict::kOtherLevel && !report.position.outer && around) {
      best = {around->gain, 0, true};
    } else if (!best.vectorized || report.gain > best.gain) {
      best = {report.vectorized() ? report.gain : 1, report.cycles, report.vectorized()};
    }
  }
  return best;
}

// Compiles one file of the project in several ways.
class Unit {
 public:
  // `counts` is a profile with the trip counts alone, or empty.
  Unit(Compilation compilation, llvm::ArrayRef<std::string> clang_flags, const Job& job,
       std::string counts)
      : compilation_(std::move(compilation)),
        clang_flags_(clang_flags),
        job_({{job.setup.options, job.setup.pipeline}, job.cpu}),
        counts_(std::move(counts)) {
    job_.setup.options = OptionsFor(compilation_, job.setup.options).value_or(job.setup.options);
    job_.setup.options.trace.clear();
  }

  bool is_cxx() const {
    return !compilation_.file.ends_with(".c") ||
           llvm::is_contained(compilation_.flags, "--driver-mode=g++");
  }
  bool has_counts() const { return !counts_.empty(); }
  bool NamesProcessor() const {
    auto names = [](StringRef flag) {
      return flag.starts_with("-march=") || flag.starts_with("-mcpu=");
    };
    return !job_.cpu.empty() || !job_.setup.options.dispatch.empty() ||
           llvm::any_of(compilation_.flags, names) || llvm::any_of(clang_flags_, names);
  }

  std::string SyntaxOf(StringRef function) const {
    std::string syntax;
    Compile({"-fsyntax-only", "-Xclang", "-ast-dump=json", "-Xclang",
             ("-ast-dump-filter=" + function).str(), compilation_.file},
            [&](std::vector<std::string> flags) {
              flags.insert(flags.begin(), FindClang().value_or(""));
              absl::StatusOr<ProgramResult> result = RunProgram(flags);
              if (!result.ok()) return result.status();
              syntax = std::move(result->output);
              return result->exit_code == 0 ? absl::OkStatus()
                                            : absl::InvalidArgumentError(result->errors);
            });
    return syntax;
  }

  // With `flags`, and with `text` in the place of the file at `path` unless it is empty. The loop
  // has its measured trip counts if `counted`.
  Outcome Try(const Finding& loop, std::vector<std::string> flags, const std::string& text,
              bool counted) {
    // Flags serve all loops of the file at once.
    const std::string function = text.empty() ? "" : loop.position.function;
    Trial* trial = nullptr;
    {
      const std::lock_guard lock(mutex_);
      trial = &trials_[{flags, text, function, counted}];
    }
    std::call_once(trial->done, [&] {
      const TemporaryDirectory directory;
      const std::string edited = directory.PathOf("edited");
      if (!text.empty()) {
        if (!WriteFile(edited, text).ok()) return;
        flags.insert(flags.end(), {"-Xclang", "-remap-file", "-Xclang",
                                   loop.position.places.front().path + ";" + edited});
      }
      Job job = job_;
      job.setup.options.function = function;
      if (counted) job.setup.options.profile = counts_;
      Compile(flags, [&](std::vector<std::string> all) {
        const absl::StatusOr<Input> input = CompileSource(compilation_.file, std::move(all));
        if (input.ok()) trial->loops = RunJob(*input, job).value_or(JobResult()).loops;
        return input.status();
      });
    });
    return OutcomeOf(loop, trial->loops);
  }

 private:
  struct Trial {
    std::once_flag done;
    std::vector<LoopReport> loops;  // None if it does not compile.
  };

  void Compile(llvm::ArrayRef<std::string> more, Compiler compile) const {
    Compilation compilation = compilation_;
    std::vector<std::string> flags = clang_flags_;
    llvm::append_range(flags, more);
    CompileWithAcceptedFlags(compilation, flags, compile).IgnoreError();
  }

  const Compilation compilation_;
  const std::vector<std::string> clang_flags_;
  Job job_;
  const std::string counts_;
  std::mutex mutex_;
  std::map<std::tuple<std::vector<std::string>, std::string, std::string, bool>, Trial> trials_;
};

struct Proposal {
  Edit edit;
  std::vector<std::string> flags;
};

Proposal Flags(std::vector<std::string> flags, std::string promise) {
  return {{"Compile with " + llvm::join(flags, " "), std::move(promise)}, std::move(flags)};
}

bool IsEmpty(const Proposal& proposal) {
  return proposal.flags.empty() && proposal.edit.replacements.empty();
}

Proposal Combine(llvm::ArrayRef<Proposal> parts) {
  Proposal all;
  for (Proposal part : parts) {
    if (!IsEmpty(all)) part.edit.title[0] = llvm::toLower(part.edit.title[0]);
    all.edit.title += (IsEmpty(all) ? "" : ", and ") + part.edit.title;
    all.edit.promise += (IsEmpty(all) ? "" : "; and that ") + part.edit.promise;
    llvm::append_range(all.edit.replacements, part.edit.replacements);
    llvm::append_range(all.flags, part.flags);
  }
  return all;
}

// The search for one loop's fixes.
class Search {
 public:
  Search(Finding& loop, Unit& unit)
      : loop_(loop),
        unit_(unit),
        own_(loop.position.places.front()),
        file_(IsLibraryFile(own_.path) ? "" : ReadFile(own_.path).value_or("")) {}

  void Run() {
    const LoopEdits edits = Edits();
    const bool scalar = !loop_.vectorized();
    // A guard that failed has seen the overlap.
    const bool overlaps =
        loop_.measured && llvm::any_of(loop_.measured->failed_guards,
                                       [](const Event& guard) { return guard.count > 0; });
    const bool may_be_apart = !overlaps && (scalar || !loop_.guards.empty());
    std::vector<Proposal> parts;
    auto add = [&](bool wanted, Proposal proposal) {
      if (wanted && !IsEmpty(proposal)) parts.push_back(std::move(proposal));
    };
    add(scalar || !loop_.guards.empty(), {edits.wider_index});
    add(scalar || !loop_.guards.empty(), {edits.local_copies});
    add(may_be_apart, {edits.restrict_pointers});
    add(loop_.cure == Cure::kNoMathErrno || llvm::is_contained(loop_.idioms, "side exit"),
        Flags({"-fno-math-errno"}, "nothing reads errno after a math function"));
    add(true, {edits.reorder});
    add(file_.text().empty(), Flags({"-fassociative-math", "-fno-signed-zeros"},
                                    "all floating-point arithmetic of the file may be reordered, "
                                    "which changes its rounding"));
    for (const Proposal& part : parts) Offer(part);

    if (loop_.fixes.empty() && loop_.cure == Cure::kNoMathErrno)
      parts.push_back(
          Flags({"-fveclib=libmvec"}, "the last bits of a math function's result may change"));
    if (loop_.fixes.empty() && scalar && parts.size() > 1) OfferFewest(parts);
    if (loop_.fixes.empty() && loop_.cure == Cure::kRestrict) Offer({edits.assume_safety});
    if (loop_.measured && !unit_.NamesProcessor()) {
      Offer(Flags({"-march=native"},
                  "the program runs only on processors like this one, and may fuse a "
                  "multiplication with an addition"),
            /*other_processor=*/true);
    }
  }

 private:
  LoopEdits Edits() const {
    if (file_.text().empty()) return {};
    const size_t offset = file_.OffsetOf(own_.line, own_.column);
    StringRef name = own_.function;
    // A lambda is printed with the function around it.
    const std::string outermost = SourceName(loop_.position.function);
    if (name == "operator()") {
      const auto caller =
          llvm::find_if(llvm::drop_begin(loop_.position.places),
                        [&](const SourcePlace& place) { return place.path == own_.path; });
      name = caller == loop_.position.places.end()
                 ? StringRef(outermost).split('(').first.split("::operator").first
                 : StringRef(caller->function);
    }
    return ProposeEdits(file_, offset,
                        unit_.SyntaxOf(name.starts_with("operator") ? name : name.split('<').first),
                        unit_.is_cxx());
  }

  // 0 unless the loop is vectorized, with the build's own options and with its trip counts too.
  double GainOf(const Proposal& proposal, bool other_processor = false) const {
    const std::vector<LineEdit> edits = file_.EditsOf(proposal.edit.replacements);
    const std::string text = edits.empty() ? "" : file_.Edited(edits);
    Outcome after = unit_.Try(loop_, proposal.flags, text, /*counted=*/false);
    Outcome before = {loop_.vectorized() ? loop_.gain : 1, loop_.cycles, loop_.vectorized()};
    auto gain = [&] {
      if (!after.vectorized) return 0.0;
      return other_processor && before.cycles > 0 && after.cycles > 0 ? before.cycles / after.cycles
                                                                      : after.gain / before.gain;
    };
    if (gain() <= 1 || !unit_.has_counts()) return gain();
    after = unit_.Try(loop_, proposal.flags, text, /*counted=*/true);
    if (loop_.vectorized() || other_processor) before = unit_.Try(loop_, {}, "", /*counted=*/true);
    return gain();
  }

  void Offer(const Proposal& proposal, bool other_processor = false) {
    const double gain = IsEmpty(proposal) ? 0 : GainOf(proposal, other_processor);
    if (gain < kLeastGain * (loop_.fixes.empty() ? 1 : loop_.fixes.back().gain)) return;
    const std::vector<LineEdit> edits = file_.EditsOf(proposal.edit.replacements);
    loop_.fixes.push_back({proposal.edit.title, proposal.edit.promise, gain, proposal.flags, edits,
                           edits.empty() ? "" : file_.Diff(ShortPath(own_.path), edits)});
  }

  // All of `parts` together, without each one that they can do without.
  void OfferFewest(std::vector<Proposal> parts) {
    const double gain = GainOf(Combine(parts));
    if (gain < kLeastGain) return;
    for (size_t i = parts.size(); i-- > 0 && parts.size() > 2;) {
      std::vector<Proposal> fewer = parts;
      fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
      if (GainOf(Combine(fewer)) >= std::max(gain / kLeastGain, kLeastGain))
        parts = std::move(fewer);
    }
    Offer(Combine(parts));
  }

  Finding& loop_;
  Unit& unit_;
  const SourcePlace& own_;
  const SourceFile file_;  // Empty if it is not the user's to change.
};

std::vector<Finding*> LoopsToTry(Report& report) {
  std::vector<Finding*> loops;
  for (Finding& loop : report.loops) {
    const bool is_declined = loop.verdict == LoopReport::Verdict::kDeclined;
    const bool may_gain = is_declined || llvm::is_contained(loop.idioms, "side exit");
    const bool matters = report.workload ? report.ShareOf(loop) >= kLeastFixedShare &&
                                               (is_declined || loop.vectorized())
                                         : may_gain && !loop.position.outer;
    if (matters && !loop.position.places.empty()) loops.push_back(&loop);
  }
  SortBy(loops, [](const Finding* loop) { return -loop->seconds(); });
  return loops;
}

}  // namespace

void TryFixes(llvm::ArrayRef<Compilation> compilations, llvm::ArrayRef<std::string> clang_flags,
              const Job& job, Report& report, llvm::raw_ostream& progress) {
  std::vector<Finding*> loops = LoopsToTry(report);
  if (const size_t most = report.workload ? kMostHotLoops : kMostUnmeasuredLoops;
      loops.size() > most) {
    progress << "Trying fixes for only " << most << " of " << loops.size()
             << " loops; a file's name or --function picks others\n";
    loops.resize(most);
  }
  const TemporaryDirectory directory;
  std::string counts;
  if (report.workload) {
    // With no time, a profile calls no loop hot or cold.
    Report timeless = report;
    timeless.workload->seconds = 0;
    if (WriteFile(directory.PathOf("counts"), PrintProfile(timeless)).ok())
      counts = directory.PathOf("counts");
  }
  std::map<std::string, Unit> units;
  for (const Compilation& compilation : compilations)
    units.try_emplace(compilation.file, compilation, clang_flags, job, counts);

  std::mutex mutex;
  size_t done = 0;
  llvm::DefaultThreadPool pool;
  for (Finding* loop : loops) {
    pool.async([&, loop] {
      loop->fixes.clear();
      if (const auto unit = units.find(loop->unit); unit != units.end())
        Search(*loop, unit->second).Run();
      const std::lock_guard lock(mutex);
      progress << llvm::formatv("[{0}/{1}] Tried fixes for {2}\n", ++done, loops.size(),
                                ShortPath(loop->position.Describe()));
    });
  }
  pool.wait();
}

}  // namespace vplan
