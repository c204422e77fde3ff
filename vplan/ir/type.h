#ifndef VPLAN_IR_TYPE_H_
#define VPLAN_IR_TYPE_H_

#include <cstdint>

#include "llvm/IR/Type.h"
#include "llvm/Support/TypeSize.h"

namespace vplan {

// How a value is held. This is a decision; whether its lanes differ is a fact, its shape.
enum class Form : uint8_t {
  kScalar,  // One scalar: `i32`.
  kVector,  // One vector: `<8 x i32>` or `<vscale x 4 x i32>`.
  kLanes,   // A scalar per lane, never scalable: `[8 x i32]`.
};

// Pointers and the canonical induction variable have this many bits.
inline constexpr unsigned kIndexBits = 64;

// The type of a value: an integer, floating-point or pointer type, in some form.
struct VPType {
  llvm::Type* scalar = nullptr;
  Form form = Form::kScalar;
  llvm::ElementCount lanes = llvm::ElementCount::getFixed(1);

  static VPType Scalar(llvm::Type* scalar) { return {scalar}; }
  static VPType Vector(llvm::Type* scalar, llvm::ElementCount lanes) {
    return {scalar, Form::kVector, lanes};
  }
  static VPType Lanes(llvm::Type* scalar, llvm::ElementCount lanes) {
    return {scalar, Form::kLanes, lanes};
  }

  bool IsScalar() const { return form == Form::kScalar; }
  bool IsVector() const { return form == Form::kVector; }
  bool IsLanes() const { return form == Form::kLanes; }
  VPType With(llvm::Type* other) const { return {other, form, lanes}; }

  bool operator==(const VPType&) const = default;
};

inline unsigned BitsOf(const llvm::Type* scalar) {
  return scalar->isPointerTy() ? kIndexBits : scalar->getScalarSizeInBits();
}

// The bytes that a load or store of `scalar` touches.
inline int64_t BytesOf(const llvm::Type* scalar) { return (BitsOf(scalar) + 7) / 8; }

}  // namespace vplan

#endif  // VPLAN_IR_TYPE_H_
