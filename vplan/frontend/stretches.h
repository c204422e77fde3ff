#ifndef VPLAN_FRONTEND_STRETCHES_H_
#define VPLAN_FRONTEND_STRETCHES_H_

#include "vplan/frontend/analyses.h"

namespace llvm {
class Loop;
}  // namespace llvm

namespace vplan {

// Whether a loop is regular only for a stretch of iterations. An index may wrap around or be
// clamped at a border, a window may cross one, a cursor may take a longer step, a pointer or what
// decides an exit may be loaded under a condition, an exit may depend on a child loop, or a sum may
// need its remainder taken. A plan that resumes can run one stretch at a time.
//
// This only decides how the loop is imported. The passes find the same things again, and act on
// them.
bool RunsInStretches(llvm::Loop& loop, const Analyses& analyses);

}  // namespace vplan

#endif  // VPLAN_FRONTEND_STRETCHES_H_
