#include "vplan/ir/fold.h"

#include <optional>

#include "llvm/IR/Intrinsics.h"
#include "vplan/ir/identities.h"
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
        case llvm::Intrinsic::sadd_sat: return a.sadd_sat(b);
        default: return std::nullopt;
      }
    default: return std::nullopt;
      // clang-format on
  }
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
  if (!folded) folded = Rewrite(recipe, Identities(), nullptr);
  const VPType& type = recipe.result()->type();
  return folded && (type.IsVector() || folded->type() == type) ? folded : nullptr;
}

}  // namespace vplan
