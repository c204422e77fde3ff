#include "vplan/frontend/frontend.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/SizeOpts.h"
#include "vplan/frontend/forecast.h"
#include "vplan/frontend/loop_profile.h"
#include "vplan/frontend/nest.h"
#include "vplan/frontend/platform.h"
#include "vplan/frontend/screen.h"
#include "vplan/frontend/stretches.h"
#include "vplan/frontend/usual_runs.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

bool IsCold(const llvm::Loop& loop, llvm::FunctionAnalysisManager& manager) {
  llvm::Function& function = *loop.getHeader()->getParent();
  if (const Heat heat = ReadLoopProfile(loop).heat; heat != Heat::kUnknown)
    return heat == Heat::kCold;
  if (!function.hasProfileData()) return false;
  llvm::ProfileSummaryInfo* profile =
      manager.getResult<llvm::ModuleAnalysisManagerFunctionProxy>(function)
          .getCachedResult<llvm::ProfileSummaryAnalysis>(*function.getParent());
  return profile && profile->hasProfileSummary() &&
         llvm::shouldOptimizeForSize(loop.getHeader(), profile,
                                     &manager.getResult<llvm::BlockFrequencyAnalysis>(function),
                                     llvm::PGSOQueryType::IRPass);
}

// The innermost loops of the function outside `loop`, up to a number past which more make no
// difference.
unsigned RivalsOf(const llvm::Loop& loop, const llvm::LoopInfo& loops) {
  const llvm::Function& function = *loop.getHeader()->getParent();
  if (function.hasProfileData() || function.hasFnAttribute(llvm::Attribute::Hot) ||
      ReadLoopProfile(loop).heat == Heat::kHot) {
    return 0;
  }
  unsigned rivals = 0;
  llvm::SmallVector<const llvm::Loop*> pending(
      loops.getTopLevelLoops().begin(),
      loops.getTopLevelLoops().begin() +
          std::min<size_t>(loops.getTopLevelLoops().size(), tuning::kMaxRivals + 1));
  while (!pending.empty() && rivals < tuning::kMaxRivals) {
    const llvm::Loop* other = pending.pop_back_val();
    if (other == &loop) continue;
    rivals += other->isInnermost();
    llvm::append_range(pending,
                       llvm::ArrayRef(other->getSubLoops()).take_front(tuning::kMaxRivals + 1));
  }
  return rivals;
}

PlanInfo InfoOf(const llvm::Loop& loop, llvm::FunctionAnalysisManager& manager) {
  const llvm::Function& function = *loop.getHeader()->getParent();
  PlanInfo info = PlanInfoOf(function);
  if (const llvm::DebugLoc start = loop.getStartLoc()) info.file = start->getFilename();
  const bool exact_accesses = info.hints.exact_accesses;
  info.hints = ReadPragmas(loop).hints;
  info.hints.exact_accesses = exact_accesses;
  info.hints.optimize_size = function.hasOptSize() || (!info.hints.forced && IsCold(loop, manager));
  info.hints.rivals +=
      RivalsOf(loop, manager.getResult<llvm::LoopAnalysis>(*loop.getHeader()->getParent()));
  if (const std::optional<uint64_t> failures = ReadLoopProfile(loop).guard_failures) {
    info.hints.measured_guards = true;
    info.hints.guard_failures = *failures;
  }
  return info;
}

SourceLoop SourceOf(const llvm::Loop& loop, llvm::ArrayRef<llvm::BasicBlock*> exits) {
  SourceLoop source{
      .preheader = loop.getLoopPreheader(), .header = loop.getHeader(), .blocks = loop.getBlocks()};
  for (llvm::BasicBlock* block : exits) {
    SourceLoop::Exit& exit = source.exits.emplace_back(SourceLoop::Exit{block});
    if (!block) continue;
    for (llvm::PHINode& phi : block->phis()) exit.live_outs.push_back(&phi);
  }
  for (const llvm::Loop* outer = loop.getParentLoop(); outer; outer = outer->getParentLoop()) {
    for (llvm::BasicBlock* from : llvm::predecessors(outer->getHeader())) {
      if (!outer->contains(from)) source.enclosing_entries.push_back({from, outer->getHeader()});
    }
  }
  return source;
}

}  // namespace

std::variant<ImportedLoop, Refusal> ImportLoop(llvm::Loop& loop,
                                               llvm::FunctionAnalysisManager& analyses,
                                               const ImportOptions& options) {
  llvm::Function& function = *loop.getHeader()->getParent();
  std::variant<MainPath, Refusal> screened = Screen(loop, analyses);
  if (auto* refusal = std::get_if<Refusal>(&screened)) return std::move(*refusal);

  const Analyses known = {
      .loops = analyses.getResult<llvm::LoopAnalysis>(function),
      .dominators = analyses.getResult<llvm::DominatorTreeAnalysis>(function),
      .library = analyses.getResult<llvm::TargetLibraryAnalysis>(function),
      .evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function),
      .assumptions = analyses.getResult<llvm::AssumptionAnalysis>(function),
      .aliases = analyses.getResult<llvm::AAManager>(function),
      .frequencies = function.hasProfileData()
                         ? &analyses.getResult<llvm::BlockFrequencyAnalysis>(function)
                         : nullptr};
  MainPath& path = std::get<MainPath>(screened);
  path.scalar_start = UsualScalarStart(loop, known).value_or(ScalarStartOf(loop, known.evolution));
  path.resumes = path.resumes || path.scalar_start > 0 || RunsInStretches(loop, known);
  auto plan = std::make_unique<VPlan>(function.getContext());
  plan->info() = InfoOf(loop, analyses);
  const std::vector<llvm::BasicBlock*> exits = ImportNest(loop, path, known, options, *plan);
  LocateInOwnFile(*plan);
  ImportedLoop imported = {std::move(plan), SourceOf(loop, exits)};
  imported.source.asides = path.TargetsAside(loop);
  return imported;
}

}  // namespace vplan
