#include "passes/blocks/form_extremes.h"

#include "passes/blocks/likeness.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "vplan/analysis/ranges.h"

namespace vplan {
namespace {

constexpr int kMaxNesting = 3;

// `if (conditions) value = constant`.
struct Choice {
  VPSelectRecipe* select;
  VPValue* previous;
  VPValue* constant = nullptr;
  llvm::SmallVector<std::pair<VPValue*, bool>, 2> conditions = {};  // With what each must be.

  int64_t number() const { return AsInteger(constant)->getSExtValue(); }
};

std::optional<Choice> AsChoice(VPValue* value) {
  auto* select = DefinedBy<VPSelectRecipe>(value);
  if (!select || !value->scalar_type()->isIntegerTy() || value->bits() < 8 ||
      value->bits() > kIndexBits)
    return std::nullopt;
  std::optional<Choice> deepest;
  for (VPValue* previous : {select->if_false(), select->if_true()}) {
    Choice choice = {select, previous};
    VPValue* arm = value;
    for (int depth = 0; depth < kMaxNesting; ++depth) {
      const auto* step = DefinedBy<VPSelectRecipe>(arm);
      if (!step || (step->if_true() == previous) == (step->if_false() == previous)) break;
      choice.conditions.emplace_back(step->condition(), step->if_false() == previous);
      arm = step->if_false() == previous ? step->if_true() : step->if_false();
    }
    choice.constant = arm;
    if (AsInteger(arm) && (!deepest || choice.conditions.size() > deepest->conditions.size()))
      deepest = choice;
  }
  return deepest;
}

// Whether no constant is below, or above, one before it. The choices are from last to first.
bool IsMonotonic(llvm::ArrayRef<Choice> chain, const llvm::ConstantRange& start, bool rises) {
  int64_t later = chain.front().number();
  auto precedes = [&](int64_t number) {
    return rises ? number <= std::exchange(later, number) : number >= std::exchange(later, number);
  };
  return llvm::all_of(chain, [&](const Choice& choice) { return precedes(choice.number()); }) &&
         precedes((rises ? start.getSignedMax() : start.getSignedMin()).getSExtValue());
}

// A later choice hides poison in an earlier one, and a maximum does not. So all inputs are frozen.
void Rewrite(llvm::ArrayRef<Choice> chain, const llvm::ConstantRange& start, bool rises) {
  VPlan& plan = chain.front().select->plan();
  VPValue* neutral = plan.GetInt(rises ? start.getSignedMin() : start.getSignedMax());
  VPValue* extreme = chain.back().previous;
  if (!AsInteger(extreme)) {
    VPBuilder builder = VPBuilder::Before(chain.back().select);
    extreme = builder.Combine(rises ? Combiner::kSMin : Combiner::kSMax, builder.Freeze(extreme),
                              chain.back().constant);
  }
  for (const Choice& choice : llvm::reverse(chain)) {
    VPBuilder builder = VPBuilder::Before(choice.select);
    VPValue* holds = nullptr;
    for (const auto& [condition, wanted] : choice.conditions)
      holds = builder.And(holds, wanted ? condition : builder.Not(condition));
    VPValue* term = builder.Select(builder.Freeze(holds), choice.constant, neutral);
    extreme = extreme == neutral
                  ? term
                  : builder.Combine(rises ? Combiner::kSMax : Combiner::kSMin, extreme, term);
    choice.select->result()->ReplaceAllUsesWith(extreme);
  }
}

}  // namespace

PassResult FormExtremes(VPlan& plan, const PassContext& context) {
  const std::optional<BlockView> view = BlockView::Of(plan);
  if (!view) return PassResult::Unchanged();
  std::optional<Ranges> ranges;
  llvm::DenseSet<const VPValue*> seen;
  bool changed = false;
  const auto recipes = RecipesIn(*view->body);
  for (VPRecipe* last : llvm::reverse(recipes)) {
    if (!last->Is(Opcode::kSelect) || !last->HasUsedResult()) continue;
    llvm::SmallVector<Choice> chain;
    for (VPValue* value = last->result(); view->DefOf(value) && seen.insert(value).second;) {
      const std::optional<Choice> choice = AsChoice(value);
      if (!choice) break;
      value = chain.emplace_back(*choice).previous;
    }
    if (chain.size() < kFewestLanes) continue;
    if (!ranges) ranges.emplace(plan);
    const bool rises = chain.front().number() > chain.back().number();
    // The first choice is between two constants, and either may be the start.
    if (Choice& first = chain.back();
        AsInteger(first.previous) && first.conditions.size() == 1 &&
        (AsInteger(first.previous)->getSExtValue() > first.number()) == rises) {
      std::swap(first.previous, first.constant);
      first.conditions.front().second ^= true;
    }
    const llvm::ConstantRange start = ranges->Of(chain.back().previous);
    if (!IsMonotonic(chain, start, rises)) continue;
    Rewrite(chain, start, rises);
    changed = true;
  }
  if (changed) (void)RemoveDeadRecipes(plan, context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
