#ifndef PASSES_BLOCKS_OVERLAPS_H_
#define PASSES_BLOCKS_OVERLAPS_H_

#include <map>
#include <set>

#include "passes/blocks/places.h"

namespace vplan {

// Which accesses of a block may change places. What the source leaves open becomes a guard.
class Overlaps {
 public:
  // The accesses of the body must stay until `AddGuards`.
  Overlaps(const BlockView& view, Places& places);

  // Whether they are known not to overlap, or a guard for that has been asked for.
  bool AreApart(const VPMemoryRecipe& a, const VPMemoryRecipe& b);
  bool CanSeparate(const VPMemoryRecipe& a, const VPMemoryRecipe& b);
  void Separate(const VPMemoryRecipe& a, const VPMemoryRecipe& b);

  // Asks for a guard that the whole row of `access` lies in a page that the source is sure to
  // touch. Returns whether there can be one.
  bool KeepInPage(const VPMemoryRecipe& access);

  // Builds the guards that were asked for, unless they are too many.
  std::optional<Refusal> AddGuards();

 private:
  // The rows `first + k * step` for k from 0 to `last`, each from `begin` to `end`. A guard
  // ensures that the step is not negative.
  struct Span {
    Polynomial first;
    Polynomial step;
    int64_t last = 0;
    int64_t begin = 0;
    int64_t end = 0;
  };
  using Pair = std::pair<const VPMemoryRecipe*, const VPMemoryRecipe*>;

  bool AreKnownApart(const VPMemoryRecipe& a, const VPMemoryRecipe& b);
  VPValue* InGuards(VPValue* value, int depth = 0);
  bool IsKnownInGuards(unsigned row);
  VPValue* Expand(const Polynomial& polynomial);
  std::optional<Span> SpanOf(const std::set<unsigned>& rows) const;
  VPValue* AreDisjoint(const Span& a, const Span& b);
  VPValue* StepsForward(const Span& span, int64_t least);

  const BlockView view_;
  Places& places_;
  const std::vector<VPMemoryRecipe*> accesses_;
  llvm::DenseMap<const VPValue*, VPValue*> in_guards_;
  std::map<std::pair<unsigned, unsigned>, Pair> separated_;  // By rows, the lower first.
  std::map<unsigned, const VPMemoryRecipe*> in_page_;
};

}  // namespace vplan

#endif  // PASSES_BLOCKS_OVERLAPS_H_
