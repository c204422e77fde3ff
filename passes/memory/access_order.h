#ifndef PASSES_MEMORY_ACCESS_ORDER_H_
#define PASSES_MEMORY_ACCESS_ORDER_H_

#include "llvm/ADT/DenseSet.h"
#include "vplan/analysis/dependences.h"

namespace vplan {

// A record of more fields is not moved as a whole.
inline constexpr int64_t kMaxFields = 16;

// Which accesses of a scheduled loop may still change places.
class AccessOrder {
 public:
  explicit AccessOrder(llvm::ArrayRef<Dependence> dependences) {
    for (const Dependence& dependence : dependences)
      ordered_.insert({dependence.source, dependence.sink});
  }

  // Whether `moved` may go to `anchor`: up if it is a load, and down if it is a store.
  bool CanJoin(VPRecipe* moved, VPRecipe* anchor) const {
    const bool sinks = moved->MayWrite();
    const auto first = (sinks ? moved : anchor)->getIterator();
    const auto last = (sinks ? anchor : moved)->getIterator();
    for (auto at = first; at != last; ++at) {
      if (at == moved->parent()->end() || at->Is(Opcode::kExitIf)) return false;
      if (sinks ? ordered_.contains({moved, &*at}) : ordered_.contains({&*at, moved})) return false;
    }
    return true;
  }

 private:
  llvm::DenseSet<std::pair<const VPRecipe*, const VPRecipe*>> ordered_;
};

}  // namespace vplan

#endif  // PASSES_MEMORY_ACCESS_ORDER_H_
