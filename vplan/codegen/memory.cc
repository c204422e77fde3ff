#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/PatternMatch.h"
#include "vplan/codegen/families.h"
#include "vplan/codegen/vectors.h"
#include "vplan/codegen/workarounds.h"

namespace vplan {
namespace {

using llvm::Value;
namespace pm = llvm::PatternMatch;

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

// LLVM's SLP vectorizer would put the tests of a mask's bits back into a vector, and then take each
// lane out of that. So each test gets its own opaque copy of the bits. A copy of the copy before it
// takes no register.
Value* TestApart(llvm::IRBuilderBase& builder, Value* test) {
  Value* bits = nullptr;
  const llvm::APInt* bit = nullptr;
  if (!pm::match(
          test, pm::m_SpecificICmp(llvm::CmpInst::ICMP_NE,
                                   pm::m_And(pm::m_Value(bits), pm::m_APInt(bit)), pm::m_Zero())) ||
      isa<llvm::Constant>(bits) || bit->getBitWidth() > kIndexBits)
    return test;
  auto is_copy = [&](const llvm::User* user) {
    const auto* call = dyn_cast<llvm::CallInst>(user);
    const bool hides = call && call->isInlineAsm() &&
                       cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString().empty();
    return (hides || isa<llvm::ZExtInst>(user)) && user->getType()->isIntegerTy(kIndexBits) &&
           cast<llvm::Instruction>(user)->getParent() == builder.GetInsertBlock();
  };
  for (auto copy = llvm::find_if(bits->users(), is_copy); copy != bits->user_end();
       copy = llvm::find_if(bits->users(), is_copy))
    bits = *copy;
  bits = Opaque(builder, builder.CreateZExt(bits, builder.getInt64Ty()));
  return builder.CreateIsNotNull(builder.CreateAnd(bits, bit->zext(kIndexBits)));
}

Value* Divert(Emitter& emitter, const VPMemoryRecipe& recipe, Value* address, Value* runs) {
  llvm::IRBuilderBase& builder = emitter.builder();
  auto* choice = llvm::SelectInst::Create(TestApart(builder, runs), address,
                                          emitter.SpareWord(recipe.MayWrite()));
  // Else LLVM may make a branch of it after all.
  choice->setMetadata(llvm::LLVMContext::MD_unpredictable,
                      llvm::MDNode::get(runs->getContext(), {}));
  return builder.Insert(choice);
}

Value* EmitBareAccess(Emitter& emitter, const VPMemoryRecipe& recipe, unsigned lane, Value* runs) {
  llvm::IRBuilderBase& builder = emitter.builder();
  llvm::Type* type = Emitter::TypeOf(recipe.data());
  Value* address = emitter.Get(recipe.address(), lane);
  Value* stored = recipe.MayWrite() ? emitter.Get(recipe.data(), lane) : nullptr;
  Value* mask = type->isVectorTy() ? emitter.MaskOf(recipe) : nullptr;
  llvm::Align align = AlignOf(recipe);
  if (runs) {
    address = Divert(emitter, recipe, address, runs);
    align = llvm::commonAlignment(align, recipe.element_bytes());
  }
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

Value* EmitAccess(Emitter& emitter, const VPMemoryRecipe& recipe, unsigned lane, Value* runs) {
  Value* access = emitter.Annotate(EmitBareAccess(emitter, recipe, lane, runs), recipe);
  return MustHideFromSelects(emitter, recipe) ? emitter.builder().CreateFreeze(access) : access;
}

}  // namespace vplan
