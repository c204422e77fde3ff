// Changes of form, and moves across lanes.

#include "llvm/Analysis/VectorUtils.h"
#include "vplan/codegen/families.h"
#include "vplan/codegen/vectors.h"

namespace vplan {
namespace {

using llvm::Value;

Value* Build(llvm::IRBuilderBase& builder, llvm::ArrayRef<Value*> scalars) {
  // LLVM's SLP vectorizer studies each chain of insertions, and takes a second for a few long ones.
  constexpr size_t kLongestChain = 16;
  if (const size_t half = scalars.size() / 2; scalars.size() % (2 * kLongestChain) == 0) {
    return Concat(builder, {Build(builder, scalars.take_front(half)),
                            Build(builder, scalars.drop_front(half))});
  }
  Value* vector = llvm::PoisonValue::get(
      llvm::FixedVectorType::get(scalars.front()->getType(), scalars.size()));
  for (const auto [lane, scalar] : llvm::enumerate(scalars)) {
    vector = builder.CreateInsertElement(vector, scalar, lane);
  }
  return vector;
}

Value* BuildFromLanes(Emitter& emitter, const VPValue* lanes, unsigned first, unsigned count) {
  Values scalars;
  for (unsigned lane = first; lane < first + count; ++lane) {
    scalars.push_back(emitter.Get(lanes, lane));
  }
  return Build(emitter.builder(), scalars);
}

Value* Extract(Emitter& emitter, const VPValue* from, Value* lane) {
  llvm::IRBuilderBase& builder = emitter.builder();
  if (from->type().IsVector()) return builder.CreateExtractElement(emitter.Get(from), lane);
  const unsigned count = from->type().lanes.getFixedValue();
  const auto* constant = dyn_cast<llvm::ConstantInt>(lane);
  if (constant && constant->getValue().ult(count))
    return emitter.Get(from, constant->getZExtValue());
  return builder.CreateExtractElement(BuildFromLanes(emitter, from, 0, count), lane);
}

// Through the middle of a buffer of three vectors.
Value* Slide(llvm::IRBuilderBase& builder, Value* vector, Value* distance) {
  const unsigned bytes = SizeInBits(vector) / 8;
  Value* middle = builder.CreatePtrAdd(StackBuffer(builder, 3 * bytes), builder.getInt64(bytes));
  builder.CreateAlignedStore(vector, middle, llvm::Align(1));
  Value* offset = builder.CreateMul(distance, builder.getInt64(bytes / LanesOf(vector)));
  return builder.CreateAlignedLoad(vector->getType(), builder.CreatePtrAdd(middle, offset),
                                   llvm::Align(1));
}

Value* Splice(llvm::IRBuilderBase& builder, Value* before, Value* after, int64_t offset) {
  if (offset == 0) return after;
  if (CountOf(after).isScalable()) return builder.CreateVectorSplice(before, after, -offset);
  const unsigned lanes = LanesOf(after);
  return builder.CreateShuffleVector(before, after,
                                     llvm::createSequentialMask(lanes - offset, lanes, 0));
}

}  // namespace

Value* EmitMove(Emitter& emitter, const VPRecipe& recipe) {
  llvm::IRBuilderBase& builder = emitter.builder();
  const llvm::ElementCount count = recipe.result()->type().lanes;
  const llvm::ElementCount operand_count = recipe.operand(0)->type().lanes;
  if (recipe.Is(Opcode::kExtract)) {
    return Extract(emitter, recipe.operand(0), emitter.Get(recipe.operand(1)));
  }
  if (recipe.Is(Opcode::kExtractLast)) {
    Value* end = builder.CreateElementCount(builder.getInt64Ty(), operand_count);
    return Extract(emitter, recipe.operand(0), builder.CreateSub(end, builder.getInt64(1)));
  }
  const Values in = emitter.Get(recipe.operands());
  switch (recipe.opcode()) {
    case Opcode::kBroadcast:
      return builder.CreateVectorSplat(count, in[0]);
    case Opcode::kBuild:
      return Build(builder, in);
    case Opcode::kInsert:
      return builder.CreateInsertElement(in[0], in[1], in[2]);
    case Opcode::kReverse:
      return builder.CreateVectorReverse(in[0]);
    case Opcode::kSplice:
      return Splice(builder, in[0], in[1], cast<VPSpliceRecipe>(recipe).carried());
    case Opcode::kSlide:
      return Slide(builder, in[0], in[1]);
    case Opcode::kShuffle:
      return in.size() == 1 ? builder.CreateShuffleVector(in[0], recipe.list())
                            : builder.CreateShuffleVector(in[0], in[1], recipe.list());
    case Opcode::kConcat:
      return Concat(builder, in);
    case Opcode::kSlice:
      return Slice(builder, in[0], recipe.Get(Attr::kPart) * count.getKnownMinValue(),
                   count.getKnownMinValue());
    case Opcode::kReinterpret:
      return builder.CreateBitCast(in[0], Emitter::TypeOf(recipe.result()));
    default:
      llvm_unreachable("not a move");
  }
}

Values EmitPack(Emitter& emitter, const VPRecipe& recipe) {
  const unsigned lanes = recipe.result()->type().lanes.getFixedValue();
  Values parts;
  for (unsigned part = 0; part < recipe.num_results(); ++part) {
    parts.push_back(BuildFromLanes(emitter, recipe.operand(0), part * lanes, lanes));
  }
  return parts;
}

}  // namespace vplan
