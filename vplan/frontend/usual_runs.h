// How a loop usually runs, by its `LoopProfile` or else by its branch weights, which come from
// clang's profiles and from `__builtin_expect`.

#ifndef VPLAN_FRONTEND_USUAL_RUNS_H_
#define VPLAN_FRONTEND_USUAL_RUNS_H_

#include "vplan/frontend/analyses.h"
#include "vplan/frontend/main_path.h"
#include "vplan/ir/block.h"

namespace llvm {
class Instruction;
}  // namespace llvm

namespace vplan {

// Overrules what `Forecast` has guessed with `usual_trips` and `usual_stretch`.
void AddUsualRuns(const llvm::Loop& loop, const MainPath& path, const Analyses& analyses,
                  LoopAttributes& attributes);

// As `ScalarStartOf`, if anything is known of how long `loop` runs.
std::optional<uint64_t> UsualScalarStart(const llvm::Loop& loop, const Analyses& analyses);

// If the weights of `choice`, a branch or a `select`, are lopsided, gives `condition` their
// likelihood. That outlasts the branch, and tells which masks are mostly off.
void MarkLopsided(const llvm::Instruction& choice, VPValue* condition);

}  // namespace vplan

#endif  // VPLAN_FRONTEND_USUAL_RUNS_H_
