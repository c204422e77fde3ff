#ifndef VPLAN_FRONTEND_ANALYSES_H_
#define VPLAN_FRONTEND_ANALYSES_H_

namespace llvm {
class AAResults;
class AssumptionCache;
class BlockFrequencyInfo;
class DominatorTree;
class LoopInfo;
class ScalarEvolution;
class TargetLibraryInfo;
}  // namespace llvm

namespace vplan {

// What LLVM knows of the function.
struct Analyses {
  llvm::LoopInfo& loops;
  llvm::DominatorTree& dominators;
  const llvm::TargetLibraryInfo& library;
  llvm::ScalarEvolution& evolution;
  llvm::AssumptionCache& assumptions;
  llvm::AAResults& aliases;
  const llvm::BlockFrequencyInfo* frequencies = nullptr;  // Only under one of clang's profiles.
};

}  // namespace vplan

#endif  // VPLAN_FRONTEND_ANALYSES_H_
