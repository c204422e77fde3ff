#include "passes/recurrences/sticky_nans.h"

#include "passes/support/rewriting.h"
#include "vplan/analysis/knots.h"
#include "vplan/analysis/ordering.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

// The number that `value` tests for being a NaN, or null.
const VPValue* TestedForNan(const VPValue* value) {
  const VPRecipe* test = DefinedBy(value, Opcode::kFCmp);
  const bool is_test = test && test->Get<Predicate>(Attr::kPredicate) == Predicate::kUno &&
                       (test->operand(0) == test->operand(1) || isa<VPConstant>(test->operand(1)));
  return is_test ? test->operand(0) : nullptr;
}

}  // namespace

bool SplitOffNans(VPLoopPhiRecipe& phi) {
  VPValue* a = nullptr;
  VPValue* b = nullptr;
  VPValue* x = nullptr;
  const Pattern either = Either(Or(Bind(a), Bind(b)), LogicalOr(Bind(a), Bind(b)));
  if (!Match(phi.next(), Select(either, Bind(x), Exactly(phi.result())))) return false;
  if (TestedForNan(a) == x) std::swap(a, b);
  const VPRecipe* beats = DefinedBy(a, Opcode::kFCmp);
  const std::optional<Ordering> ordering =
      beats ? Ordering::Of(beats->Get<Predicate>(Attr::kPredicate)) : std::nullopt;
  const Knot knot(phi);
  if (TestedForNan(b) != x || !ordering || ordering->holds_for_nan() || knot.Contains(x) ||
      knot.IsObserved() ||
      !Match(a, AnyOrder(RecipeOf(Opcode::kFCmp, Exactly(x), Exactly(phi.result()))))) {
    return false;
  }
  VPRecipe& select = *phi.next()->def();
  VPLoopPhiRecipe* nan = PhiLike(phi, phi.start());
  nan->SetNext(VPBuilder::Before(&select).Value(Opcode::kSelect, {b, x, nan->result()}, x->type()));
  select.SetOperand(0, a);
  ReplaceResumes(phi, [&](VPBuilder& after) {
    VPValue* last = ResumeOf(nan->result(), after);
    return after.Select(after.Compare(Predicate::kUno, last, last), last,
                        ResumeOf(phi.result(), after));
  });
  EraseLeftovers(phi.loop());
  return true;
}

}  // namespace vplan
