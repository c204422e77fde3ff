#ifndef VPLAN_FRONTEND_NEST_H_
#define VPLAN_FRONTEND_NEST_H_

#include "vplan/frontend/analyses.h"
#include "vplan/frontend/frontend.h"
#include "vplan/frontend/main_path.h"

namespace vplan {

// Fills an empty plan with the blocks of a nest that has passed screening. Returns the blocks that
// its `leave` recipes lead to, by number, with null for the side exits.
std::vector<llvm::BasicBlock*> ImportNest(llvm::Loop& nest, const MainPath& path,
                                          const Analyses& analyses, const ImportOptions& options,
                                          VPlan& plan);

}  // namespace vplan

#endif  // VPLAN_FRONTEND_NEST_H_
