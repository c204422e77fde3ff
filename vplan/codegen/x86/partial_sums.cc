#include "llvm/IR/IntrinsicsX86.h"
#include "vplan/codegen/families.h"
#include "vplan/codegen/vectors.h"
#include "vplan/codegen/x86/x86.h"

namespace vplan::x86 {
namespace {

using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

// An instruction, for registers of 128, 256 and 512 bits.
using Family = std::array<Intrinsic::ID, 3>;
constexpr Family kPsadbw = {Intrinsic::x86_sse2_psad_bw, Intrinsic::x86_avx2_psad_bw,
                            Intrinsic::x86_avx512_psad_bw_512};
constexpr Family kPmaddwd = {Intrinsic::x86_sse2_pmadd_wd, Intrinsic::x86_avx2_pmadd_wd,
                             Intrinsic::x86_avx512_pmaddw_d_512};
constexpr Family kPmaddubsw = {Intrinsic::x86_ssse3_pmadd_ub_sw_128,
                               Intrinsic::x86_avx2_pmadd_ub_sw,
                               Intrinsic::x86_avx512_pmaddubs_w_512};
constexpr Family kVpdpbusd = {Intrinsic::x86_avx512_vpdpbusd_128,
                              Intrinsic::x86_avx512_vpdpbusd_256,
                              Intrinsic::x86_avx512_vpdpbusd_512};

// Applies the instruction to operands of one size, register by register.
Value* Apply(Emitter& emitter, const Family& family, unsigned register_bits,
             llvm::ArrayRef<Value*> operands) {
  llvm::IRBuilderBase& builder = emitter.builder();
  emitter.RequireRegisters(register_bits);
  const unsigned registers = SizeInBits(operands.front()) / register_bits;
  Values results;
  for (unsigned index = 0; index < registers; ++index) {
    Values arguments;
    for (Value* operand : operands) {
      const unsigned lanes = LanesOf(operand) / registers;
      arguments.push_back(Slice(builder, operand, index * lanes, lanes));
    }
    results.push_back(
        builder.CreateIntrinsic(family[llvm::Log2_32(register_bits / 128)], arguments));
  }
  return Concat(builder, results);
}

// The widest register for integer operations that evenly divides `bits`.
unsigned RegisterBits(const Isa& isa, unsigned bits) {
  if (bits % 256 != 0 || !isa.Has("avx2")) return 128;
  return bits % 512 == 0 && isa.Has("avx512bw") ? 512 : 256;
}

// The factors of a dot product, an unsigned one first if there is one.
std::pair<Value*, Value*> FactorsOf(Emitter& emitter, const VPRecipe& dot) {
  const bool swaps = dot.HasFlags(kSignedA);
  return {emitter.Get(dot.operand(swaps ? 2 : 1)), emitter.Get(dot.operand(swaps ? 1 : 2))};
}

Value* AddTerms(Emitter& emitter, const VPRecipe& dot, Value* terms) {
  llvm::IRBuilderBase& builder = emitter.builder();
  return Accumulate(builder, emitter.Get(dot.operand(0)),
                    Resize(builder, terms, dot.result()->bits(), true));
}

}  // namespace

Value* SumBytes(Emitter& emitter, const VPRecipe& sum) {
  llvm::IRBuilderBase& builder = emitter.builder();
  Value* sums = emitter.Get(sum.operand(0));
  Value* a = Pad(builder, emitter.Get(sum.operand(1)), 16);
  // A product with one is the difference from zero.
  Value* b = sum.Is(Opcode::kDot) ? llvm::Constant::getNullValue(a->getType())
                                  : Pad(builder, emitter.Get(sum.operand(2)), 16);
  Value* terms = Apply(emitter, kPsadbw, RegisterBits(emitter.isa(), SizeInBits(a)), {a, b});
  // Each term fits in 16 bits, so narrower lanes only add zeros.
  const unsigned bits = sum.result()->bits();
  const bool fits = SizeInBits(terms) <= SizeInBits(sums);
  return Accumulate(builder, sums,
                    fits ? AsIntegers(builder, terms, bits) : Resize(builder, terms, bits, false));
}

Value* DotBytes(Emitter& emitter, const VPRecipe& dot, unsigned widest_bits) {
  const auto [a, b] = FactorsOf(emitter, dot);
  Value* sums = emitter.Get(dot.operand(0));
  auto* type = llvm::FixedVectorType::get(emitter.builder().getInt32Ty(), LanesOf(a) / 4);
  const bool in_place = sums->getType() == type;
  Value* terms =
      Apply(emitter, kVpdpbusd, std::min(RegisterBits(emitter.isa(), SizeInBits(a)), widest_bits),
            {in_place ? sums : llvm::Constant::getNullValue(type), a, b});
  return in_place ? terms : AddTerms(emitter, dot, terms);
}

Value* MultiplyAddBytes(Emitter& emitter, const VPRecipe& dot) {
  const auto [a, b] = FactorsOf(emitter, dot);
  const unsigned register_bits = RegisterBits(emitter.isa(), SizeInBits(a));
  Value* pairs = Apply(emitter, kPmaddubsw, register_bits, {a, b});
  return AddTerms(emitter, dot,
                  Apply(emitter, kPmaddwd, register_bits,
                        {pairs, llvm::ConstantInt::get(pairs->getType(), 1)}));
}

Value* MultiplyAddWords(Emitter& emitter, const VPRecipe& dot) {
  llvm::IRBuilderBase& builder = emitter.builder();
  const Isa& isa = emitter.isa();
  const auto [a, b] = FactorsOf(emitter, dot);
  Value* words_a = Resize(builder, a, 16, dot.HasFlags(kSignedA | kSignedB));
  Value* words_b = Resize(builder, b, 16, dot.flags() & (kSignedA | kSignedB));
  // The plan's own widths tell whether the widest registers are welcome.
  const unsigned widest =
      std::max({RegisterBits(isa, SizeInBits(a)), SizeInBits(emitter.Get(dot.operand(0))), 256U});
  const unsigned register_bits =
      std::min(RegisterBits(isa, SizeInBits(words_a)), llvm::bit_floor(widest));
  return AddTerms(emitter, dot, Apply(emitter, kPmaddwd, register_bits, {words_a, words_b}));
}

Value* MultiplyAddPairs(Emitter& emitter, const VPRecipe& pairs) {
  const Values factors = emitter.Get(pairs.operands());
  return Apply(emitter, kPmaddwd, RegisterBits(emitter.isa(), SizeInBits(factors[0])), factors);
}

}  // namespace vplan::x86
