#include "vplan/interp/draws.h"

#include <cmath>

#include "vplan/interp/program.h"

namespace vplan::interp {
namespace {

using llvm::APFloat;
using llvm::APInt;

int64_t DrawWhole(Style style, const DrawContext& context, Random& random) {
  const auto trips = static_cast<int64_t>(context.trips);
  const auto lanes = static_cast<int64_t>(context.lanes);
  switch (style) {
    case Style::kPositive:
      return random.Between(1, 5);
    case Style::kSigned:
      return random.Between(-8, 8);
    case Style::kByte:
      return random.Between(0, 255);
    case Style::kBoolean:
      return random.Between(0, 1);
    case Style::kRare:
      return random.OneIn(context.lanes + 1) ? random.Between(-3, 9) : 0;
    case Style::kUnit:
      return random.OneIn(16) ? 2 : random.Pick({1, 1, -1});
    case Style::kRising:
      return 3 * static_cast<int64_t>(context.iteration) + random.Between(0, 2);
    case Style::kStride: {
      if (random.OneIn(2)) return 1;
      const int64_t near = random.Pick<int64_t>({1, 3, lanes, trips, 2 * trips});
      return (near + random.Between(-1, 1)) * random.Pick({1, 1, -1});
    }
    case Style::kNearTrips:
      return trips + random.Between(-1, 1);
    default:
      return random.Between(0, 7);
  }
}

Lane DrawNearConstant(const llvm::Type* type, const DrawContext& context, Random& random) {
  std::vector<const VPConstant*> fitting;
  for (const VPConstant* constant : context.survey.constants) {
    if (type->isIntegerTy() ? isa<VPConstantInt>(constant) && constant->bits() > 1
                            : constant->scalar_type()->isFloatingPointTy()) {
      fitting.push_back(constant);
    }
  }
  if (fitting.empty()) return Draw(Style::kSigned, type, context, random);
  const VPConstant& constant = *random.Pick(fitting);
  const int offset = random.Pick({-1, 0, 0, 1});
  if (type->isIntegerTy()) return {LaneOf(constant).bits.sextOrTrunc(BitsOf(type)) + offset};
  return Lane::Float(type, LaneOf(constant).AsDouble(constant.scalar_type()) + offset);
}

Lane DrawIntegerEdge(unsigned width, const DrawContext& context, Random& random) {
  // The limits of narrower types matter too, since the loop may truncate.
  const unsigned narrow = std::min(width, random.Pick({width, width, 8U, 16U, 32U}));
  const APInt edge = random.Pick({APInt::getSignedMaxValue(narrow).zext(width),
                                  APInt::getSignedMinValue(narrow).sext(width),
                                  APInt::getMaxValue(narrow).zext(width), APInt(width, 0)});
  const auto reach = static_cast<int64_t>(random.Pick<uint64_t>({0, 1, context.trips}));
  return {edge + random.Between(-reach, reach)};
}

Lane DrawFloatEdge(const llvm::Type* type, const DrawContext& context, Random& random) {
  const llvm::fltSemantics& format = type->getFltSemantics();
  const bool negative = random.OneIn(2);
  if (random.OneIn(2)) return Lane::Float(APFloat::getZero(format, negative));
  if (random.OneIn(2)) return Draw(Style::kSigned, type, context, random);
  return Lane::Float(random.Pick(
      {APFloat::getQNaN(format), APFloat::getQNaN(format), APFloat::getInf(format, negative),
       APFloat::getLargest(format, negative), APFloat::getSmallest(format, negative)}));
}

Lane DrawAny(const llvm::Type* type, Random& random) {
  if (type->isIntegerTy())
    return {APInt(128, {random.Next(), random.Next()}).zextOrTrunc(BitsOf(type))};
  const double fraction = static_cast<double>(random.Between(-(1LL << 52), 1LL << 52));
  return Lane::Float(type, std::ldexp(fraction, static_cast<int>(random.Between(-56, -44))));
}

Style ChooseForData(bool is_float, Temper temper, Random& random) {
  if (temper == Temper::kWild && !random.OneIn(4)) {
    return random.Pick({Style::kAny, Style::kEdge, Style::kEdge, Style::kAlternating});
  }
  if (temper != Temper::kTame) {
    return random.Pick({Style::kSigned, Style::kByte, Style::kBoolean, Style::kRare, Style::kUnit,
                        Style::kNearConstant, Style::kNearConstant, Style::kRising,
                        is_float ? Style::kSigned : Style::kAny});
  }
  return random.Pick(
      {Style::kSmall, Style::kSigned, Style::kPositive, is_float ? Style::kUnit : Style::kByte});
}

}  // namespace

Style ChooseStyle(const Survey& survey, const VPValue* value, Temper temper, Random& random) {
  const unsigned purposes = survey.PurposesOf(value);
  const bool loaded = value->def() != nullptr;
  const bool tame = temper == Temper::kTame;
  if (value->scalar_type()->isFloatingPointTy()) return ChooseForData(true, temper, random);
  if (purposes & kForInnerBound) {
    if (loaded) return random.Pick({Style::kRising, Style::kRising, Style::kSmall});
    return tame ? Style::kPositive : random.Pick({Style::kPositive, Style::kSmall, Style::kByte});
  }
  if (temper == Temper::kWild && random.OneIn(3)) return ChooseForData(false, temper, random);
  if (!loaded && purposes & kForExit && survey.bounds.empty() && random.OneIn(2)) {
    return Style::kNearTrips;
  }
  if (purposes & kForAmount) {
    return tame ? Style::kPositive : random.Pick({Style::kPositive, Style::kSmall, Style::kSigned});
  }
  if (!loaded && purposes & (kForAddress | kForCount)) {
    return random.Pick({Style::kStride, Style::kStride, Style::kSmall});
  }
  if (purposes & kForAddress && value->bits() > 16 && !(purposes & kForExit)) {
    return random.Pick({Style::kSmall, Style::kByte, Style::kRising, Style::kNearConstant});
  }
  return ChooseForData(false, temper, random);
}

Lane Draw(Style style, const llvm::Type* type, const DrawContext& context, Random& random) {
  const unsigned width = BitsOf(type);
  const bool is_float = type->isFloatingPointTy();
  if (style == Style::kNearConstant) return DrawNearConstant(type, context, random);
  if (style == Style::kAny || width == 1 || (style == Style::kAlternating && is_float)) {
    return DrawAny(type, random);
  }
  if (style == Style::kEdge) {
    return is_float ? DrawFloatEdge(type, context, random)
                    : DrawIntegerEdge(width, context, random);
  }
  if (style == Style::kAlternating) {
    const APInt huge = APInt::getOneBitSet(width, width - 2) + random.Below(4);
    return {context.iteration % 2 == 0 ? huge : -huge};
  }
  const int64_t whole = DrawWhole(style, context, random);
  return is_float ? Lane::Float(type, static_cast<double>(whole)) : Lane::Int(width, whole);
}

}  // namespace vplan::interp
