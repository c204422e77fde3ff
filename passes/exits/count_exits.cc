#include "passes/exits/count_exits.h"

#include "llvm/IR/InstrTypes.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/support/polynomial_expander.h"
#include "vplan/analysis/masks.h"

namespace vplan {
namespace {

constexpr unsigned kMaxStepBits = 24;

// An integer or a pointer that moves by a constant.
struct Counter {
  Polynomial start;
  int64_t step;
};

class ExitCounter {
 public:
  explicit ExitCounter(const Skeleton& skeleton)
      : plan_(skeleton.loop->plan()), affine_(*skeleton.loop), expander_(affine_, skeleton) {}

  // A number of iterations that do not take `exit`, built in the entry block. Null if unknown.
  VPValue* Count(const VPRecipe& exit) {
    const VPRecipe* freeze = DefinedBy(exit.operand(0), Opcode::kFreeze);
    const Condition stays = Condition::Of((freeze ? *freeze : exit).operand(0), false);
    const VPRecipe* compare = DefinedBy(stays.value, Opcode::kICmp);
    if (!compare || compare->operand(0)->bits() > kIndexBits) return nullptr;
    auto predicate = compare->Get<llvm::CmpInst::Predicate>(Attr::kPredicate);
    if (!stays.holds_if) predicate = llvm::CmpInst::getInversePredicate(predicate);
    if (llvm::CmpInst::isEquality(predicate)) return nullptr;
    const bool is_less =
        llvm::CmpInst::getStrictPredicate(predicate) ==
        (llvm::CmpInst::isSigned(predicate) ? llvm::CmpInst::ICMP_SLT : llvm::CmpInst::ICMP_ULT);
    const std::optional<Counter> low = CounterOf(compare->operand(!is_less));
    const std::optional<Counter> high = CounterOf(compare->operand(is_less));
    if (!low || !high || low->step < 0 || high->step > 0 || low->step == high->step) return nullptr;

    VPBuilder entry = VPBuilder::AtEnd(plan_.entry()).From(exit);
    auto start_of = [&](const Counter& counter) {
      return entry.Freeze(entry.Resize(expander_.Integer(counter.start, entry),
                                       plan_.IntType(compare->operand(0)->bits()), false));
    };
    VPValue* from = start_of(*low);
    VPValue* to =
        entry.Combine(llvm::CmpInst::isSigned(predicate) ? Combiner::kSMax : Combiner::kUMax, from,
                      start_of(*high));
    // While the gap lasts, both lie between their starts, so neither wraps.
    return entry.Binary(Opcode::kUDiv, entry.Resize(entry.Sub(to, from), plan_.index_type(), false),
                        entry.Index(low->step - high->step));
  }

 private:
  std::optional<Counter> CounterOf(VPValue* value) {
    const std::optional<AffineForm> form = affine_.AsAffine(affine_.Of(value));
    const std::optional<int64_t> stride = form ? form->stride.AsConstant() : std::nullopt;
    if (!stride) return std::nullopt;
    const int64_t step = llvm::SignExtend64(*stride, value->bits());
    auto comes_late = [&](unsigned id) {
      const VPValue* atom = affine_.atom(id).value;
      return atom->def() ? atom->def()->parent() != plan_.entry() : !isa<VPExternalDef>(atom);
    };
    if (!llvm::isIntN(kMaxStepBits, step) || !form->base.TermsWith(comes_late).IsZero())
      return std::nullopt;
    return Counter{form->base, step};
  }

  VPlan& plan_;
  AffineAnalysis affine_;
  PolynomialExpander expander_;
};

}  // namespace

PassResult CountExits(const Skeleton& skeleton, const PassContext& context) {
  if (!skeleton.HasEarlyExit()) return PassResult::Unchanged();
  ExitCounter counter(skeleton);
  bool changed = false;
  for (VPRecipe& exit : llvm::make_early_inc_range(*skeleton.loop->entry())) {
    VPValue* count = exit.Is(Opcode::kExitIf) ? counter.Count(exit) : nullptr;
    if (!count) continue;
    skeleton.LowerLimit(count);
    exit.Erase();
    changed = true;
  }
  if (changed) (void)RemoveDeadRecipes(skeleton.plan(), context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
