#include "vplan/interp/lane.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"

namespace vplan {

Lane Lane::Float(const llvm::Type* type, double value) {
  llvm::APFloat number(value);
  bool rounded = false;
  number.convert(type->getFltSemantics(), llvm::APFloat::rmNearestTiesToEven, &rounded);
  return Float(number);
}

double Lane::AsDouble(const llvm::Type* type) const {
  llvm::APFloat number = AsFloat(type);
  bool rounded = false;
  number.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &rounded);
  return number.convertToDouble();
}

std::string FormatLane(const Lane& lane, const llvm::Type* type) {
  if (lane.poison) return "poison";
  if (type->isPointerTy()) return "0x" + llvm::utohexstr(lane.AsUnsigned(), /*LowerCase=*/true);
  if (type->isIntegerTy(1)) return lane.IsTrue() ? "true" : "false";
  if (type->isIntegerTy()) return llvm::toString(lane.bits, 10, /*Signed=*/true);
  llvm::SmallString<32> text;
  lane.AsFloat(type).toString(text);
  return text.str().str();
}

uint64_t Mix(uint64_t a, uint64_t b) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  uint64_t x = (a + 1) * kOdd;
  x = (x ^ x >> 31 ^ b) * kOdd;
  x = (x ^ x >> 29) * kOdd;
  return x ^ x >> 32;
}

}  // namespace vplan
