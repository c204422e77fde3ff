// What a plan can hold.

#ifndef VPLAN_FRONTEND_SCREEN_H_
#define VPLAN_FRONTEND_SCREEN_H_

#include <optional>

#include "vplan/ir/refusal.h"

namespace llvm {
class BasicBlock;
class DominatorTree;
class Instruction;
class Loop;
class LoopInfo;
class SwitchInst;
class TargetLibraryInfo;
}  // namespace llvm

namespace vplan {

bool IsSupportedType(const llvm::Type* type);

// Whether it is a hint to the optimizer that a plan leaves out.
bool IsMarker(const llvm::Instruction& instruction);

// Whether the cases of the switch cover every value that it can see.
bool IsExhaustive(const llvm::SwitchInst& choice);

// The source block of each edge by which the loop can be left.
llvm::SmallVector<const llvm::BasicBlock*> ExitEdgesOf(const llvm::Loop& loop);

Origin OriginOf(const llvm::Instruction& instruction);

// Why the nest cannot be imported. The rest of the frontend relies on this, and refuses nothing.
std::optional<Refusal> Screen(llvm::Loop& loop, const llvm::LoopInfo& loops,
                              const llvm::DominatorTree& dominators,
                              const llvm::TargetLibraryInfo& library);

}  // namespace vplan

#endif  // VPLAN_FRONTEND_SCREEN_H_
