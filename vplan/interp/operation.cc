#include "vplan/interp/operation.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/xxhash.h"
#include "vplan/interp/intrinsics.h"
#include "vplan/ir/combiner.h"
#include "vplan/ir/plan.h"

namespace vplan::interp {
namespace {

using llvm::APFloat;
using llvm::APInt;

constexpr auto kNearest = APFloat::rmNearestTiesToEven;

// Whether the exact result breaks the promise of `nsw` or `nuw`.
using Checked = APInt (APInt::*)(const APInt&, bool&) const;
bool Wraps(Flags flags, const APInt& a, const APInt& b, Checked as_signed, Checked as_unsigned) {
  bool wraps = false;
  if (flags & kNsw) (void)(a.*as_signed)(b, wraps);
  if (flags & kNuw && !wraps) (void)(a.*as_unsigned)(b, wraps);
  return wraps;
}

Lane Shift(const Operation& operation, const APInt& a, const APInt& amount) {
  if (amount.uge(operation.width)) return Lane::Poison(operation.width);
  if (operation.opcode == Opcode::kShl) {
    return {a.shl(amount), Wraps(operation.flags, a, amount, &APInt::sshl_ov, &APInt::ushl_ov)};
  }
  return {operation.opcode == Opcode::kLShr ? a.lshr(amount) : a.ashr(amount),
          operation.flags & kExact && amount.ugt(a.countr_zero())};
}

Lane Divide(const Operation& operation, Arguments arguments) {
  if (TrapOf(operation, arguments)) return Lane::Poison(operation.width);
  const APInt& a = arguments[0]->bits;
  const APInt& b = arguments[1]->bits;
  const bool is_signed = operation.opcode == Opcode::kSDiv || operation.opcode == Opcode::kSRem;
  const APInt remainder = is_signed ? a.srem(b) : a.urem(b);
  if (operation.opcode == Opcode::kURem || operation.opcode == Opcode::kSRem) return {remainder};
  return {is_signed ? a.sdiv(b) : a.udiv(b), operation.flags & kExact && !remainder.isZero()};
}

bool CompareIntegers(Predicate predicate, const APInt& a, const APInt& b) {
  switch (predicate) {
    case Predicate::kEq:
      return a == b;
    case Predicate::kNe:
      return a != b;
    case Predicate::kUgt:
      return a.ugt(b);
    case Predicate::kUge:
      return a.uge(b);
    case Predicate::kUlt:
      return a.ult(b);
    case Predicate::kUle:
      return a.ule(b);
    case Predicate::kSgt:
      return a.sgt(b);
    case Predicate::kSge:
      return a.sge(b);
    case Predicate::kSlt:
      return a.slt(b);
    default:
      return a.sle(b);
  }
}

// A floating-point predicate has a bit for each of equal, greater, less and unordered.
bool CompareFloats(Predicate predicate, const APFloat& a, const APFloat& b) {
  const APFloat::cmpResult order = a.compare(b);
  const unsigned bit = order == APFloat::cmpEqual         ? 1
                       : order == APFloat::cmpGreaterThan ? 2
                       : order == APFloat::cmpLessThan    ? 4
                                                          : 8;
  return static_cast<unsigned>(predicate) & bit;
}

Lane FloatToInteger(const Operation& operation, const Lane& a) {
  llvm::APSInt result(operation.width,
                      /*isUnsigned=*/operation.opcode == Opcode::kFPToUI);
  bool exact = false;
  const APFloat::opStatus status =
      a.AsFloat(operation.operand_type).convertToInteger(result, APFloat::rmTowardZero, &exact);
  return {result, status == APFloat::opInvalidOp};
}

Lane IntegerToFloat(const llvm::Type* type, const APInt& a, bool is_signed) {
  APFloat result(type->getFltSemantics());
  result.convertFromAPInt(a, is_signed, kNearest);
  return Lane::Float(result);
}

Lane Gep(const Operation& operation, const APInt& base, const APInt& index, const Memory* memory) {
  const uint64_t from = base.getZExtValue();
  int64_t offset = 0;
  const bool overflows = __builtin_mul_overflow(index.getSExtValue(), operation.scale, &offset);
  Lane result{APInt(kIndexBits, from + offset)};
  if (operation.flags & kNuw) {
    uint64_t exact = 0;
    result.poison = __builtin_mul_overflow(index.getZExtValue(),
                                           static_cast<uint64_t>(operation.scale), &exact) ||
                    __builtin_add_overflow(from, exact, &exact);
  }
  if (operation.flags & kInBounds && memory && (offset != 0 || overflows)) {
    const Memory::Object* object = memory->ObjectNear(from);
    result.poison |=
        overflows || !object || !object->Holds(from, 0) || !object->Holds(from + offset, 0);
  }
  return result;
}

Lane Blend(Arguments arguments) {
  for (size_t value = arguments.size() - 1; value > 0; value -= 2) {
    const Lane& mask = *arguments[value - 1];
    if (mask.poison) return {arguments[0]->bits, true};
    if (mask.IsTrue()) return *arguments[value];
  }
  return *arguments[0];
}

// No argument is poison.
Lane ApplyToDefined(const Operation& operation, Arguments arguments, const Memory* memory) {
  const APInt& a = arguments.front()->bits;
  const APInt& b = arguments.back()->bits;
  const Flags flags = operation.flags;
  auto x = [&] { return arguments.front()->AsFloat(operation.operand_type); };
  auto y = [&] { return arguments.back()->AsFloat(operation.operand_type); };
  switch (operation.opcode) {
    case Opcode::kAdd:
      return {a + b, Wraps(flags, a, b, &APInt::sadd_ov, &APInt::uadd_ov)};
    case Opcode::kSub:
      return {a - b, Wraps(flags, a, b, &APInt::ssub_ov, &APInt::usub_ov)};
    case Opcode::kMul:
      return {a * b, Wraps(flags, a, b, &APInt::smul_ov, &APInt::umul_ov)};
    case Opcode::kUDiv:
    case Opcode::kSDiv:
    case Opcode::kURem:
    case Opcode::kSRem:
      return Divide(operation, arguments);
    case Opcode::kShl:
    case Opcode::kLShr:
    case Opcode::kAShr:
      return Shift(operation, a, b);
    case Opcode::kAnd:
      return {a & b};
    case Opcode::kOr:
      return {a | b, flags & kDisjoint && a.intersects(b)};
    case Opcode::kXor:
      return {a ^ b};
    case Opcode::kNot:
      return {~a};
    case Opcode::kFAdd:
      return Computed(x() + y());
    case Opcode::kFSub:
      return Computed(x() - y());
    case Opcode::kFMul:
      return Computed(x() * y());
    case Opcode::kFDiv:
      return Computed(x() / y());
    case Opcode::kFRem: {
      APFloat remainder = x();
      remainder.mod(y());
      return Computed(remainder);
    }
    case Opcode::kFNeg:
      return Lane::Float(-x());
    case Opcode::kICmp:
      return {APInt(1, CompareIntegers(operation.predicate, a, b)),
              flags & kSameSign && a.isNegative() != b.isNegative()};
    case Opcode::kFCmp:
      return Lane::Bool(CompareFloats(operation.predicate, x(), y()));
    case Opcode::kTrunc:
      return {a.trunc(operation.width), (flags & kNuw && !a.isIntN(operation.width)) ||
                                            (flags & kNsw && !a.isSignedIntN(operation.width))};
    case Opcode::kZExt:
      return {a.zext(operation.width), flags & kNonNeg && a.isNegative()};
    case Opcode::kSExt:
      return {a.sext(operation.width)};
    case Opcode::kFPTrunc:
    case Opcode::kFPExt: {
      APFloat converted = x();
      bool rounded = false;
      converted.convert(operation.type->getFltSemantics(), kNearest, &rounded);
      return Computed(converted);
    }
    case Opcode::kFPToUI:
    case Opcode::kFPToSI:
      return FloatToInteger(operation, *arguments[0]);
    case Opcode::kUIToFP:
      return {IntegerToFloat(operation.type, a, false).bits, flags & kNonNeg && a.isNegative()};
    case Opcode::kSIToFP:
      return IntegerToFloat(operation.type, a, true);
    case Opcode::kPtrToInt:
    case Opcode::kIntToPtr:
    case Opcode::kBitCast:
      return {a.zextOrTrunc(operation.width)};
    case Opcode::kGep:
      return Gep(operation, a, b, memory);
    case Opcode::kIntrinsic:
      return ApplyIntrinsic(operation, arguments);
    case Opcode::kCall:
      if (operation.intrinsic) return ApplyIntrinsic(operation, arguments.drop_front());
      return UnknownResult(operation, DigestOfCall(operation, arguments));
    default:
      llvm::reportFatalInternalError("vplan: the interpreter lacks an element-wise opcode");
  }
}

bool BreaksFastMath(const Operation& operation, Arguments arguments, const Lane& result) {
  if (!(operation.flags & (kNoNaNs | kNoInfs))) return false;
  if (IsExcluded(operation.flags, result, operation.type)) return true;
  if (operation.opcode == Opcode::kSelect || operation.opcode == Opcode::kBlend) return false;
  // The later arguments of these may be integers of the same width.
  if (operation.intrinsic == llvm::Intrinsic::powi ||
      operation.intrinsic == llvm::Intrinsic::ldexp) {
    arguments = arguments.take_front();
  }
  return llvm::any_of(arguments, [&](const Lane* argument) {
    return IsExcluded(operation.flags, *argument, operation.operand_type);
  });
}

Lane ApplyButFastMath(const Operation& operation, Arguments arguments, const Memory* memory) {
  const Lane& first = *arguments[0];
  switch (operation.opcode) {
    case Opcode::kSelect:
      return first.poison ? Lane::Poison(operation.width) : *arguments[first.IsTrue() ? 1 : 2];
    case Opcode::kLogicalAnd:
      return first.poison || !first.IsTrue() ? first : *arguments[1];
    case Opcode::kLogicalOr:
      return first.poison || first.IsTrue() ? first : *arguments[1];
    case Opcode::kBlend:
      return Blend(arguments);
    case Opcode::kFreeze:
      // Any value will do; all ones does the most harm in a mask or an index.
      return first.poison ? Lane::Int(operation.width, -1) : first;
    default:
      break;
  }
  for (const Lane* argument : arguments.drop_front(operation.callee != 0)) {
    if (argument->poison) return Lane::Poison(operation.width);
  }
  return ApplyToDefined(operation, arguments, memory);
}

Operation Typed(Opcode opcode, Flags flags, llvm::Type* operand_type, llvm::Type* type) {
  return {.opcode = opcode,
          .flags = flags,
          .operand_type = operand_type,
          .type = type,
          .width = type ? BitsOf(type) : 0,
          .is_float = type && type->isFloatingPointTy()};
}

void SetCallee(const VPRecipe& call, Operation& operation) {
  if (call.inputs().size() > 1) operation.operand_type = call.operand(1)->scalar_type();
  const auto* live_in = dyn_cast<VPExternalDef>(call.operand(0));
  if (!live_in) return;
  const LiveIn* callee = &live_in->description();
  for (const VectorVariant& variant : call.plan().info().variants) {
    if (variant.vector == &live_in->description()) callee = variant.scalar;
  }
  const llvm::StringRef name = callee->name;
  operation.callee = llvm::xxh3_64bits(name) | 1;
  if (name.starts_with("@llvm.")) {
    operation.intrinsic = llvm::Intrinsic::lookupIntrinsicID(name.drop_front());
  }
}

}  // namespace

Operation Operation::Of(const VPRecipe& recipe) {
  Operation operation =
      Typed(recipe.opcode(), recipe.flags(),
            recipe.num_operands() > 0 ? recipe.operand(0)->scalar_type() : nullptr,
            recipe.num_results() > 0 ? recipe.result()->scalar_type() : nullptr);
  operation.predicate = recipe.Get<Predicate>(Attr::kPredicate);
  operation.scale = recipe.Get(Attr::kScale);
  operation.intrinsic = recipe.Get(Attr::kIntrinsic);
  if (recipe.Is(Opcode::kCall)) SetCallee(recipe, operation);
  return operation;
}

Operation Operation::Of(Combiner combiner, llvm::Type* type, Flags flags) {
  Operation operation = Typed(InfoOf(combiner).opcode, flags, type, type);
  operation.intrinsic = InfoOf(combiner).intrinsic;
  return operation;
}

const char* TrapOf(const Operation& operation, Arguments arguments) {
  const Opcode opcode = operation.opcode;
  const bool is_signed = opcode == Opcode::kSDiv || opcode == Opcode::kSRem;
  if (!is_signed && opcode != Opcode::kUDiv && opcode != Opcode::kURem) return nullptr;
  const Lane& dividend = *arguments[0];
  const Lane& divisor = *arguments[1];
  if (divisor.poison) return "division by poison";
  if (divisor.bits.isZero()) return "division by zero";
  if (is_signed && divisor.bits.isAllOnes() &&
      (dividend.poison || dividend.bits.isMinSignedValue())) {
    return "overflow in a division";
  }
  return nullptr;
}

bool IsExcluded(Flags flags, const Lane& lane, const llvm::Type* type) {
  if (!(flags & (kNoNaNs | kNoInfs)) || !type->isFloatingPointTy() ||
      lane.bits.getBitWidth() != BitsOf(type))
    return false;
  const APFloat number = lane.AsFloat(type);
  return (flags & kNoNaNs && number.isNaN()) || (flags & kNoInfs && number.isInfinity());
}

Lane Apply(const Operation& operation, Arguments arguments, const Memory* memory) {
  Lane result = ApplyButFastMath(operation, arguments, memory);
  if (!result.poison) result.poison = BreaksFastMath(operation, arguments, result);
  return result;
}

Lane InductionAt(const Operation& operation, const Lane& start, const Lane& step, uint64_t index) {
  if (step.poison && index == 0 && !operation.is_float) return start;
  if (start.poison || step.poison) return Lane::Poison(operation.width);
  const APInt count(kIndexBits, index);
  if (operation.is_float) {
    const APFloat times = IntegerToFloat(operation.type, count, false).AsFloat(operation.type);
    return Computed(start.AsFloat(operation.type) + times * step.AsFloat(operation.type));
  }
  Lane result{start.bits + count.zextOrTrunc(operation.width) * step.bits};
  const unsigned wide = operation.width + kIndexBits + 2;
  if (operation.flags & kNsw) {
    result.poison |=
        start.bits.sext(wide) + count.zext(wide) * step.bits.sext(wide) != result.bits.sext(wide);
  }
  if (operation.flags & kNuw) {
    result.poison |=
        start.bits.zext(wide) + count.zext(wide) * step.bits.zext(wide) != result.bits.zext(wide);
  }
  return result;
}

uint64_t DigestOfCall(const Operation& call, Arguments arguments) {
  return Digest(call.callee, arguments.drop_front(call.callee != 0));
}

}  // namespace vplan::interp
