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
#include "vplan/frontend/nest.h"
#include "vplan/frontend/platform.h"
#include "vplan/frontend/screen.h"

namespace vplan {
namespace {

bool IsCold(const llvm::Loop& loop, llvm::FunctionAnalysisManager& manager) {
  llvm::Function& function = *loop.getHeader()->getParent();
  if (!function.hasProfileData()) return false;
  llvm::ProfileSummaryInfo* profile =
      manager.getResult<llvm::ModuleAnalysisManagerFunctionProxy>(function)
          .getCachedResult<llvm::ProfileSummaryAnalysis>(*function.getParent());
  return profile && profile->hasProfileSummary() &&
         llvm::shouldOptimizeForSize(loop.getHeader(), profile,
                                     &manager.getResult<llvm::BlockFrequencyAnalysis>(function),
                                     llvm::PGSOQueryType::IRPass);
}

PlanInfo InfoOf(const llvm::Loop& loop, llvm::FunctionAnalysisManager& manager) {
  const llvm::Function& function = *loop.getHeader()->getParent();
  PlanInfo info;
  info.function = function.getName();
  if (const llvm::DebugLoc start = loop.getStartLoc()) info.file = start->getFilename();
  info.triple = function.getParent()->getTargetTriple().str();
  info.cpu = function.getFnAttribute("target-cpu").getValueAsString();
  info.features = function.getFnAttribute("target-features").getValueAsString();
  info.hints = ReadPragmas(loop).hints;
  info.hints.optimize_size = function.hasOptSize() || (!info.hints.forced && IsCold(loop, manager));
  info.hints.exact_accesses = IsSanitized(function) || MayHaveMemoryTags(function);
  return info;
}

SourceLoop SourceOf(const llvm::Loop& loop, llvm::ArrayRef<llvm::BasicBlock*> exits) {
  SourceLoop source{
      .preheader = loop.getLoopPreheader(), .header = loop.getHeader(), .blocks = loop.getBlocks()};
  for (llvm::BasicBlock* block : exits) {
    SourceLoop::Exit& exit = source.exits.emplace_back(SourceLoop::Exit{block});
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
  llvm::LoopInfo& loops = analyses.getResult<llvm::LoopAnalysis>(function);
  llvm::DominatorTree& dominators = analyses.getResult<llvm::DominatorTreeAnalysis>(function);
  const llvm::TargetLibraryInfo& library =
      analyses.getResult<llvm::TargetLibraryAnalysis>(function);
  if (std::optional<Refusal> refusal = Screen(loop, loops, dominators, library)) return *refusal;

  auto plan = std::make_unique<VPlan>(function.getContext());
  plan->info() = InfoOf(loop, analyses);
  const std::vector<llvm::BasicBlock*> exits =
      ImportNest(loop,
                 {.loops = loops,
                  .dominators = dominators,
                  .library = library,
                  .evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function),
                  .assumptions = analyses.getResult<llvm::AssumptionAnalysis>(function),
                  .aliases = analyses.getResult<llvm::AAManager>(function)},
                 options, *plan);
  return ImportedLoop{std::move(plan), SourceOf(loop, exits)};
}

}  // namespace vplan
