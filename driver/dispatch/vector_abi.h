// How the variants of a `declare simd` function take their arguments and give their results: the
// vector function ABIs of x86-64, as GCC implements it, and of AArch64.

#ifndef DRIVER_DISPATCH_VECTOR_ABI_H_
#define DRIVER_DISPATCH_VECTOR_ABI_H_

#include <optional>
#include <variant>
#include <vector>

#include "llvm/IR/Function.h"
#include "llvm/IR/VFABIDemangler.h"
#include "vplan/ir/refusal.h"

namespace vplan {

// How a value for each lane is passed. Stored one after the other, the pieces are an array of
// lanes.
struct PassedLanes {
  llvm::Type* element;  // As it lies in memory.
  llvm::Type* piece;
  unsigned pieces = 1;
  // If not 0, each piece is an integer or a predicate, and holds so many lanes of one bit.
  // `element` is then a byte.
  unsigned bits = 0;
};

struct VectorSignature {
  // For each parameter of the scalar function, and last for the mask if there is one. Nothing for a
  // parameter that stays a scalar.
  std::vector<std::optional<PassedLanes>> parameters;
  // Several pieces go to memory, whose address comes before the other arguments.
  std::optional<PassedLanes> result;
  llvm::StringRef features;  // What the variant may use beyond the scalar function's.
  unsigned register_bits = 128;
  llvm::CallingConv::ID convention = llvm::CallingConv::C;
};

// The variants that the attributes of `scalar` promise, and those that GCC would expect beside.
std::vector<llvm::VFInfo> PromisedVariants(const llvm::Function& scalar);

std::variant<VectorSignature, Refusal> SignatureOf(const llvm::VFInfo& variant,
                                                   const llvm::Function& scalar);

}  // namespace vplan

#endif  // DRIVER_DISPATCH_VECTOR_ABI_H_
