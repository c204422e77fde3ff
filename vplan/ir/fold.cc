#include "vplan/ir/fold.h"

#include <optional>

#include "llvm/IR/Intrinsics.h"
#include "vplan/ir/combiner.h"
#include "vplan/ir/plan.h"

namespace vplan {
namespace {

using llvm::APInt;

bool Holds(Predicate predicate, const APInt& a, const APInt& b) {
  switch (predicate) {
      // clang-format off
    case Predicate::kEq: return a == b;
    case Predicate::kNe: return a != b;
    case Predicate::kUgt: return a.ugt(b);
    case Predicate::kUge: return a.uge(b);
    case Predicate::kUlt: return a.ult(b);
    case Predicate::kUle: return a.ule(b);
    case Predicate::kSgt: return a.sgt(b);
    case Predicate::kSge: return a.sge(b);
    case Predicate::kSlt: return a.slt(b);
    default: return a.sle(b);
      // clang-format on
  }
}

std::optional<APInt> Evaluate(const VPRecipe& recipe, const APInt& a, const APInt& b) {
  const unsigned bits = recipe.result()->bits();
  switch (recipe.opcode()) {
      // clang-format off
    case Opcode::kAdd: return a + b;
    case Opcode::kSub: return a - b;
    case Opcode::kMul: return a * b;
    case Opcode::kUDiv: return b.isZero() ? std::nullopt : std::optional(a.udiv(b));
    case Opcode::kURem: return b.isZero() ? std::nullopt : std::optional(a.urem(b));
    case Opcode::kShl: return a.shl(b);
    case Opcode::kLShr: return a.lshr(b);
    case Opcode::kAShr: return a.ashr(b);
    case Opcode::kAnd: return a & b;
    case Opcode::kOr: return a | b;
    case Opcode::kXor: return a ^ b;
    case Opcode::kNot: return ~a;
    case Opcode::kFreeze: return a;
    case Opcode::kTrunc: return a.trunc(bits);
    case Opcode::kZExt: return a.zext(bits);
    case Opcode::kSExt: return a.sext(bits);
    case Opcode::kICmp: return APInt(1, Holds(recipe.Get<Predicate>(Attr::kPredicate), a, b));
    case Opcode::kIntrinsic:
      switch (recipe.Get(Attr::kIntrinsic)) {
        case llvm::Intrinsic::smin: return llvm::APIntOps::smin(a, b);
        case llvm::Intrinsic::smax: return llvm::APIntOps::smax(a, b);
        case llvm::Intrinsic::umin: return llvm::APIntOps::umin(a, b);
        case llvm::Intrinsic::umax: return llvm::APIntOps::umax(a, b);
        default: return std::nullopt;
      }
    default: return std::nullopt;
      // clang-format on
  }
}

bool AreOpposite(const VPValue* a, const VPValue* b) {
  auto negates = [](const VPValue* x, const VPValue* y) {
    const VPRecipe* negation = DefinedBy(x, Opcode::kNot);
    return negation && negation->operand(0) == y;
  };
  return negates(a, b) || negates(b, a);
}

// `absorbing` is false for a conjunction and true for a disjunction.
VPValue* FoldLogical(const VPRecipe& recipe, bool absorbing) {
  VPValue* a = recipe.operand(0);
  VPValue* b = recipe.operand(1);
  if (AsInteger(a)) return IsOne(a) == absorbing ? a : b;
  if (AsInteger(b)) return IsOne(b) == absorbing ? b : a;
  if (AreOpposite(a, b)) return recipe.plan().GetBool(absorbing);
  const VPRecipe* inner = DefinedBy(b, recipe.opcode());
  return a == b || (inner && inner->operand(0) == a) ? b : nullptr;
}

VPValue* FoldSelect(const VPSelectRecipe& select) {
  if (AsInteger(select.condition())) {
    return IsOne(select.condition()) ? select.if_true() : select.if_false();
  }
  if (select.if_true() == select.if_false() || IsPoison(select.if_false())) return select.if_true();
  return IsPoison(select.if_true()) ? select.if_false() : nullptr;
}

VPValue* FoldIdentity(const VPRecipe& recipe) {
  VPValue* a = recipe.inputs().front();
  VPValue* b = recipe.inputs().back();
  switch (recipe.opcode()) {
    case Opcode::kSub:
      if (a == b) return recipe.plan().GetInt(a->scalar_type(), 0);
      [[fallthrough]];
    case Opcode::kShl:
    case Opcode::kLShr:
    case Opcode::kAShr:
    case Opcode::kGep:
      return IsZero(b) ? a : nullptr;
    case Opcode::kUDiv:
    case Opcode::kSDiv:
      return IsOne(b) ? a : nullptr;
    case Opcode::kNot:
      return DefinedBy(a, Opcode::kNot) ? a->def()->operand(0) : nullptr;
    case Opcode::kFreeze:
      return DefinedBy(a, Opcode::kFreeze) ? a : nullptr;
    case Opcode::kTrunc: {
      const bool extended = DefinedBy(a, Opcode::kZExt) || DefinedBy(a, Opcode::kSExt);
      return extended && a->def()->operand(0)->bits() == recipe.result()->bits()
                 ? a->def()->operand(0)
                 : nullptr;
    }
    case Opcode::kLogicalAnd:
      return FoldLogical(recipe, false);
    case Opcode::kLogicalOr:
      return FoldLogical(recipe, true);
    case Opcode::kSelect:
      return FoldSelect(cast<VPSelectRecipe>(recipe));
    default:
      break;
  }
  const std::optional<Combiner> combiner = CombinerOf(recipe);
  if (!combiner || !a->scalar_type()->isIntegerTy()) return nullptr;
  if (a == b && InfoOf(*combiner).idempotent) return a;
  if (AsInteger(a)) std::swap(a, b);
  if (!AsInteger(b)) return nullptr;
  if (*AsInteger(b) == *AsInteger(IdentityOf(*combiner, a->scalar_type(), 0, recipe.plan()))) {
    return a;
  }
  const bool absorbs = recipe.Is(Opcode::kOr)
                           ? IsAllOnes(b)
                           : (recipe.Is(Opcode::kMul) || recipe.Is(Opcode::kAnd)) && IsZero(b);
  return absorbs ? b : nullptr;
}

}  // namespace

VPValue* Fold(const VPRecipe& recipe) {
  if (!recipe.Has(kElementwise)) return nullptr;
  VPValue* folded = nullptr;
  if (llvm::all_of(recipe.inputs(), AsInteger)) {
    const std::optional<APInt> value =
        Evaluate(recipe, *AsInteger(recipe.inputs().front()), *AsInteger(recipe.inputs().back()));
    if (value) folded = recipe.plan().GetInt(*value);
  }
  if (!folded) folded = FoldIdentity(recipe);
  const VPType& type = recipe.result()->type();
  return folded && (type.IsVector() || folded->type() == type) ? folded : nullptr;
}

}  // namespace vplan
