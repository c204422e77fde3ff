// An LLVM load that leaves its object is undefined, and alias analysis acts on that: it concludes
// from the size alone that the load cannot read a small array. Inline assembly has no size.

#include <bit>

#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/FormatVariadic.h"
#include "vplan/codegen/families.h"
#include "vplan/codegen/vectors.h"

namespace vplan {
namespace {

using llvm::Value;

// Operand 0 is the result, and operand 1 the memory at the first argument.
Value* Assemble(llvm::IRBuilderBase& builder, llvm::Type* result, llvm::StringRef text,
                llvm::StringRef constraints, llvm::ArrayRef<Value*> arguments) {
  llvm::SmallVector<llvm::Type*> parameters;
  for (const Value* argument : arguments) parameters.push_back(argument->getType());
  llvm::CallInst* call = builder.CreateCall(
      llvm::InlineAsm::get(llvm::FunctionType::get(result, parameters, false), text, constraints,
                           /*hasSideEffects=*/false),
      arguments);
  call->addParamAttr(0, llvm::Attribute::get(builder.getContext(), llvm::Attribute::ElementType,
                                             builder.getInt8Ty()));
  call->setOnlyReadsMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  call->addFnAttr(llvm::Attribute::NoSync);
  call->addFnAttr(llvm::Attribute::NoFree);
  return call;
}

llvm::VectorType* BytesType(llvm::IRBuilderBase& builder, llvm::ElementCount bytes) {
  return llvm::VectorType::get(builder.getInt8Ty(), bytes);
}

// Each of these loads a power of two of bytes, no more than `WidestLoad` allows, into the low lanes
// of a vector of bytes.

Value* LoadOnX86(Emitter& emitter, Value* address, unsigned bytes) {
  llvm::IRBuilderBase& builder = emitter.builder();
  // LLVM prints the operands in AT&T's syntax, whichever the file around them is in.
  auto text = [&](const llvm::Twine& move) {
    const std::string line = (move + " $1, $0").str();
    return emitter.isa().UsesIntelSyntax() ? ".att_syntax\n\t" + line + "\n\t.intel_syntax noprefix"
                                           : line;
  };
  if (bytes < 4) {
    Value* word = Assemble(builder, builder.getInt32Ty(), text(bytes == 1 ? "movzbl" : "movzwl"),
                           "=r,*m", address);
    return builder.CreateBitCast(word, BytesType(builder, llvm::ElementCount::getFixed(4)));
  }
  emitter.RequireRegisters(8 * bytes);
  const char* move = bytes == 4    ? "movd"
                     : bytes == 8  ? "movq"
                     : bytes == 64 ? "movdqu64"
                                   : "movdqu";
  return Assemble(builder, BytesType(builder, llvm::ElementCount::getFixed(std::max(bytes, 16U))),
                  text(llvm::Twine(emitter.isa().Has("avx") ? "v" : "") + move),
                  bytes == 64 ? "=v,*m" : "=x,*m", address);
}

Value* LoadOnArm(llvm::IRBuilderBase& builder, Value* address, llvm::ElementCount bytes) {
  const auto whole = llvm::ElementCount::get(16, bytes.isScalable());
  llvm::Type* type = BytesType(builder, whole);
  if (bytes.isFixed()) {
    const std::string view(1, "bhsdq"[llvm::Log2_32(bytes.getFixedValue())]);
    return Assemble(builder, type, "ldr ${0:" + view + "}, $1", "=w,*Q", address);
  }
  if (bytes == whole) return Assemble(builder, type, "ldr $0, $1", "=w,*Q", address);
  Value* mask = builder.CreateIntrinsic(
      llvm::VectorType::get(builder.getInt1Ty(), whole), llvm::Intrinsic::get_active_lane_mask,
      {builder.getInt64(0), builder.CreateElementCount(builder.getInt64Ty(), bytes)});
  return Assemble(builder, type, "ld1b { $0.b }, $2/z, $1", "=w,*Q,@3Upl", {address, mask});
}

Value* LoadOnRiscV(llvm::IRBuilderBase& builder, Value* address, llvm::ElementCount bytes) {
  // A register holds 8 x vscale bytes, and vscale is at least 2.
  const unsigned registers = std::max(1U, bytes.getKnownMinValue() / (bytes.isFixed() ? 16 : 8));
  Value* group = Assemble(
      builder, BytesType(builder, llvm::ElementCount::getScalable(8 * registers)),
      llvm::formatv("vsetvli zero, $2, e8, m{0}, ta, ma\n\tvle8.v $0, $1", registers).str(),
      "=^vr,*A,r,~{vl},~{vtype}",
      {address, builder.CreateElementCount(builder.getInt64Ty(), bytes)});
  return builder.CreateExtractVector(BytesType(builder, bytes), group, uint64_t{0});
}

// A single byte fits any object, and no analysis knows where this one's pointer came from.
Value* LoadOpaqueByte(llvm::IRBuilderBase& builder, Value* address) {
  return builder.CreateLoad(BytesType(builder, llvm::ElementCount::getFixed(1)),
                            Opaque(builder, address));
}

unsigned WidestLoad(const Isa& isa, bool scalable) {
  if (isa.IsX86())
    return isa.Has("avx512f") ? 64 : isa.Has("avx") ? 32 : isa.Targets("sse2") ? 16 : 2;
  if (isa.IsArm()) return 16;
  return isa.IsRiscV() && (scalable || isa.Has("v")) ? 64 : 1;
}

Value* LoadPiece(Emitter& emitter, Value* address, llvm::ElementCount bytes) {
  const Isa& isa = emitter.isa();
  llvm::IRBuilderBase& builder = emitter.builder();
  if (isa.IsArm()) return LoadOnArm(builder, address, bytes);
  if (isa.IsRiscV() && (bytes.isScalable() || isa.Has("v"))) {
    return LoadOnRiscV(builder, address, bytes);
  }
  if (bytes.isScalable()) {
    // No other target runs scalable vectors, so this code is only ever read.
    return builder.CreateAlignedLoad(BytesType(builder, bytes), address, llvm::Align(1));
  }
  return isa.IsX86() ? LoadOnX86(emitter, address, bytes.getFixedValue())
                     : LoadOpaqueByte(builder, address);
}

}  // namespace

Value* EmitLoadAhead(Emitter& emitter, const VPMemoryRecipe& recipe) {
  llvm::IRBuilderBase& builder = emitter.builder();
  const VPType& type = recipe.result()->type();
  const bool scalable = type.lanes.isScalable();
  const unsigned bytes = recipe.element_bytes() * type.lanes.getKnownMinValue();
  const unsigned piece =
      std::min(WidestLoad(emitter.isa(), scalable), 1U << std::countr_zero(bytes));

  Value* start = emitter.Get(recipe.address());
  Values pieces;
  for (unsigned offset = 0; offset < bytes; offset += piece) {
    Value* address =
        offset == 0 ? start
                    : builder.CreatePtrAdd(start, builder.CreateElementCount(
                                                      builder.getInt64Ty(),
                                                      llvm::ElementCount::get(offset, scalable)));
    Value* loaded = LoadPiece(emitter, address, llvm::ElementCount::get(piece, scalable));
    pieces.push_back(Slice(builder, loaded, 0, piece));
  }
  Value* integers = AsIntegers(builder, Concat(builder, pieces), BitsOf(type.scalar));
  return builder.CreateBitOrPointerCast(integers, Emitter::TypeOf(recipe.result()));
}

}  // namespace vplan
