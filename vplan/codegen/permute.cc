// Table look-ups in registers.

#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "vplan/codegen/families.h"
#include "vplan/codegen/vectors.h"

namespace vplan {
namespace {

using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

// A larger table is cheaper to read from memory.
constexpr unsigned kMaxTablePieces = 16;

// An instruction that takes table registers, then a register of indices.
struct Lookup {
  llvm::StringRef feature;
  unsigned element_bits;
  unsigned register_bits;
  unsigned table_bits;  // Less than a register if each part of it looks at its own copy.
  Intrinsic::ID id;
};

// Narrow and cheap first, since the first of equally good ones is taken.
constexpr Lookup kLookups[] = {
    {"ssse3", 8, 128, 128, Intrinsic::x86_ssse3_pshuf_b_128},
    {"avx2", 8, 256, 128, Intrinsic::x86_avx2_pshuf_b},
    {"avx2", 32, 256, 256, Intrinsic::x86_avx2_permd},
    {"avx512vbmi", 8, 256, 256, Intrinsic::x86_avx512_permvar_qi_256},
    {"avx512bw", 8, 512, 128, Intrinsic::x86_avx512_pshuf_b_512},
    {"avx512f", 64, 512, 512, Intrinsic::x86_avx512_permvar_di_512},
    {"avx512f", 32, 512, 512, Intrinsic::x86_avx512_permvar_si_512},
    {"avx512bw", 16, 512, 512, Intrinsic::x86_avx512_permvar_hi_512},
    {"avx512vbmi", 8, 512, 512, Intrinsic::x86_avx512_permvar_qi_512},
    {"neon", 8, 128, 128, Intrinsic::aarch64_neon_tbl1},
    {"neon", 8, 128, 256, Intrinsic::aarch64_neon_tbl2},
    {"neon", 8, 128, 512, Intrinsic::aarch64_neon_tbl4},
};

const Lookup* Choose(const Isa& isa, const Value* table, unsigned result_lanes) {
  const llvm::Type* element = table->getType()->getScalarType();
  const unsigned bits = BitsOf(element);
  if (element->isPointerTy() || !llvm::isPowerOf2_32(bits) || bits > 64) return nullptr;
  const Lookup* best = nullptr;
  unsigned lowest = 0;
  for (const Lookup& lookup : kLookups) {
    const unsigned pieces = llvm::divideCeil(SizeInBits(table), lookup.table_bits);
    const bool possible =
        isa.Has(lookup.feature) && (!lookup.feature.starts_with("avx512") || isa.Has("avx512vl")) &&
        lookup.element_bits <= bits && pieces <= kMaxTablePieces &&
        llvm::isUIntN(lookup.element_bits, SizeInBits(table) / lookup.element_bits - 1) &&
        // The plan's own width tells whether the widest registers are welcome.
        (lookup.register_bits < 512 || bits * result_lanes >= 512);
    // A look-up per piece, a compare and a blend between pieces, and the spreading of the indices.
    const unsigned cost = llvm::divideCeil(bits * result_lanes, lookup.register_bits) *
                          (3 * pieces - 2 + (lookup.element_bits < bits ? 2 : 0));
    if (possible && (!best || cost < lowest)) {
      best = &lookup;
      lowest = cost;
    }
  }
  return best;
}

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

Value* LookUpRegister(llvm::IRBuilderBase& builder, const Lookup& lookup,
                      llvm::ArrayRef<Value*> pieces, Value* indices) {
  llvm::Type* type = indices->getType();
  const unsigned piece_lanes = LanesOf(pieces.front());
  Value* within = pieces.size() == 1 ? indices : builder.CreateAnd(indices, piece_lanes - 1);
  Value* result = nullptr;
  for (const auto [number, piece] : llvm::enumerate(pieces)) {
    const Values copies(std::max(1U, lookup.register_bits / lookup.table_bits), piece);
    Values arguments = Split(builder, Concat(builder, copies), LanesOf(indices));
    arguments.push_back(within);
    Value* found = builder.CreateIntrinsic(type, lookup.id, arguments);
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
  llvm::Type* type = llvm::VectorType::get(table->getType()->getScalarType(), CountOf(indices));
  const Lookup* lookup = Choose(emitter.isa(), table, LanesOf(indices));
  if (!lookup) {
    // MemorySanitizer reports an index that is poison, even if its lane is never used.
    indices = builder.CreateFreeze(indices);
    Value* result = llvm::PoisonValue::get(type);
    for (unsigned lane = 0; lane < LanesOf(indices); ++lane) {
      Value* index = builder.CreateExtractElement(indices, lane);
      result =
          builder.CreateInsertElement(result, builder.CreateExtractElement(table, index), lane);
    }
    return result;
  }

  emitter.RequireRegisters(lookup->register_bits);
  const unsigned bits = lookup->element_bits;
  const Values pieces =
      Split(builder, Pad(builder, AsIntegers(builder, table, bits), lookup->table_bits / bits),
            lookup->table_bits / bits);
  indices = builder.CreateZExtOrTrunc(indices,
                                      llvm::VectorType::getInteger(cast<llvm::VectorType>(type)));
  indices = Subdivide(builder, indices, bits);
  const unsigned register_lanes = lookup->register_bits / bits;
  Values results = Split(builder, Pad(builder, indices, register_lanes), register_lanes);
  for (Value*& part : results) part = LookUpRegister(builder, *lookup, pieces, part);
  return builder.CreateBitCast(Slice(builder, Concat(builder, results), 0, LanesOf(indices)), type);
}

}  // namespace vplan
