#include "vplan/frontend/calls.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/VFABIDemangler.h"

namespace vplan {
namespace {

// Vector libraries offer these too, but an instruction beats a call.
bool IsInstruction(llvm::Intrinsic::ID id) {
  return llvm::is_contained<std::initializer_list<llvm::Intrinsic::ID>>(
      {llvm::Intrinsic::sqrt, llvm::Intrinsic::fabs, llvm::Intrinsic::floor, llvm::Intrinsic::ceil,
       llvm::Intrinsic::copysign, llvm::Intrinsic::fma, llvm::Intrinsic::minnum,
       llvm::Intrinsic::maxnum},
      id);
}

bool TakesOnlyVectors(const llvm::VFInfo& variant) {
  return llvm::all_of(variant.Shape.Parameters, [](const llvm::VFParameter& parameter) {
    return parameter.ParamKind == llvm::VFParamKind::Vector ||
           parameter.ParamKind == llvm::VFParamKind::GlobalPredicate;
  });
}

bool HasFeature(const llvm::Function& function, llvm::StringRef feature) {
  return llvm::is_contained(
      llvm::split(function.getFnAttribute("target-features").getValueAsString(), ','), feature);
}

// The width of the registers in which the variant takes its arguments, or 0 if `caller` has none.
unsigned RegisterBits(llvm::VFISAKind isa, const llvm::Function& caller) {
  switch (isa) {
    case llvm::VFISAKind::SSE:
    case llvm::VFISAKind::AdvancedSIMD:
      return 128;
    case llvm::VFISAKind::SVE:
      return HasFeature(caller, "+sve") ? 128 : 0;
    case llvm::VFISAKind::AVX2:
      return HasFeature(caller, "+avx2") ? 256 : 0;
    case llvm::VFISAKind::AVX512:
      return HasFeature(caller, "+avx512f") ? 512 : 0;
    default:
      return 0;
  }
}

// Whether a plain call with LLVM's vector types meets the vector function ABI, which passes larger
// vectors, and masks other than SVE's, in ways of its own.
bool FitsRegisters(const llvm::VFInfo& variant, const llvm::CallInst& call) {
  if (variant.isMasked() && variant.ISA != llvm::VFISAKind::SVE) return false;
  const unsigned limit = RegisterBits(variant.ISA, *call.getFunction());
  return llvm::all_of(call.getFunctionType()->subtypes(), [&](const llvm::Type* type) {
    const unsigned bits = BitsOf(type) * variant.Shape.VF.getKnownMinValue();
    return BitsOf(type) >= 8 && bits >= 64 && bits <= limit;
  });
}

// x86's libraries list their AVX2 and AVX-512 functions whatever the caller is compiled for.
bool CanCall(const llvm::VFInfo& variant, const llvm::CallInst& call) {
  const llvm::Function& caller = *call.getFunction();
  if (!caller.getParent()->getTargetTriple().isX86()) return true;
  return llvm::all_of(call.getFunctionType()->subtypes(), [&](const llvm::Type* type) {
    const unsigned bits = BitsOf(type) * variant.Shape.VF.getKnownMinValue();
    return bits <= 128 || HasFeature(caller, bits <= 256 ? "+avx2" : "+avx512f");
  });
}

VPValue* Overflows(const llvm::WithOverflowInst& call, VPValue* a, VPValue* b, VPBuilder& builder) {
  const bool is_signed = call.isSigned();
  if (call.getBinaryOp() == llvm::Instruction::Mul) {
    llvm::Type* wide = builder.plan().IntType(2 * a->bits());
    VPValue* wide_a = builder.Resize(a, wide, is_signed);
    VPValue* exact = builder.Mul(wide_a, builder.Resize(b, wide, is_signed));
    VPValue* kept = builder.Resize(exact, a->scalar_type(), is_signed);
    return builder.Compare(Predicate::kNe, exact, builder.Resize(kept, wide, is_signed));
  }
  const bool adds = call.getBinaryOp() == llvm::Instruction::Add;
  VPValue* result = adds ? builder.Add(a, b) : builder.Sub(a, b);
  if (!is_signed) return builder.Compare(adds ? Predicate::kUlt : Predicate::kUgt, result, a);
  // The result moved away from `a` in the wrong direction.
  VPValue* fell = builder.Compare(Predicate::kSlt, result, a);
  VPValue* must_fall =
      builder.Compare(adds ? Predicate::kSlt : Predicate::kSgt, b, builder.Int(b, 0));
  return builder.Binary(Opcode::kXor, fell, must_fall);
}

}  // namespace

bool CallImporter::AddVariants(const llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (auto known = has_variants_.find(callee); known != has_variants_.end()) return known->second;

  VPlan& plan = values_.plan();
  const size_t before = plan.info().variants.size();
  auto add = [&](const llvm::VFInfo& variant) {
    // The backend declares a variant that the module lacks.
    const llvm::Value* vector = call.getModule()->getFunction(variant.VectorName);
    const VPExternalDef* live_in = plan.GetLiveIn(
        {.type = callee->getType(), .name = "@" + variant.VectorName, .handle = vector});
    plan.info().variants.push_back({.scalar = &values_.LiveInFor(callee)->description(),
                                    .vector = &live_in->description(),
                                    .lanes = variant.Shape.VF,
                                    .masked = variant.isMasked()});
  };
  for (const llvm::VFInfo& variant : llvm::VFDatabase::getMappings(call)) {
    if (TakesOnlyVectors(variant) && CanCall(variant, call)) add(variant);
  }
  if (declare_simd_) {
    for (const llvm::Attribute& attribute : callee->getAttributes().getFnAttrs()) {
      if (!attribute.isStringAttribute()) continue;
      const std::optional<llvm::VFInfo> variant =
          llvm::VFABI::tryDemangleForVFABI(attribute.getKindAsString(), call.getFunctionType());
      if (variant && TakesOnlyVectors(*variant) && FitsRegisters(*variant, call)) add(*variant);
    }
  }
  return has_variants_[callee] = plan.info().variants.size() > before;
}

VPValue* CallImporter::Import(const llvm::CallInst& call, VPBuilder& builder) {
  const llvm::Intrinsic::ID id = llvm::getVectorIntrinsicIDForCall(&call, &library_);
  const bool has_intrinsic = id != llvm::Intrinsic::not_intrinsic;
  const bool has_variants = !IsInstruction(id) && AddVariants(call);
  const bool stays_call = has_variants || !has_intrinsic;

  llvm::SmallVector<VPValue*> operands;
  if (stays_call) operands.push_back(values_.LiveInFor(call.getCalledFunction()));
  for (const llvm::Value* argument : call.args()) operands.push_back(values_.Get(argument));
  VPRecipe* recipe = builder.Create(stays_call ? Opcode::kCall : Opcode::kIntrinsic, operands,
                                    VPType::Scalar(call.getType()));
  if (!stays_call) recipe->Set(Attr::kIntrinsic, id);

  const bool safe =
      has_intrinsic ||
      (call.getCalledFunction()->isSpeculatable() &&
       !call.getCalledFunction()->getAttributes().hasAttrSomewhere(llvm::Attribute::NoUndef));
  recipe->set_flags(FlagsOf(call) | (stays_call && safe ? kSafe : Flags{0}));
  recipe->set_metadata({.fpmath = call.getMetadata(llvm::LLVMContext::MD_fpmath)});
  return recipe->result();
}

VPValue* CallImporter::ImportChecked(const llvm::ExtractValueInst& part, VPBuilder& builder) {
  const auto& call = *cast<llvm::WithOverflowInst>(part.getAggregateOperand());
  VPValue* a = values_.Get(call.getLHS());
  VPValue* b = values_.Get(call.getRHS());
  if (part.getIndices().front() == 1) return Overflows(call, a, b, builder);
  if (call.getBinaryOp() == llvm::Instruction::Mul) return builder.Mul(a, b);
  return call.getBinaryOp() == llvm::Instruction::Add ? builder.Add(a, b) : builder.Sub(a, b);
}

}  // namespace vplan
