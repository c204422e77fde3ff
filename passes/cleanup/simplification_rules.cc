// :rules_long_test proves each of these.

#include "passes/cleanup/simplification_rules.h"

namespace vplan {
namespace {

// NOLINTBEGIN(readability-identifier-naming): a rule reads best as algebra.
constexpr Pattern a = Variable(0);
constexpr Pattern b = Variable(1);
constexpr Pattern m = Variable(2);
constexpr Pattern x = Variable(3);
constexpr Pattern p = Variable(4);
// NOLINTEND(readability-identifier-naming)

// A scalar `zext nneg` tells the analysis of addresses more than the merged cast would.
bool LosesNoFact(const VPRecipe& outer) {
  return !outer.operand(0)->def()->HasFlags(kNonNeg) || outer.form() != Form::kScalar;
}

bool SelectsMasks(const VPRecipe& select) {
  return select.operand(0)->type() == select.operand(1)->type();
}

// Until `widen`, recurrences are recognised by the masks of their arms.
bool MayRegroupArms(const VPRecipe& select) {
  return select.plan().info().phase != Phase::kPredicated;
}

constexpr Rule kRules[] = {
    {Trunc(Either(Trunc(a), ZExt(a))), ZExt(a), LosesNoFact},
    {Trunc(SExt(a)), SExt(a)},
    {ZExt(ZExt(a)), ZExt(a), LosesNoFact},
    {SExt(ZExt(a)), ZExt(a), LosesNoFact},
    {SExt(SExt(a)), SExt(a)},

    {Select(Not(m), a, b), Select(m, b, a)},
    {Select(m, a, kFalse), LogicalAnd(m, a), SelectsMasks},
    {Select(m, kTrue, b), LogicalOr(m, b), SelectsMasks},
    {Select(m, kFalse, b), LogicalAnd(Not(m), b), SelectsMasks},
    {Select(m, a, kTrue), LogicalOr(Not(m), a), SelectsMasks},
    {Select(m, Select(m, a, x), b), Select(m, a, b)},
    {Select(m, a, Select(m, x, b)), Select(m, a, b)},

    // An `else if` need not repeat the test before it.
    {Select(LogicalAnd(m, p), a, Select(LogicalAnd(m, Not(p)), b, x)),
     Select(m, Select(p, a, b), x), MayRegroupArms},
    {Select(LogicalAnd(m, Not(p)), b, Select(LogicalAnd(m, p), a, x)),
     Select(m, Select(p, a, b), x), MayRegroupArms},
    {Select(m, x, Select(LogicalAnd(Not(m), p), a, b)), Select(m, x, Select(p, a, b)),
     MayRegroupArms},
    {Select(LogicalAnd(Not(m), p), a, Select(m, x, b)), Select(m, x, Select(p, a, b)),
     MayRegroupArms},

    {LogicalOr(LogicalAnd(m, a), LogicalAnd(m, b)), LogicalAnd(m, LogicalOr(a, b))},
    {LogicalOr(m, LogicalAnd(Not(m), a)), LogicalOr(m, a)},
    {LogicalOr(As(x, Not(m)), LogicalAnd(m, a)), LogicalOr(x, a)},
};

}  // namespace

llvm::ArrayRef<Rule> SimplificationRules() { return kRules; }

}  // namespace vplan
