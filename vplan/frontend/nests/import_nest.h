// Copies an LLVM loop nest into a tree.

#ifndef VPLAN_FRONTEND_NESTS_IMPORT_NEST_H_
#define VPLAN_FRONTEND_NESTS_IMPORT_NEST_H_

#include <map>
#include <memory>

#include "vplan/nest/tree.h"

namespace llvm {
class AAResults;
class DominatorTree;
class Instruction;
class LoopInfo;
class SCEV;
class ScalarEvolution;
}  // namespace llvm

namespace vplan::nest {

struct SourceAnalyses {
  const llvm::LoopInfo& loops;
  const llvm::DominatorTree& dominators;
  llvm::ScalarEvolution& evolution;
  llvm::AAResults& aliases;
};

struct ImportedNest {
  ~ImportedNest();

  // Its results are the phis of the nest's exit block, in order.
  Tree tree;
  // What each parameter stands for, as an i64 that can be computed before the nest.
  std::map<Symbol, const llvm::SCEV*> parameters;
  // What was put before the nest for the tree to use. Unless this is emptied, they are erased
  // again.
  std::vector<llvm::Instruction*> borrowed;
};

// Whether the nest is small, has no pragma, leaves each loop at its latch only, and is made of
// plain accesses and of operations that cannot trap.
bool IsPlainNest(const llvm::Loop& root);

// The nest must be plain, and in LCSSA form. Null unless its loops are counted, and one guard can
// tell how its arrays lie.
std::unique_ptr<ImportedNest> ImportNest(llvm::Loop& root, const SourceAnalyses& analyses);

}  // namespace vplan::nest

#endif  // VPLAN_FRONTEND_NESTS_IMPORT_NEST_H_
