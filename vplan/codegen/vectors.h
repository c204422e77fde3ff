// Cutting and joining vectors, fixed or scalable. Lanes are counted as at vscale 1.

#ifndef VPLAN_CODEGEN_VECTORS_H_
#define VPLAN_CODEGEN_VECTORS_H_

#include "vplan/codegen/emitter.h"

namespace vplan {

llvm::ElementCount CountOf(const llvm::Value* vector);
inline unsigned LanesOf(const llvm::Value* vector) { return CountOf(vector).getKnownMinValue(); }
inline unsigned SizeInBits(const llvm::Value* vector) {
  return LanesOf(vector) * BitsOf(vector->getType()->getScalarType());
}

// `first` is a multiple of `lanes`, if the vector is scalable.
llvm::Value* Slice(llvm::IRBuilderBase& builder, llvm::Value* vector, unsigned first,
                   unsigned lanes);
Values Split(llvm::IRBuilderBase& builder, llvm::Value* vector, unsigned lanes);
// The parts have one type.
llvm::Value* Concat(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> parts);
// Lengthens a fixed vector with zeros to a multiple of `lanes`.
llvm::Value* Pad(llvm::IRBuilderBase& builder, llvm::Value* vector, unsigned lanes);
// Lengthens a fixed vector with poison to `lanes`.
llvm::Value* Lengthen(llvm::IRBuilderBase& builder, llvm::Value* vector, unsigned lanes);
// The same bits as integers of another width.
llvm::Value* AsIntegers(llvm::IRBuilderBase& builder, llvm::Value* vector, unsigned bits);
// Extends or truncates each lane.
llvm::Value* Resize(llvm::IRBuilderBase& builder, llvm::Value* vector, unsigned bits,
                    bool is_signed);
// Lane l is l, wrapped.
llvm::Value* Steps(llvm::IRBuilderBase& builder, llvm::Type* element, llvm::ElementCount count);

// Seen as pieces of n lanes, n fixed vectors hold a square for each piece. This transposes them
// all.
Values TransposePieces(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> rows);

// A fixed mask as an integer with a bit for each lane.
llvm::Value* MaskAsInteger(llvm::IRBuilderBase& builder, llvm::Value* mask);

// An i64 or a pointer as it is, but LLVM no longer knows where it came from.
llvm::Value* Opaque(llvm::IRBuilderBase& builder, llvm::Value* scalar);
// The same for a fixed vector of whole bytes. It takes no instruction.
llvm::Value* Fence(llvm::IRBuilderBase& builder, llvm::Value* vector);

// Inline assembly that only reads. Operand 0 is the result, and 1 the memory at the first argument.
llvm::Value* AssembleLoad(llvm::IRBuilderBase& builder, llvm::Type* result, llvm::StringRef text,
                          llvm::StringRef constraints, llvm::ArrayRef<llvm::Value*> arguments);

llvm::VectorType* BytesType(llvm::IRBuilderBase& builder, llvm::ElementCount bytes);

// Room for a fixed vector in the function's frame.
llvm::Value* StackBuffer(llvm::IRBuilderBase& builder, unsigned bytes);

// A loop over the lanes of a scalable vector, for what no instruction does. `step` gets a lane
// number and the value so far, and returns the next value; the last one is the result.
llvm::Value* FoldLanes(Emitter& emitter, llvm::ElementCount count, llvm::Value* start,
                       llvm::function_ref<llvm::Value*(llvm::Value*, llvm::Value*)> step);

}  // namespace vplan

#endif  // VPLAN_CODEGEN_VECTORS_H_
