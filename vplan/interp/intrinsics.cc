#include "vplan/interp/intrinsics.h"

#include <cmath>
#include <optional>

#include "llvm/ADT/APSInt.h"
#include "llvm/IR/Intrinsics.h"

namespace vplan::interp {
namespace {

using llvm::APFloat;
using llvm::APInt;
namespace intrinsic = llvm::Intrinsic;

Lane FunnelShift(const APInt& high, const APInt& low, const APInt& amount, bool left) {
  const unsigned width = high.getBitWidth();
  const unsigned by = amount.urem(width);
  return {high.concat(low).extractBits(width, left ? width - by : by)};
}

std::optional<Lane> ApplyToIntegers(const Operation& operation, Arguments arguments) {
  const unsigned width = operation.width;
  const APInt& a = arguments[0]->bits;
  const APInt& b = arguments[arguments.size() > 1]->bits;
  switch (operation.intrinsic) {
    case intrinsic::smin:
      return Lane{llvm::APIntOps::smin(a, b)};
    case intrinsic::smax:
      return Lane{llvm::APIntOps::smax(a, b)};
    case intrinsic::umin:
      return Lane{llvm::APIntOps::umin(a, b)};
    case intrinsic::umax:
      return Lane{llvm::APIntOps::umax(a, b)};
    case intrinsic::abs:
      return Lane{a.abs(), b.isOne() && a.isMinSignedValue()};
    case intrinsic::scmp:
      return Lane::Int(width, a.sgt(b) - a.slt(b));
    case intrinsic::ucmp:
      return Lane::Int(width, a.ugt(b) - a.ult(b));
    case intrinsic::sadd_sat:
      return Lane{a.sadd_sat(b)};
    case intrinsic::uadd_sat:
      return Lane{a.uadd_sat(b)};
    case intrinsic::ssub_sat:
      return Lane{a.ssub_sat(b)};
    case intrinsic::usub_sat:
      return Lane{a.usub_sat(b)};
    case intrinsic::sshl_sat:
      return Lane{a.sshl_sat(b), b.uge(width)};
    case intrinsic::ushl_sat:
      return Lane{a.ushl_sat(b), b.uge(width)};
    case intrinsic::ctpop:
      return Lane::Int(width, a.popcount());
    case intrinsic::ctlz:
      return Lane{APInt(width, a.countl_zero()), b.isOne() && a.isZero()};
    case intrinsic::cttz:
      return Lane{APInt(width, a.countr_zero()), b.isOne() && a.isZero()};
    case intrinsic::bswap:
      return Lane{a.byteSwap()};
    case intrinsic::bitreverse:
      return Lane{a.reverseBits()};
    case intrinsic::fshl:
    case intrinsic::fshr:
      return FunnelShift(a, b, arguments[2]->bits, operation.intrinsic == intrinsic::fshl);
    default:
      return std::nullopt;
  }
}

Lane Rounded(APFloat number, llvm::RoundingMode mode) {
  number.roundToIntegral(mode);
  return Computed(number);
}

// Out of range it saturates, and a NaN gives 0.
Lane ToInteger(const APFloat& number, unsigned width, bool is_signed, llvm::RoundingMode mode) {
  llvm::APSInt result(width, !is_signed);
  bool exact = false;
  number.convertToInteger(result, mode, &exact);
  return {result};
}

std::optional<Lane> ApplyToFloats(const Operation& operation, Arguments arguments) {
  auto argument = [&](unsigned index) { return arguments[index]->AsFloat(operation.operand_type); };
  APFloat x = argument(0);
  switch (operation.intrinsic) {
    case intrinsic::fabs:
      return Lane::Float(llvm::abs(x));
    case intrinsic::copysign:
      return Lane::Float(APFloat::copySign(x, argument(1)));
    case intrinsic::canonicalize:
      return Computed(x);
    case intrinsic::minnum:
    case intrinsic::minimumnum:
      return Computed(llvm::minimumnum(x, argument(1)));
    case intrinsic::maxnum:
    case intrinsic::maximumnum:
      return Computed(llvm::maximumnum(x, argument(1)));
    case intrinsic::minimum:
      return Computed(llvm::minimum(x, argument(1)));
    case intrinsic::maximum:
      return Computed(llvm::maximum(x, argument(1)));
    case intrinsic::fma:
    case intrinsic::fmuladd:
      x.fusedMultiplyAdd(argument(1), argument(2), APFloat::rmNearestTiesToEven);
      return Computed(x);
    case intrinsic::sqrt: {
      // Rounding twice is harmless: a double has over twice the digits of any narrower type.
      const double root = std::sqrt(arguments[0]->AsDouble(operation.type));
      return Computed(Lane::Float(operation.type, root).AsFloat(operation.type));
    }
    case intrinsic::floor:
      return Rounded(x, APFloat::rmTowardNegative);
    case intrinsic::ceil:
      return Rounded(x, APFloat::rmTowardPositive);
    case intrinsic::trunc:
      return Rounded(x, APFloat::rmTowardZero);
    case intrinsic::round:
      return Rounded(x, APFloat::rmNearestTiesToAway);
    case intrinsic::rint:
    case intrinsic::nearbyint:
    case intrinsic::roundeven:
      return Rounded(x, APFloat::rmNearestTiesToEven);
    case intrinsic::lrint:
    case intrinsic::llrint:
      return ToInteger(x, operation.width, true, APFloat::rmNearestTiesToEven);
    case intrinsic::lround:
    case intrinsic::llround:
      return ToInteger(x, operation.width, true, APFloat::rmNearestTiesToAway);
    case intrinsic::fptosi_sat:
      return ToInteger(x, operation.width, true, APFloat::rmTowardZero);
    case intrinsic::fptoui_sat:
      return ToInteger(x, operation.width, false, APFloat::rmTowardZero);
    case intrinsic::is_fpclass:
      return Lane::Bool(x.classify() & arguments[1]->AsUnsigned());
    default:
      return std::nullopt;
  }
}

}  // namespace

Lane ApplyIntrinsic(const Operation& operation, Arguments arguments) {
  std::optional<Lane> result = operation.operand_type->isFloatingPointTy()
                                   ? ApplyToFloats(operation, arguments)
                                   : ApplyToIntegers(operation, arguments);
  return result ? *result : UnknownResult(operation, Digest(operation.intrinsic, arguments));
}

Lane UnknownResult(const Operation& operation, uint64_t digest) {
  const int64_t number = static_cast<int64_t>(digest % 64) - 8;
  return operation.is_float ? Lane::Float(operation.type, static_cast<double>(number))
                            : Lane::Int(operation.width, number);
}

uint64_t Digest(uint64_t seed, Arguments arguments) {
  for (const Lane* argument : arguments) {
    for (unsigned word = 0; word < argument->bits.getNumWords(); ++word) {
      seed = Mix(seed, argument->poison ? ~seed : argument->bits.getRawData()[word]);
    }
  }
  return seed;
}

Lane Computed(const APFloat& number) {
  return Lane::Float(number.isNaN() ? APFloat::getQNaN(number.getSemantics()) : number);
}

}  // namespace vplan::interp
