#include "vplan/codegen/families.h"

namespace vplan {
namespace {

using llvm::Value;

Value* EmitBareAccess(Emitter& emitter, const VPMemoryRecipe& recipe, unsigned lane) {
  llvm::IRBuilderBase& builder = emitter.builder();
  llvm::Type* type = Emitter::TypeOf(recipe.data());
  Value* address = emitter.Get(recipe.address(), lane);
  Value* stored = recipe.MayWrite() ? emitter.Get(recipe.data(), lane) : nullptr;
  Value* mask = type->isVectorTy() ? emitter.MaskOf(recipe) : nullptr;
  const llvm::Align align = AlignOf(recipe);
  if (recipe.Is(Opcode::kGather)) return builder.CreateMaskedGather(type, address, align, mask);
  if (recipe.Is(Opcode::kScatter)) return builder.CreateMaskedScatter(stored, address, align, mask);
  if (mask && recipe.Is(Opcode::kCompressStore)) {
    return builder.CreateMaskedCompressStore(stored, address, align, mask);
  }
  if (mask && recipe.Is(Opcode::kExpandLoad)) {
    return builder.CreateMaskedExpandLoad(type, address, align, mask);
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
  return emitter.Annotate(EmitBareAccess(emitter, recipe, lane), recipe);
}

}  // namespace vplan
