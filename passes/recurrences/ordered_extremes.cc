#include "passes/recurrences/ordered_extremes.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/SetVector.h"
#include "vplan/analysis/spine.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

constexpr size_t kMaxPhis = 16;
constexpr int kMaxDepth = 6;

// If `recipe` only asks whether `value` is a NaN, its answer for a number.
std::optional<bool> AnswerForNumber(const VPRecipe& recipe, const VPValue* value) {
  if (!recipe.Is(Opcode::kFCmp) || recipe.operand(0) != value) return std::nullopt;
  const auto predicate = recipe.Get<Predicate>(Attr::kPredicate);
  const llvm::APFloat* other = AsReal(recipe.operand(1));
  if (recipe.operand(1) != value && (!other || other->isNaN())) return std::nullopt;
  if (predicate != Predicate::kOrd && predicate != Predicate::kUno) return std::nullopt;
  return predicate == Predicate::kOrd;
}

// Proves that a phi which holds a number, while its flags are down, hands on the same state.
class Induction {
 public:
  Induction(const Skeleton& skeleton, VPLoopPhiRecipe& phi) : skeleton_(skeleton), phi_(phi) {}

  bool Holds() {
    if (!StaysNumber(phi_.next(), 0)) return false;
    // The list may grow meanwhile.
    for (size_t i = 0; i < flags_.size(); ++i) {
      if (Decide(flags_[i]->next(), nullptr, 0) != false) return false;
    }
    return true;
  }

  llvm::ArrayRef<VPLoopPhiRecipe*> flags() const { return flags_.getArrayRef(); }

 private:
  bool StaysNumber(const VPValue* value, int depth) {
    if (value == phi_.result()) return true;
    const auto* select = DefinedBy<VPSelectRecipe>(value);
    if (!select || depth == kMaxDepth) return false;
    auto is_safe = [&](const VPValue* arm, bool taken_if) {
      return StaysNumber(arm, depth + 1) || Decide(select->condition(), arm, 0) == !taken_if;
    };
    return is_safe(select->if_true(), true) && is_safe(select->if_false(), false);
  }

  // The value of `mask` in an iteration in which `nan` is a NaN, if that settles it.
  std::optional<bool> Decide(const VPValue* mask, const VPValue* nan, int depth) {
    if (const llvm::APInt* constant = AsInteger(mask)) return constant->isOne();
    VPRecipe* def = mask->def();
    if (!def || depth == kMaxDepth) return std::nullopt;
    if (auto* flag = dyn_cast<VPLoopPhiRecipe>(def)) return AssumeDown(*flag);
    if (def->Is(Opcode::kFCmp)) {
      if (!llvm::is_contained(def->operands(), nan)) return AnswerForNumber(*def, phi_.result());
      return def->Get<Predicate>(Attr::kPredicate) >= Predicate::kUno;  // It holds for a NaN.
    }
    auto operand = [&](unsigned index) { return Decide(def->operand(index), nan, depth + 1); };
    if (def->Is(Opcode::kNot)) {
      const std::optional<bool> inner = operand(0);
      return inner ? std::optional(!*inner) : std::nullopt;
    }
    const bool is_or = def->Is(Opcode::kOr) || def->Is(Opcode::kLogicalOr);
    if (!is_or && !def->Is(Opcode::kAnd) && !def->Is(Opcode::kLogicalAnd)) return std::nullopt;
    const std::optional<bool> first = operand(0);
    if (first == is_or) return is_or;
    const std::optional<bool> second = operand(1);
    return second == is_or || first ? second : std::nullopt;
  }

  // A flag that an outer loop carries is up only for the first row.
  std::optional<bool> AssumeDown(VPLoopPhiRecipe& flag) {
    if (&flag.loop() != skeleton_.loop || AsInteger(skeleton_.InitialValue(flag))) {
      return std::nullopt;
    }
    flags_.insert(&flag);
    return false;
  }

  const Skeleton& skeleton_;
  VPLoopPhiRecipe& phi_;
  llvm::SetVector<VPLoopPhiRecipe*> flags_;
};

bool AssumeOrdered(const Skeleton& skeleton, VPLoopPhiRecipe& phi) {
  llvm::SetVector<VPRecipe*> tests;
  for (VPRecipe* user : phi.result()->users()) {
    if (AnswerForNumber(*user, phi.result()) && OnSpine(*user, *skeleton.loop)) tests.insert(user);
  }
  VPValue* start = skeleton.InitialValue(phi);
  Induction induction(skeleton, phi);
  if (tests.empty() || (AsReal(start) && AsReal(start)->isNaN()) || !StaysOnSpine(phi) ||
      !induction.Holds())
    return false;

  VPlan& plan = skeleton.plan();
  VPBuilder guards = skeleton.InGuards();
  skeleton.Require(guards.Compare(Predicate::kOrd, start, start),
                   "the minimum or maximum does not start as a NaN");
  for (VPRecipe* test : tests)
    test->ReplaceWith(plan.GetBool(*AnswerForNumber(*test, phi.result())));
  for (VPLoopPhiRecipe* flag : induction.flags()) {
    skeleton.Require(guards.Not(skeleton.InitialValue(*flag)),
                     "the minimum or maximum has had its first element");
    for (VPRecipe* user : llvm::to_vector(flag->result()->users())) {
      if (skeleton.loop->Contains(user)) user->ReplaceUsesOf(flag->result(), plan.GetBool(false));
    }
  }
  return true;
}

}  // namespace

bool AssumeOrderedExtremes(const Skeleton& skeleton) {
  const auto phis = skeleton.loop->LoopPhis();
  if (phis.size() > kMaxPhis) return false;
  bool changed = false;
  for (VPLoopPhiRecipe* phi : phis) changed |= AssumeOrdered(skeleton, *phi);
  return changed;
}

}  // namespace vplan
