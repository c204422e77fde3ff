#ifndef VPLAN_COST_PACKING_H_
#define VPLAN_COST_PACKING_H_

#include "llvm/ADT/DenseMap.h"
#include "vplan/ir/block.h"
#include "vplan/target/target.h"

namespace vplan {

// For each recipe, the share of its price that it keeps. One that is not listed keeps all.
using Shares = llvm::DenseMap<const VPRecipe*, double>;

// What LLVM's SLP vectorizer makes of a scalar loop, which is the code to beat. It starts from
// stores to neighbouring elements, and packs the like operations behind them into one each.
Shares SharesAfterPacking(const VPRegionBlock& loop, const Machine& machine);

}  // namespace vplan

#endif  // VPLAN_COST_PACKING_H_
