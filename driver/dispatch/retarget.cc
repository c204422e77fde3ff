#include "driver/dispatch/retarget.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/VFABIDemangler.h"
#include "vplan/target/isa.h"

namespace vplan {
namespace {

using llvm::Attribute;
using llvm::Instruction;

constexpr char kUnfusedAttribute[] = "vplan-unfused";

bool CanFuse(const llvm::Function& function) {
  return !function.getParent()->getTargetTriple().isX86() || HasFeatures(function, "fma") ||
         HasFeatures(function, "fma4");
}

bool DependsOnFrame(const llvm::CallBase& call) {
  namespace id = llvm::Intrinsic;
  constexpr id::ID kOfTheFrame[] = {
      id::returnaddress, id::addressofreturnaddress, id::frameaddress,   id::sponentry,
      id::stacksave,     id::stackrestore,           id::vastart,        id::localescape,
      id::eh_dwarf_cfa,  id::eh_unwind_init,         id::eh_return_i64,  id::eh_sjlj_setjmp,
      id::read_register, id::read_volatile_register, id::write_register, id::codeview_annotation};
  return llvm::is_contained(kOfTheFrame, call.getIntrinsicID()) || call.isMustTailCall() ||
         call.hasFnAttr(Attribute::ReturnsTwice);
}

std::optional<Refusal> WhyImmovable(const llvm::CallBase& call) {
  if (call.isInlineAsm()) return Refusal{"it holds inline assembly"};
  if (DependsOnFrame(call) || call.cannotDuplicate() || call.isConvergent())
    return Refusal{"it holds a call that must stay in its own function"};
  if (isa<llvm::IntrinsicInst>(call)) return std::nullopt;
  auto is_alike = [](const llvm::Value* value) { return IsPassedAlike(value->getType()); };
  if (!is_alike(&call) || !llvm::all_of(call.args(), is_alike))
    return Refusal{"it passes a vector that other processors keep in other registers"};
  return std::nullopt;
}

// Processors with no arithmetic of 16 bits round at other points.
bool ComputesInHalves(const Instruction& instruction) {
  return isa<llvm::BinaryOperator, llvm::IntrinsicInst>(instruction) &&
         instruction.getType()->getScalarType()->is16bitFPTy();
}

bool LeavesResultOpen(const Instruction& instruction) {
  if (!isa<llvm::FPMathOperator>(instruction) || isa<llvm::FCmpInst>(instruction)) return false;
  const llvm::FastMathFlags flags = instruction.getFastMathFlags();
  // Where there are no infinities, the backend may multiply a sum out in order to fuse it.
  return flags.allowReassoc() || flags.allowReciprocal() || flags.approxFunc() ||
         flags.noSignedZeros() ||
         (flags.allowContract() && (flags.noInfs() || CanFuse(*instruction.getFunction())));
}

void SplitMultiplyAdd(llvm::IntrinsicInst& fused) {
  llvm::IRBuilder<> builder(&fused);
  builder.setFastMathFlags(fused.getFastMathFlags());
  llvm::Value* product = builder.CreateFMul(fused.getArgOperand(0), fused.getArgOperand(1));
  fused.replaceAllUsesWith(builder.CreateFAdd(product, fused.getArgOperand(2)));
  fused.eraseFromParent();
}

void ForbidFusing(llvm::Function& function) {
  function.addFnAttr(kUnfusedAttribute);
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (isa<llvm::FPMathOperator>(instruction)) instruction.setHasAllowContract(false);
    auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (intrinsic && intrinsic->getIntrinsicID() == llvm::Intrinsic::fmuladd)
      SplitMultiplyAdd(*intrinsic);
  }
}

}  // namespace

bool HasFeatures(const llvm::Function& function, llvm::StringRef features) {
  PlanInfo info;
  info.triple = function.getParent()->getTargetTriple().str();
  info.cpu = function.getFnAttribute("target-cpu").getValueAsString();
  info.features = function.getFnAttribute("target-features").getValueAsString();
  const Isa isa(info);
  return llvm::all_of(llvm::split(features, ','),
                      [&](llvm::StringRef feature) { return isa.Targets(feature); });
}

bool IsPassedAlike(const llvm::Type* type) {
  if (const auto* vector = dyn_cast<llvm::FixedVectorType>(type)) {
    const unsigned bits = vector->getScalarSizeInBits();
    return bits >= 8 && bits * vector->getNumElements() <= 128;
  }
  if (type->isAggregateType()) return llvm::all_of(type->subtypes(), IsPassedAlike);
  return type->isVoidTy() || type->isIntOrPtrTy() || type->isFloatingPointTy();
}

std::optional<Refusal> WhyImmovable(const llvm::BasicBlock& block) {
  if (block.hasAddressTaken() || isa<llvm::IndirectBrInst>(block.getTerminator()))
    return Refusal{"it holds a computed jump"};
  for (const Instruction& instruction : block) {
    if (const auto* call = dyn_cast<llvm::CallBase>(&instruction)) {
      if (std::optional<Refusal> refusal = WhyImmovable(*call)) return refusal;
    }
  }
  return std::nullopt;
}

std::optional<Refusal> WhyInexact(const llvm::BasicBlock& block) {
  for (const Instruction& instruction : block) {
    if (LeavesResultOpen(instruction))
      return Refusal{"fast-math would let its results differ between processors"};
    if (ComputesInHalves(instruction))
      return Refusal{"processors round its 16-bit floating point in different ways"};
    const auto* call = dyn_cast<llvm::CallInst>(&instruction);
    if (call && call->hasFnAttr(llvm::VFABI::MappingsAttrName))
      return Refusal{"the vector library's results differ between processors"};
  }
  return std::nullopt;
}

void Retarget(llvm::Function& function, llvm::StringRef features, bool may_fuse) {
  const bool could_fuse = CanFuse(function);
  std::string all = function.getFnAttribute("target-features").getValueAsString().str();
  for (const llvm::StringRef feature : llvm::split(features, ','))
    all += (all.empty() ? "+" : ",+") + feature.str();
  function.addFnAttr("target-features", all);
  if (HasFeatures(function, "sve") && !function.hasFnAttribute(Attribute::VScaleRange))
    function.addFnAttr(Attribute::getWithVScaleRangeArgs(function.getContext(), 1, 16));
  if (may_fuse) return;

  // Link-time optimization would bring in code that nobody has looked at.
  for (Instruction& instruction : llvm::instructions(function)) {
    auto* call = dyn_cast<llvm::CallBase>(&instruction);
    if (!call || isa<llvm::IntrinsicInst>(call)) continue;
    call->removeFnAttr(Attribute::AlwaysInline);
    call->setIsNoInline();
  }
  if (!could_fuse && CanFuse(function)) ForbidFusing(function);
}

llvm::PreservedAnalyses FenceProducts::run(llvm::Function& function,
                                           llvm::FunctionAnalysisManager&) {
  if (!function.hasFnAttribute(kUnfusedAttribute)) return llvm::PreservedAnalyses::all();
  auto hides = [](const llvm::User* user) {
    const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(user);
    return isa<llvm::StoreInst>(user) ||
           (intrinsic && intrinsic->getIntrinsicID() == llvm::Intrinsic::arithmetic_fence);
  };
  for (Instruction& product : llvm::make_early_inc_range(llvm::instructions(function))) {
    const llvm::Type* element = product.getType()->getScalarType();
    if (product.getOpcode() != Instruction::FMul || llvm::all_of(product.users(), hides) ||
        !(element->isFloatTy() || element->isDoubleTy()))
      continue;
    llvm::IRBuilder<> builder(product.getNextNode());
    builder.SetCurrentDebugLocation(product.getDebugLoc());
    llvm::Value* fence = builder.CreateArithmeticFence(&product, product.getType());
    product.replaceUsesWithIf(fence, [&](llvm::Use& use) { return !hides(use.getUser()); });
  }
  return llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>();
}

llvm::DILocation* AddDebugEntry(llvm::Function& function, const llvm::Function& source,
                                unsigned line) {
  using llvm::DISubprogram;
  const DISubprogram* original = source.getSubprogram();
  if (!original) return nullptr;
  llvm::DIBuilder builder(*function.getParent(), /*AllowUnresolved=*/false, original->getUnit());
  DISubprogram* entry = builder.createFunction(
      original->getFile(), function.getName(), "", original->getFile(), line,
      builder.createSubroutineType(builder.getOrCreateTypeArray({})), line,
      llvm::DINode::FlagArtificial,
      DISubprogram::toSPFlags(function.hasLocalLinkage(), /*IsDefinition=*/true,
                              /*IsOptimized=*/true));
  builder.finalizeSubprogram(entry);
  function.setSubprogram(entry);
  return llvm::DILocation::getDistinct(function.getContext(), line, 0, entry);
}

void InheritAttributes(llvm::Function& function, const llvm::Function& source) {
  constexpr Attribute::AttrKind kOfTheSource[] = {
      Attribute::AllocKind, Attribute::AllocSize, Attribute::AlwaysInline, Attribute::InlineHint,
      Attribute::Memory,    Attribute::NoReturn,  Attribute::Speculatable};
  for (const Attribute& attribute : source.getAttributes().getFnAttrs()) {
    const bool is_own = attribute.isStringAttribute()
                            ? attribute.getKindAsString().starts_with("_ZGV") ||
                                  attribute.getKindAsString() == "alloc-family"
                            : llvm::is_contained(kOfTheSource, attribute.getKindAsEnum());
    if (!is_own) function.addFnAttr(attribute);
  }
  if (source.hasSection()) function.setSection(source.getSection());
}

}  // namespace vplan
