#ifndef VPLAN_INTERP_LANE_H_
#define VPLAN_INTERP_LANE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APInt.h"
#include "vplan/ir/type.h"

namespace vplan {

// One scalar at run time: the bits of an integer, a pointer or a floating-point number.
struct Lane {
  llvm::APInt bits;
  bool poison = false;

  static Lane Poison(unsigned width) { return {llvm::APInt(width, 0), true}; }
  static Lane Bool(bool value) { return {llvm::APInt(1, value)}; }
  // Truncates `value` to the width.
  static Lane Int(unsigned width, int64_t value) {
    return {llvm::APInt(64, value).sextOrTrunc(width)};
  }
  static Lane Float(const llvm::APFloat& value) { return {value.bitcastToAPInt()}; }
  // Rounds `value` to the type.
  static Lane Float(const llvm::Type* type, double value);

  bool IsTrue() const { return bits.getBoolValue(); }
  uint64_t AsUnsigned() const { return bits.getLimitedValue(); }
  llvm::APFloat AsFloat(const llvm::Type* type) const { return {type->getFltSemantics(), bits}; }
  double AsDouble(const llvm::Type* type) const;
};

// A value at run time. A scalar has one lane.
using Lanes = std::vector<Lane>;

// "-3", "true", "1.5", "0x1000" or "poison".
std::string FormatLane(const Lane& lane, const llvm::Type* type);

// Scatters the bits of both numbers, in the same way on every host.
uint64_t Mix(uint64_t a, uint64_t b);

}  // namespace vplan

#endif  // VPLAN_INTERP_LANE_H_
