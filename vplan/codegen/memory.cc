#include "vplan/codegen/families.h"
#include "vplan/codegen/vectors.h"
#include "vplan/codegen/workarounds.h"

namespace vplan {
namespace {

using llvm::Value;

// LLVM expands these two for any fixed vector, but for few scalable ones.
bool HasCompression(const Isa& isa, const VPMemoryRecipe& recipe) {
  const VPType& type = recipe.data()->type();
  if (type.lanes.isFixed()) return true;
  if (isa.IsRiscV()) return recipe.MayWrite() || recipe.element_bytes() > 1;
  return recipe.MayWrite() && recipe.element_bytes() >= 4 && type.lanes.getKnownMinValue() <= 4;
}

// Lane l is the address of the element that it gets if the mask selects it.
Value* CompressedAddresses(Emitter& emitter, const VPMemoryRecipe& recipe, Value* mask) {
  llvm::IRBuilderBase& builder = emitter.builder();
  llvm::Type* type = mask->getType()->getWithNewBitWidth(32);
  Value* steps = Steps(builder, builder.getInt64Ty(), CountOf(mask));
  Value* ranks = FoldLanes(
      emitter, CountOf(mask), llvm::Constant::getNullValue(type), [&](Value* lane, Value* so_far) {
        Value* later = builder.CreateICmpUGT(steps, builder.CreateVectorSplat(CountOf(mask), lane));
        Value* counts =
            builder.CreateVectorSplat(CountOf(mask), builder.CreateExtractElement(mask, lane));
        return builder.CreateAdd(so_far,
                                 builder.CreateZExt(builder.CreateAnd(later, counts), type));
      });
  return builder.CreateGEP(recipe.data()->scalar_type(), emitter.Get(recipe.address()), ranks);
}

Value* EmitBareAccess(Emitter& emitter, const VPMemoryRecipe& recipe, unsigned lane) {
  llvm::IRBuilderBase& builder = emitter.builder();
  llvm::Type* type = Emitter::TypeOf(recipe.data());
  Value* address = emitter.Get(recipe.address(), lane);
  Value* stored = recipe.MayWrite() ? emitter.Get(recipe.data(), lane) : nullptr;
  Value* mask = type->isVectorTy() ? emitter.MaskOf(recipe) : nullptr;
  const llvm::Align align = AlignOf(recipe);
  if (mask && (recipe.Is(Opcode::kCompressStore) || recipe.Is(Opcode::kExpandLoad))) {
    if (HasCompression(emitter.isa(), recipe)) {
      return stored ? builder.CreateMaskedCompressStore(stored, address, align, mask)
                    : builder.CreateMaskedExpandLoad(type, address, align, mask);
    }
    address = CompressedAddresses(emitter, recipe, mask);
  }
  if (address->getType()->isVectorTy()) {
    return stored ? builder.CreateMaskedScatter(stored, address, align, mask)
                  : builder.CreateMaskedGather(type, address, align, mask);
  }
  return stored ? Store(builder, stored, address, align, mask)
                : Load(builder, type, address, align, mask);
}

}  // namespace

llvm::Align AlignOf(const VPMemoryRecipe& recipe) {
  const llvm::Align align = llvm::MaybeAlign(recipe.Get(Attr::kAlign)).valueOrOne();
  // A wide access may start at a lane that the source would not have accessed.
  return recipe.form() == Form::kVector ? llvm::commonAlignment(align, recipe.element_bytes())
                                        : align;
}

Value* Load(llvm::IRBuilderBase& builder, llvm::Type* type, Value* address, llvm::Align align,
            Value* mask) {
  if (mask) return builder.CreateMaskedLoad(type, address, align, mask);
  return builder.CreateAlignedLoad(type, address, align);
}

Value* Store(llvm::IRBuilderBase& builder, Value* value, Value* address, llvm::Align align,
             Value* mask) {
  if (mask) return builder.CreateMaskedStore(value, address, align, mask);
  return builder.CreateAlignedStore(value, address, align);
}

Value* EmitAccess(Emitter& emitter, const VPMemoryRecipe& recipe, unsigned lane) {
  Value* access = emitter.Annotate(EmitBareAccess(emitter, recipe, lane), recipe);
  return MustHideFromSelects(emitter, recipe) ? emitter.builder().CreateFreeze(access) : access;
}

}  // namespace vplan
