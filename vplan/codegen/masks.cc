// Making masks and asking about them. On fixed vectors LLVM's intrinsics for these take dozens of
// instructions, and the bits of an integer take a few.

#include "vplan/codegen/families.h"
#include "vplan/codegen/vectors.h"

namespace vplan {
namespace {

using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

// Without mask registers a mask is a vector, best made as wide as what it will mask.
unsigned CompareBits(const VPRecipe& recipe, const Isa& isa) {
  const unsigned lanes = recipe.result()->type().lanes.getFixedValue();
  unsigned bits = llvm::bit_floor((isa.Has("avx2") ? 256 : 128) / lanes);
  for (const VPRecipe* user : recipe.result()->users()) {
    if (const auto* access = dyn_cast<VPMemoryRecipe>(user)) bits = 8 * access->element_bytes();
  }
  return std::clamp(bits, llvm::isInt<8>(lanes) ? 8U : 32U, 32U);
}

Value* QueryScalable(llvm::IRBuilderBase& builder, Opcode opcode, Value* mask) {
  llvm::Type* index = builder.getInt64Ty();
  if (opcode == Opcode::kCountActive) {
    Value* ones = builder.CreateZExt(mask, mask->getType()->getWithNewBitWidth(32));
    return builder.CreateZExt(builder.CreateAddReduce(ones), index);
  }
  if (opcode == Opcode::kFirstActiveLane) {
    return builder.CreateCountTrailingZeroElems(index, mask, /*ZeroIsPoison=*/false);
  }
  Value* last =
      builder.CreateSub(builder.CreateElementCount(index, CountOf(mask)), builder.getInt64(1));
  return builder.CreateSub(
      last, builder.CreateCountTrailingZeroElems(index, builder.CreateVectorReverse(mask), false));
}

Value* QueryFixed(Emitter& emitter, Opcode opcode, Value* mask) {
  llvm::IRBuilderBase& builder = emitter.builder();
  const unsigned lanes = LanesOf(mask);
  const unsigned width = std::max(lanes, kIndexBits);
  Value* bits = builder.CreateZExt(MaskAsInteger(builder, mask), builder.getIntNTy(width));
  auto count = [&](Intrinsic::ID id, Value* of) {
    return builder.CreateZExtOrTrunc(builder.CreateBinaryIntrinsic(id, of, builder.getFalse()),
                                     builder.getInt64Ty());
  };
  if (opcode == Opcode::kCountActive) {
    return builder.CreateTrunc(builder.CreateUnaryIntrinsic(Intrinsic::ctpop, bits),
                               builder.getInt64Ty());
  }
  if (opcode == Opcode::kFirstActiveLane) {
    // The narrowest register that holds the lanes needs no stop bit if they fill it.
    bits = builder.CreateTrunc(bits, builder.getIntNTy(lanes <= 32 ? 32 : width));
    const bool is_full = lanes == bits->getType()->getIntegerBitWidth();
    return count(Intrinsic::cttz, is_full ? bits : builder.CreateOr(bits, uint64_t{1} << lanes));
  }
  return builder.CreateSub(builder.getInt64(width - 1), count(Intrinsic::ctlz, bits));
}

}  // namespace

Value* EmitActiveLaneMask(Emitter& emitter, const VPRecipe& recipe, Emission emission) {
  llvm::IRBuilderBase& builder = emitter.builder();
  llvm::Type* type = Emitter::TypeOf(recipe.result());
  Value* index = emitter.Get(recipe.operand(0));
  Value* limit = emitter.Get(recipe.operand(1));
  if (!type->isVectorTy()) return builder.CreateICmpULT(index, limit);
  if (type->isScalableTy() || emission == Emission::kWhileLess) {
    return builder.CreateIntrinsic(type, Intrinsic::get_active_lane_mask, {index, limit});
  }

  const llvm::ElementCount count = recipe.result()->type().lanes;
  const unsigned lanes = count.getFixedValue();
  Value* left = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, limit, index);
  Value* all = llvm::ConstantInt::get(left->getType(), lanes);
  if (emission == Emission::kMaskFromBits) {
    Value* ones = llvm::Constant::getAllOnesValue(left->getType());
    Value* bits = builder.CreateSelect(builder.CreateICmpULT(left, all),
                                       builder.CreateNot(builder.CreateShl(ones, left)), ones);
    return builder.CreateBitCast(builder.CreateTrunc(bits, builder.getIntNTy(lanes)), type);
  }
  llvm::Type* narrow = builder.getIntNTy(CompareBits(recipe, emitter.isa()));
  Value* active =
      builder.CreateTrunc(builder.CreateBinaryIntrinsic(Intrinsic::umin, left, all), narrow);
  Value* spread = builder.CreateVectorSplat(count, active);
  return builder.CreateICmpSGT(spread, Steps(builder, narrow, count));
}

Value* MaskBits(Emitter& emitter, const VPValue* mask, const VPRecipe& user) {
  llvm::IRBuilderBase& builder = emitter.builder();
  Value*& bits = emitter.KnownBits(mask, user.parent());
  if (!bits) {
    Value* lanes = emitter.Get(mask);
    bits = Opaque(builder, builder.CreateZExt(MaskAsInteger(builder, lanes), builder.getInt64Ty()));
  }
  return bits;
}

Value* EmitMaskQuery(Emitter& emitter, const VPRecipe& recipe) {
  llvm::IRBuilderBase& builder = emitter.builder();
  Value* mask = emitter.Get(recipe.operand(0));
  if (recipe.Is(Opcode::kAny)) {
    return mask->getType()->isVectorTy() ? builder.CreateOrReduce(mask) : mask;
  }
  return CountOf(mask).isScalable() ? QueryScalable(builder, recipe.opcode(), mask)
                                    : QueryFixed(emitter, recipe.opcode(), mask);
}

}  // namespace vplan
