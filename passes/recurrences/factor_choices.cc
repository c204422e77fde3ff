#include "passes/recurrences/factor_choices.h"

#include <map>

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/spine.h"
#include "vplan/ir/combiner.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

constexpr int kMaxDepth = 4;

class Factorer {
 public:
  explicit Factorer(const VPRegionBlock& loop) {
    for (const VPRecipe* recipe : RecipesIn(loop)) {
      const bool is_carried =
          isa<VPLoopPhiRecipe>(recipe) ||
          llvm::any_of(recipe->operands(), [&](const VPValue* value) { return IsCarried(value); });
      if (is_carried && OnSpine(*recipe, loop)) carried_.insert(recipe);
    }
  }

  bool Factor(VPSelectRecipe& select) {
    VPBuilder builder = VPBuilder::Before(&select);
    VPValue* condition = select.condition();
    VPValue* a = select.if_true();
    VPValue* b = select.if_false();
    const bool is_nested = IsCarried(condition);
    if (is_nested) {
      condition = OuterCondition(select);
      if (!condition) return false;
      a = Given(select.result(), {{condition, true}}, builder);
      b = Given(select.result(), {{condition, false}}, builder);
    }
    if (!IsCarried(a) || !AreAlike(a, b, 0)) return is_nested;
    select.result()->ReplaceAllUsesWith(Merge(condition, a, b, builder));
    return true;
  }

 private:
  using Facts = llvm::SmallDenseMap<const VPValue*, bool, 8>;

  // A contest that is spelled with a branch has the outer condition in each of its masks.
  VPValue* OuterCondition(const VPSelectRecipe& select) const {
    VPValue* outer = nullptr;
    if (!Match(select.condition(), LogicalAnd(Bind(outer), Any())) || IsCarried(outer) ||
        llvm::none_of(select.result()->users(), llvm::IsaPred<VPLoopPhiRecipe>))
      return nullptr;
    Match(outer, Not(Bind(outer)));
    return outer;
  }

  // What selects and masks come to where each of `facts` has its value.
  VPValue* Given(VPValue* value, const Facts& facts, VPBuilder& builder, int depth = 0) {
    if (facts.contains(value)) return builder.plan().GetBool(facts.at(value));
    if (depth == 2 * kMaxDepth || facts.size() > kMaxDepth) return value;
    auto given = [&](VPValue* part) { return Given(part, facts, builder, depth + 1); };
    VPValue* a = nullptr;
    VPValue* b = nullptr;
    if (Match(value, Not(Bind(a)))) {
      VPValue* negated = given(a);
      return negated == a ? value : Track(builder.Not(negated));
    }
    if (Match(value, LogicalAnd(Bind(a), Bind(b)))) {
      VPValue* first = given(a);
      VPValue* second = given(b);
      return first == a && second == b ? value : Track(builder.And(first, second));
    }
    const auto* select = DefinedBy<VPSelectRecipe>(value);
    if (!select || !IsCarried(value)) return value;
    VPValue* condition = given(select->condition());
    if (AsInteger(condition)) return given(select->operand(IsZero(condition) ? 2 : 1));
    const bool flips = Match(condition, Not(Bind(condition)));
    auto arm = [&](bool holds) {
      Facts more = facts;
      more[condition] = holds;
      return Given(select->operand(holds != flips ? 1 : 2), more, builder, depth + 1);
    };
    const std::array operands = {condition, arm(true), arm(false)};
    return llvm::equal(operands, select->operands())
               ? value
               : Track(builder.Select(condition, operands[1], operands[2]));
  }

  VPValue* Track(VPValue* value) {
    if (value->def() && llvm::any_of(value->def()->operands(),
                                     [&](const VPValue* operand) { return IsCarried(operand); }))
      carried_.insert(value->def());
    return value;
  }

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
  Factorer factorer(loop);
  bool changed = false;
  for (VPRecipe* recipe : RecipesIn(loop)) {
    auto* select = dyn_cast<VPSelectRecipe>(recipe);
    if (select && OnSpine(*select, loop)) changed |= factorer.Factor(*select);
  }
  if (changed) EraseLeftovers(loop);
}

}  // namespace vplan
