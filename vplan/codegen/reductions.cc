// Reductions of a vector to a scalar, and partial sums.

#include "llvm/Analysis/VectorUtils.h"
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

Value* Accumulate(llvm::IRBuilderBase& builder, Value* sums, Value* terms) {
  if (CountOf(sums).isFixed()) terms = Pad(builder, terms, LanesOf(sums));
  // The sums come last, which keeps the chain from one iteration to the next short.
  Value* total = nullptr;
  for (Value* part : Split(builder, terms, LanesOf(sums))) {
    total = total ? builder.CreateAdd(total, part) : part;
  }
  return builder.CreateAdd(sums, total);
}

Value* EmitPartialSum(Emitter& emitter, const VPRecipe& recipe) {
  llvm::IRBuilderBase& builder = emitter.builder();
  Value* sums = emitter.Get(recipe.operand(0));
  Value* a = emitter.Get(recipe.operand(1));
  Value* b = emitter.Get(recipe.operand(2));
  const unsigned bits = recipe.result()->bits();
  Value* terms = nullptr;
  if (recipe.Is(Opcode::kDot)) {
    Value* wide_a = Resize(builder, a, bits, recipe.HasFlags(kSignedA));
    terms = builder.CreateMul(wide_a, Resize(builder, b, bits, recipe.HasFlags(kSignedB)));
  } else {
    Value* larger = builder.CreateBinaryIntrinsic(Intrinsic::umax, a, b);
    Value* smaller = builder.CreateBinaryIntrinsic(Intrinsic::umin, a, b);
    terms = Resize(builder, builder.CreateSub(larger, smaller), bits, false);
  }
  if (emitter.isa().IsX86() || LanesOf(terms) == LanesOf(sums)) {
    return Accumulate(builder, sums, terms);
  }
  return builder.CreateIntrinsic(sums->getType(), Intrinsic::vector_partial_reduce_add,
                                 {sums, terms});
}

Value* EmitMulAddPairs(Emitter& emitter, const VPRecipe& recipe) {
  llvm::IRBuilderBase& builder = emitter.builder();
  auto widened = [&](unsigned index) {
    return Resize(builder, emitter.Get(recipe.operand(index)), recipe.result()->bits(), true);
  };
  Value* left = widened(0);
  Value* products = builder.CreateMul(left, widened(1));
  auto half = [&](unsigned first) {
    return builder.CreateShuffleVector(products,
                                       llvm::createStrideMask(first, 2, LanesOf(products) / 2));
  };
  Value* even = half(0);
  return builder.CreateAdd(even, half(1));
}

}  // namespace vplan
