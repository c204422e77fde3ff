#ifndef VPLAN_TEXT_DOT_H_
#define VPLAN_TEXT_DOT_H_

#include <string>

#include "vplan/ir/plan.h"

namespace vplan {

// The hierarchical CFG as one Graphviz digraph, with a cluster per region.
std::string PrintDot(const VPlan& plan);

}  // namespace vplan

#endif  // VPLAN_TEXT_DOT_H_
