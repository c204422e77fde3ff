// An LLVM load that leaves its object is undefined, and alias analysis acts on that: it concludes
// from the size alone that the load cannot read a small array. Inline assembly has no size.

#include <bit>

#include "llvm/Analysis/VectorUtils.h"
#include "vplan/codegen/aarch64/aarch64.h"
#include "vplan/codegen/families.h"
#include "vplan/codegen/riscv/riscv.h"
#include "vplan/codegen/vectors.h"
#include "vplan/codegen/x86/x86.h"

namespace vplan {
namespace {

using llvm::Value;

// A single byte fits any object, and no analysis knows where this one's pointer came from.
Value* LoadOpaqueByte(llvm::IRBuilderBase& builder, Value* address) {
  return builder.CreateLoad(BytesType(builder, llvm::ElementCount::getFixed(1)),
                            Opaque(builder, address));
}

Value* LoadPiece(Emitter& emitter, Value* address, llvm::ElementCount bytes, bool has_form) {
  const Isa& isa = emitter.isa();
  llvm::IRBuilderBase& builder = emitter.builder();
  if (has_form && isa.IsX86()) return x86::LoadAhead(emitter, address, bytes.getFixedValue());
  if (has_form && isa.IsArm()) return aarch64::LoadAhead(builder, address, bytes);
  if (has_form) return riscv::LoadAhead(builder, address, bytes);
  // No other target runs scalable vectors, so that code is only ever read.
  return bytes.isScalable()
             ? builder.CreateAlignedLoad(BytesType(builder, bytes), address, llvm::Align(1))
             : LoadOpaqueByte(builder, address);
}

}  // namespace

Value* EmitLoadAhead(Emitter& emitter, const VPMemoryRecipe& recipe, const MachineForm* form) {
  llvm::IRBuilderBase& builder = emitter.builder();
  const VPType& type = recipe.result()->type();
  const bool scalable = type.lanes.isScalable();
  const unsigned lanes = type.lanes.getKnownMinValue();
  const unsigned bytes = recipe.element_bytes() * ((lanes - 1) * recipe.fields() + 1);
  const unsigned piece =
      std::min(form ? form->register_bits / 8 : 1, 1U << std::countr_zero(bytes));

  Value* start = emitter.Get(recipe.address());
  Values pieces;
  for (unsigned offset = 0; offset < bytes; offset += piece) {
    Value* address =
        offset == 0 ? start
                    : builder.CreatePtrAdd(start, builder.CreateElementCount(
                                                      builder.getInt64Ty(),
                                                      llvm::ElementCount::get(offset, scalable)));
    Value* loaded = LoadPiece(emitter, address, llvm::ElementCount::get(piece, scalable), form);
    pieces.push_back(Slice(builder, loaded, 0, piece));
  }
  Value* integers = AsIntegers(builder, Concat(builder, pieces), BitsOf(type.scalar));
  if (recipe.fields() > 1)
    integers =
        builder.CreateShuffleVector(integers, llvm::createStrideMask(0, recipe.fields(), lanes));
  return builder.CreateBitOrPointerCast(integers, Emitter::TypeOf(recipe.result()));
}

}  // namespace vplan
