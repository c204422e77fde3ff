#include "passes/recurrences/factor_choices.h"

#include <map>

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"
#include "passes/support/rewriting.h"
#include "vplan/ir/combiner.h"

namespace vplan {
namespace {

constexpr int kMaxDepth = 4;

class Factorer {
 public:
  explicit Factorer(const VPRegionBlock& loop) {
    for (const VPRecipe& recipe : *loop.entry()) {
      const bool is_carried =
          isa<VPLoopPhiRecipe>(recipe) ||
          llvm::any_of(recipe.operands(), [&](const VPValue* value) { return IsCarried(value); });
      if (is_carried) carried_.insert(&recipe);
    }
  }

  bool Factor(VPSelectRecipe& select) {
    if (IsCarried(select.condition()) || !IsCarried(select.if_true()) ||
        !AreAlike(select.if_true(), select.if_false(), 0))
      return false;
    VPBuilder builder = VPBuilder::Before(&select);
    select.result()->ReplaceAllUsesWith(
        Merge(select.condition(), select.if_true(), select.if_false(), builder));
    return true;
  }

 private:
  bool IsCarried(const VPValue* value) const { return carried_.contains(value->def()); }

  static bool IsPartOfContest(const VPRecipe& recipe) {
    const std::optional<Combiner> combiner = CombinerOf(recipe);
    return recipe.Is(Opcode::kSelect) || recipe.Is(Opcode::kICmp) || recipe.Is(Opcode::kFCmp) ||
           (combiner >= Combiner::kSMin && combiner <= Combiner::kUMax);
  }

  // Whether they differ only in inputs that no earlier iteration bears on.
  bool AreAlike(const VPValue* a, const VPValue* b, int depth) const {
    if (a->type() != b->type()) return false;
    if (a == b || (!IsCarried(a) && !IsCarried(b))) return true;
    const VPRecipe* x = a->def();
    const VPRecipe* y = b->def();
    return x && y && depth < kMaxDepth && IsPartOfContest(*x) && y->Is(x->opcode()) &&
           x->attributes() == y->attributes() &&
           llvm::all_of(
               llvm::seq(x->num_operands()),
               [&](unsigned index) {
                 return AreAlike(x->operand(index), y->operand(index), depth + 1);
               });
  }

  VPValue* Merge(VPValue* condition, VPValue* a, VPValue* b, VPBuilder& builder) {
    if (a == b) return a;
    VPValue*& merged = merged_[{condition, a, b}];
    if (merged) return merged;
    if (!IsCarried(a) && !IsCarried(b)) return merged = builder.Select(condition, a, b);
    llvm::SmallVector<VPValue*, 3> operands;
    for (const auto [x, y] : llvm::zip(a->def()->operands(), b->def()->operands()))
      operands.push_back(Merge(condition, x, y, builder));
    VPRecipe* both = builder.Insert(a->def()->CloneWith(operands, a->type()));
    both->set_flags(a->def()->flags() & b->def()->flags());
    carried_.insert(both);
    return merged = both->result();
  }

  llvm::DenseSet<const VPRecipe*> carried_;  // The phis, and all that depends on them.
  std::map<std::array<const VPValue*, 3>, VPValue*> merged_;
};

}  // namespace

void FactorChoices(VPRegionBlock& loop) {
  if (loop.num_blocks() > 1) return;
  Factorer factorer(loop);
  bool changed = false;
  for (VPRecipe* recipe : RecipesIn(loop)) {
    if (auto* select = dyn_cast<VPSelectRecipe>(recipe)) changed |= factorer.Factor(*select);
  }
  if (changed) EraseLeftovers(loop);
}

}  // namespace vplan
