// What a plan can hold.

#ifndef VPLAN_FRONTEND_SCREEN_H_
#define VPLAN_FRONTEND_SCREEN_H_

#include <optional>
#include <variant>

#include "vplan/frontend/frontend.h"
#include "vplan/frontend/main_path.h"
#include "vplan/ir/refusal.h"

namespace llvm {
class BasicBlock;

class Instruction;
class Loop;

class SwitchInst;

}  // namespace llvm

namespace vplan {

// Why nothing in this function can be imported.
std::optional<Refusal> ScreenFunction(const llvm::Function& function);

bool IsSupportedType(const llvm::Type* type);

// Whether it is a hint to the optimizer that a plan leaves out.
bool IsMarker(const llvm::Instruction& instruction);

// Whether the cases of the switch cover every value that it can see.
bool IsExhaustive(const llvm::SwitchInst& choice);

// The source block of each edge by which the loop can be left.
llvm::SmallVector<const llvm::BasicBlock*> ExitEdgesOf(const llvm::Loop& loop);

Origin OriginOf(const llvm::Instruction& instruction);
// Gives what was inlined from another file the position of its call, in the plan's own file.
void LocateInOwnFile(VPlan& plan);

// What can be imported of a nest, or why nothing can. The rest of the frontend relies on this, and
// refuses nothing.
std::variant<MainPath, Refusal> Screen(llvm::Loop& loop,
                                       llvm::AnalysisManager<llvm::Function>& analyses);

}  // namespace vplan

#endif  // VPLAN_FRONTEND_SCREEN_H_
