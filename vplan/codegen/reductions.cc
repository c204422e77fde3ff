// Reductions of a vector to a scalar, and partial sums.

#include "llvm/ADT/Sequence.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "vplan/codegen/families.h"
#include "vplan/codegen/vectors.h"

namespace vplan {
namespace {

using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

// No target multiplies the lanes of a scalable vector.
Value* MultiplyLanes(Emitter& emitter, Value* vector) {
  llvm::IRBuilderBase& builder = emitter.builder();
  llvm::Type* type = vector->getType()->getScalarType();
  const auto opcode = type->isIntegerTy() ? llvm::Instruction::Mul : llvm::Instruction::FMul;
  return FoldLanes(emitter, CountOf(vector), llvm::ConstantExpr::getBinOpIdentity(opcode, type),
                   [&](Value* lane, Value* product) {
                     return builder.CreateBinOp(opcode, product,
                                                builder.CreateExtractElement(vector, lane));
                   });
}

// `minimumnum` is `minimum` over the lanes that are numbers, if there are any.
Value* ReduceNumbers(llvm::IRBuilderBase& builder, Value* vector, bool maximum) {
  Value* is_number = builder.CreateFCmpORD(vector, vector);
  Value* numbers = builder.CreateSelect(is_number, vector,
                                        llvm::ConstantFP::getInfinity(vector->getType(), maximum));
  Value* best =
      maximum ? builder.CreateFPMaximumReduce(numbers) : builder.CreateFPMinimumReduce(numbers);
  return builder.CreateSelect(builder.CreateOrReduce(is_number), best,
                              llvm::ConstantFP::getQNaN(best->getType()));
}

Value* Reduce(Emitter& emitter, Combiner combiner, Value* vector) {
  llvm::IRBuilderBase& builder = emitter.builder();
  llvm::Type* type = vector->getType()->getScalarType();
  if ((combiner == Combiner::kMul || combiner == Combiner::kFMul) && CountOf(vector).isScalable()) {
    return MultiplyLanes(emitter, vector);
  }
  switch (combiner) {
      // clang-format off
    case Combiner::kAdd: return builder.CreateAddReduce(vector);
    case Combiner::kMul: return builder.CreateMulReduce(vector);
    case Combiner::kAnd: return builder.CreateAndReduce(vector);
    case Combiner::kOr: return builder.CreateOrReduce(vector);
    case Combiner::kXor: return builder.CreateXorReduce(vector);
    case Combiner::kSMin: return builder.CreateIntMinReduce(vector, true);
    case Combiner::kSMax: return builder.CreateIntMaxReduce(vector, true);
    case Combiner::kUMin: return builder.CreateIntMinReduce(vector, false);
    case Combiner::kUMax: return builder.CreateIntMaxReduce(vector, false);
    case Combiner::kFAdd: return builder.CreateFAddReduce(llvm::ConstantFP::getNegativeZero(type), vector);
    case Combiner::kFMul: return builder.CreateFMulReduce(llvm::ConstantFP::get(type, 1.0), vector);
    case Combiner::kMinNum: return builder.CreateFPMinReduce(vector);
    case Combiner::kMaxNum: return builder.CreateFPMaxReduce(vector);
    case Combiner::kMinimum: return builder.CreateFPMinimumReduce(vector);
    case Combiner::kMaximum: return builder.CreateFPMaximumReduce(vector);
    case Combiner::kMinimumNum: return ReduceNumbers(builder, vector, false);
    case Combiner::kMaximumNum: return ReduceNumbers(builder, vector, true);
      // clang-format on
  }
  llvm_unreachable("unknown combiner");
}

// Adds every lane of `terms`, which has the element type of `sums`, to some lane of it.
Value* Accumulate(llvm::IRBuilderBase& builder, Value* sums, Value* terms) {
  if (CountOf(sums).isFixed()) terms = Pad(builder, terms, LanesOf(sums));
  // The sums come last, which keeps the chain from one iteration to the next short.
  Value* total = nullptr;
  for (Value* part : Split(builder, terms, LanesOf(sums))) {
    total = total ? builder.CreateAdd(total, part) : part;
  }
  return builder.CreateAdd(sums, total);
}

Value* Resize(llvm::IRBuilderBase& builder, Value* vector, unsigned bits, bool is_signed) {
  return builder.CreateIntCast(vector, vector->getType()->getWithNewBitWidth(bits), is_signed);
}

// An x86 instruction, for registers of 128, 256 and 512 bits.
using X86Family = std::array<Intrinsic::ID, 3>;
constexpr X86Family kPsadbw = {Intrinsic::x86_sse2_psad_bw, Intrinsic::x86_avx2_psad_bw,
                               Intrinsic::x86_avx512_psad_bw_512};
constexpr X86Family kPmaddwd = {Intrinsic::x86_sse2_pmadd_wd, Intrinsic::x86_avx2_pmadd_wd,
                                Intrinsic::x86_avx512_pmaddw_d_512};
constexpr X86Family kPmaddubsw = {Intrinsic::x86_ssse3_pmadd_ub_sw_128,
                                  Intrinsic::x86_avx2_pmadd_ub_sw,
                                  Intrinsic::x86_avx512_pmaddubs_w_512};
constexpr X86Family kVpdpbusd = {Intrinsic::x86_avx512_vpdpbusd_128,
                                 Intrinsic::x86_avx512_vpdpbusd_256,
                                 Intrinsic::x86_avx512_vpdpbusd_512};

// Applies the instruction to operands of one size, register by register.
Value* Apply(Emitter& emitter, const X86Family& family, unsigned register_bits,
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

struct Factor {
  Value* value;
  bool is_signed;
};

// Whether these are constants so small that two products with unsigned bytes add up in a word.
bool AreSmallWeights(Value* weights) {
  const auto* constant = dyn_cast<llvm::Constant>(weights);
  return constant && llvm::all_of(llvm::seq(LanesOf(weights)), [&](unsigned lane) {
           const auto* weight =
               dyn_cast_or_null<llvm::ConstantInt>(constant->getAggregateElement(lane));
           return weight && std::abs(weight->getSExtValue()) <= 64;
         });
}

// These two return null if x86 has no instruction for the types.

Value* SumAbsDiffOnX86(Emitter& emitter, Value* sums, Value* a, Value* b) {
  llvm::IRBuilderBase& builder = emitter.builder();
  const unsigned sum_bits = sums->getType()->getScalarSizeInBits();
  if (!a->getType()->isIntOrIntVectorTy(8) || !llvm::is_contained({16U, 32U, 64U}, sum_bits)) {
    return nullptr;
  }
  a = Pad(builder, a, 16);
  b = Pad(builder, b, 16);
  Value* terms = Apply(emitter, kPsadbw, emitter.isa().X86RegisterBits(SizeInBits(a)), {a, b});
  // Each term fits in 16 bits, so narrower lanes only add zeros.
  const bool fits = SizeInBits(terms) <= SizeInBits(sums);
  return Accumulate(
      builder, sums,
      fits ? AsIntegers(builder, terms, sum_bits) : Resize(builder, terms, sum_bits, false));
}

Value* DotOnX86(Emitter& emitter, Value* sums, Factor a, Factor b) {
  llvm::IRBuilderBase& builder = emitter.builder();
  const Isa& isa = emitter.isa();
  const unsigned bits = a.value->getType()->getScalarSizeInBits();
  const unsigned sum_bits = sums->getType()->getScalarSizeInBits();
  if (a.is_signed) std::swap(a, b);
  if (const auto* constant = dyn_cast<llvm::Constant>(b.value);
      constant && constant->isOneValue() && !a.is_signed) {
    Value* zeros = llvm::Constant::getNullValue(a.value->getType());
    if (Value* total = SumAbsDiffOnX86(emitter, sums, a.value, zeros)) return total;
  }
  // Two products of words overflow 32 bits, which only wider sums would notice.
  const bool exact = bits == 8 ? sum_bits >= 32 : bits == 16 && a.is_signed && sum_bits == 32;
  const unsigned register_bits = isa.X86RegisterBits(std::max(SizeInBits(a.value), 128U));
  if (!exact || register_bits == 0 || LanesOf(a.value) % 8 != 0) return nullptr;

  const bool has_vnni =
      (isa.Has("avx512vnni") && isa.Has("avx512vl")) || (isa.Has("avxvnni") && register_bits < 512);
  Value* terms = nullptr;
  if (has_vnni && !a.is_signed && b.is_signed && SizeInBits(a.value) >= 128) {
    auto* type = llvm::FixedVectorType::get(builder.getInt32Ty(), LanesOf(a.value) / 4);
    const bool in_place = sums->getType() == type;
    terms = Apply(emitter, kVpdpbusd, register_bits,
                  {in_place ? sums : llvm::Constant::getNullValue(type), a.value, b.value});
    if (in_place) return terms;
  } else if (isa.Has("ssse3") && bits == 8 && !a.is_signed && b.is_signed &&
             SizeInBits(a.value) >= 128 && AreSmallWeights(b.value)) {
    Value* pairs = Apply(emitter, kPmaddubsw, register_bits, {a.value, b.value});
    terms = Apply(emitter, kPmaddwd, register_bits,
                  {pairs, llvm::ConstantInt::get(pairs->getType(), 1)});
  } else {
    Value* words_a = Resize(builder, a.value, 16, a.is_signed);
    Value* words_b = Resize(builder, b.value, 16, b.is_signed);
    const unsigned widest = std::max({register_bits, SizeInBits(sums), 256U});
    terms = Apply(emitter, kPmaddwd,
                  std::min(isa.X86RegisterBits(SizeInBits(words_a)), llvm::bit_floor(widest)),
                  {words_a, words_b});
  }
  return Accumulate(builder, sums, Resize(builder, terms, sum_bits, true));
}

}  // namespace

Value* EmitReduce(Emitter& emitter, const VPRecipe& recipe) {
  const Values in = emitter.Get(recipe.operands());
  const bool ordered = recipe.Is(Opcode::kReduceOrdered);
  Value* value = ordered ? emitter.builder().CreateFAddReduce(in[0], in[1])
                         : Reduce(emitter, recipe.Get<Combiner>(Attr::kCombiner), in[0]);
  if (auto* call = dyn_cast<llvm::CallInst>(value); call && isa<llvm::FPMathOperator>(call)) {
    emitter.Annotate(call, recipe);
    call->setHasAllowReassoc(!ordered);
  }
  return value;
}

Value* EmitPartialSum(Emitter& emitter, const VPRecipe& recipe) {
  llvm::IRBuilderBase& builder = emitter.builder();
  Value* sums = emitter.Get(recipe.operand(0));
  const Factor a{emitter.Get(recipe.operand(1)), recipe.HasFlags(kSignedA)};
  const Factor b{emitter.Get(recipe.operand(2)), recipe.HasFlags(kSignedB)};
  const bool is_dot = recipe.Is(Opcode::kDot);
  if (emitter.isa().Has("sse2") && CountOf(sums).isFixed()) {
    Value* total =
        is_dot ? DotOnX86(emitter, sums, a, b) : SumAbsDiffOnX86(emitter, sums, a.value, b.value);
    if (total) return total;
  }

  const unsigned bits = recipe.result()->bits();
  Value* terms = nullptr;
  if (is_dot) {
    Value* wide_a = Resize(builder, a.value, bits, a.is_signed);
    terms = builder.CreateMul(wide_a, Resize(builder, b.value, bits, b.is_signed));
  } else {
    Value* larger = builder.CreateBinaryIntrinsic(Intrinsic::umax, a.value, b.value);
    Value* smaller = builder.CreateBinaryIntrinsic(Intrinsic::umin, a.value, b.value);
    terms = Resize(builder, builder.CreateSub(larger, smaller), bits, false);
  }
  if (emitter.isa().IsX86() || LanesOf(terms) == LanesOf(sums)) {
    return Accumulate(builder, sums, terms);
  }
  return builder.CreateIntrinsic(sums->getType(), Intrinsic::vector_partial_reduce_add,
                                 {sums, terms});
}

}  // namespace vplan
