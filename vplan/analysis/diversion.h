// A scalar access that runs under a condition needs no branch: where the condition fails it is
// *diverted* to a spare word on the stack. Data decides such conditions, so branches on them tend
// to be mispredicted. The cost model and codegen both ask here what is diverted.

#ifndef VPLAN_ANALYSIS_DIVERSION_H_
#define VPLAN_ANALYSIS_DIVERSION_H_

#include "vplan/ir/plan.h"

namespace vplan {

// Whether all lanes run the work of this region, with its accesses diverted.
bool IsDiverted(const VPRegionBlock& replicate);

// The same for a scalar recipe with a mask.
bool IsDiverted(const VPRecipe& recipe);

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_DIVERSION_H_
