// Emits a tree beside the nest that it was imported from.
//
//   preheader -> guard -> the tree -> exit
//                  '----> the nest ----^

#ifndef VPLAN_CODEGEN_NESTS_EMIT_NEST_H_
#define VPLAN_CODEGEN_NESTS_EMIT_NEST_H_

#include <map>
#include <vector>

#include "vplan/nest/tree.h"
#include "vplan/target/isa.h"

namespace llvm {
class BasicBlock;
}  // namespace llvm

namespace vplan::nest {

// `parameters` are i64 values that the preheader of `root` may use. Loops of lanes become vector
// code, and the others plain loops that are still to be planned. Returns the new blocks, and leaves
// all analyses stale.
std::vector<llvm::BasicBlock*> EmitNest(const Tree& tree, const llvm::Loop& root,
                                        const std::map<Symbol, llvm::Value*>& parameters,
                                        const Isa& isa);

}  // namespace vplan::nest

#endif  // VPLAN_CODEGEN_NESTS_EMIT_NEST_H_
