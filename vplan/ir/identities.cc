// //passes/cleanup:rules_long_test proves each of these.

#include "vplan/ir/identities.h"

namespace vplan {
namespace {

// NOLINTBEGIN(readability-identifier-naming): a rule reads best as algebra.
constexpr Pattern a = Variable(0);
constexpr Pattern b = Variable(1);
constexpr Pattern x = Variable(2);
// NOLINTEND(readability-identifier-naming)

bool UndoesExtension(const VPRecipe& trunc) {
  return trunc.operand(0)->def()->operand(0)->bits() == trunc.result()->bits();
}

constexpr Rule kIdentities[] = {
    {AnyOrder(Add(a, kZero)), a},
    {Sub(a, a), kZero},
    {Sub(a, kZero), a},
    {AnyOrder(Mul(a, kOne)), a},
    {AnyOrder(Mul(a, kZero)), kZero},
    {UDiv(a, kOne), a},
    {SDiv(a, kOne), a},
    {Gep(a, kZero), a},

    {Shl(a, kZero), a},
    {LShr(a, kZero), a},
    {AShr(a, kZero), a},
    {And(a, a), a},
    {AnyOrder(And(a, kAllOnes)), a},
    {AnyOrder(And(a, kZero)), kZero},
    {Or(a, a), a},
    {AnyOrder(Or(a, kZero)), a},
    {AnyOrder(Or(a, kAllOnes)), kAllOnes},
    {AnyOrder(Xor(a, kZero)), a},

    {SMin(a, a), a},
    {SMax(a, a), a},
    {UMin(a, a), a},
    {UMax(a, a), a},
    {AnyOrder(SMin(a, kSignedMax)), a},
    {AnyOrder(SMax(a, kSignedMin)), a},
    {AnyOrder(UMin(a, kAllOnes)), a},
    {AnyOrder(UMax(a, kZero)), a},

    {Trunc(Either(ZExt(a), SExt(a))), a, UndoesExtension},
    {Freeze(As(x, Freeze(a))), x},

    {Not(Not(a)), a},
    {AnyOrder(LogicalAnd(a, kFalse)), kFalse},
    {AnyOrder(LogicalAnd(a, kTrue)), a},
    {AnyOrder(LogicalAnd(a, Not(a))), kFalse},
    {LogicalAnd(a, a), a},
    {LogicalAnd(a, As(x, LogicalAnd(a, b))), x},
    {AnyOrder(LogicalOr(a, kTrue)), kTrue},
    {AnyOrder(LogicalOr(a, kFalse)), a},
    {AnyOrder(LogicalOr(a, Not(a))), kTrue},
    {LogicalOr(a, a), a},
    {LogicalOr(a, As(x, LogicalOr(a, b))), x},

    {Select(kTrue, a, b), a},
    {Select(kFalse, a, b), b},
    {Select(x, a, a), a},
    {Select(x, a, kPoison), a},
    {Select(x, kPoison, b), b},
};

}  // namespace

llvm::ArrayRef<Rule> Identities() { return kIdentities; }

}  // namespace vplan
