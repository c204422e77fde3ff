// Table look-ups in registers.

#include "vplan/codegen/families.h"
#include "vplan/codegen/vectors.h"
#include "vplan/target/probe.h"

namespace vplan {
namespace {

using llvm::Value;

// Turns each index into those of the narrower elements that make up its element.
Value* Subdivide(llvm::IRBuilderBase& builder, Value* indices, unsigned narrow_bits) {
  llvm::Type* type = indices->getType();
  const unsigned parts = type->getScalarSizeInBits() / narrow_bits;
  if (parts == 1) return indices;
  uint64_t scale = 0;
  uint64_t offsets = 0;
  for (uint64_t part = 0; part < parts; ++part) {
    scale |= uint64_t{parts} << (part * narrow_bits);
    offsets |= part << (part * narrow_bits);
  }
  Value* scaled = builder.CreateMul(indices, llvm::ConstantInt::get(type, scale));
  return AsIntegers(builder, builder.CreateAdd(scaled, llvm::ConstantInt::get(type, offsets)),
                    narrow_bits);
}

Value* LookUpRegister(llvm::IRBuilderBase& builder, const MachineForm& form,
                      llvm::ArrayRef<Value*> pieces, Value* indices) {
  llvm::Type* type = indices->getType();
  const unsigned piece_lanes = LanesOf(pieces.front());
  Value* within = pieces.size() == 1 ? indices : builder.CreateAnd(indices, piece_lanes - 1);
  Value* result = nullptr;
  for (const auto [number, piece] : llvm::enumerate(pieces)) {
    const Values copies(std::max(1U, form.register_bits / form.table_bits), piece);
    Values arguments = Split(builder, Concat(builder, copies), LanesOf(indices));
    arguments.push_back(within);
    Value* found = builder.CreateIntrinsic(type, form.intrinsic, arguments);
    result = !result ? found
                     : builder.CreateSelect(
                           builder.CreateICmpUGE(
                               indices, llvm::ConstantInt::get(type, number * piece_lanes)),
                           found, result);
  }
  return result;
}

}  // namespace

Value* Permute(Emitter& emitter, Value* table, Value* indices) {
  llvm::IRBuilderBase& builder = emitter.builder();
  auto type_of = [](const Value* vector) {
    return VPType::Vector(vector->getType()->getScalarType(), CountOf(vector));
  };
  const VPType type = type_of(indices).With(type_of(table).scalar);
  Probe permute(Opcode::kPermute, {type_of(table), type_of(indices)}, type);
  if (const MachineForm* form = SelectForm(emitter.isa(), permute.recipe()))
    return LookUp(emitter, *form, table, indices);

  // MemorySanitizer reports an index that is poison, even if its lane is never used.
  indices = builder.CreateFreeze(indices);
  Value* result = llvm::PoisonValue::get(llvm::VectorType::get(type.scalar, type.lanes));
  for (unsigned lane = 0; lane < LanesOf(indices); ++lane) {
    Value* index = builder.CreateExtractElement(indices, lane);
    result = builder.CreateInsertElement(result, builder.CreateExtractElement(table, index), lane);
  }
  return result;
}

Value* LookUp(Emitter& emitter, const MachineForm& form, Value* table, Value* indices) {
  llvm::IRBuilderBase& builder = emitter.builder();
  llvm::Type* type = llvm::VectorType::get(table->getType()->getScalarType(), CountOf(indices));
  emitter.RequireRegisters(form.register_bits);
  const unsigned bits = form.element_bits;
  const Values pieces =
      Split(builder, Pad(builder, AsIntegers(builder, table, bits), form.table_bits / bits),
            form.table_bits / bits);
  indices = builder.CreateZExtOrTrunc(indices,
                                      llvm::VectorType::getInteger(cast<llvm::VectorType>(type)));
  indices = Subdivide(builder, indices, bits);
  const unsigned register_lanes = form.register_bits / bits;
  Values results = Split(builder, Pad(builder, indices, register_lanes), register_lanes);
  for (Value*& part : results) part = LookUpRegister(builder, form, pieces, part);
  return builder.CreateBitCast(Slice(builder, Concat(builder, results), 0, LanesOf(indices)), type);
}

}  // namespace vplan
