#include "driver/dispatch/vector_abi.h"

#include "llvm/IR/Module.h"

namespace vplan {
namespace {

using Kind = llvm::VFParamKind;
using llvm::Type;
using llvm::VFISAKind;

// A reference whose value is linear comes as an address for each lane.
bool IsVector(const llvm::VFParameter& parameter) {
  return parameter.ParamKind == Kind::Vector || parameter.ParamKind == Kind::OMP_LinearVal ||
         parameter.ParamKind == Kind::OMP_LinearValPos;
}

bool FitsLane(const Type* type) {
  return type->isPointerTy() || type->isFloatTy() || type->isDoubleTy() || type->isHalfTy() ||
         (type->isIntegerTy() &&
          llvm::is_contained({1U, 8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
}

Type* InMemory(Type* type) {
  return type->isIntegerTy(1) ? Type::getInt8Ty(type->getContext()) : type;
}

unsigned WidthOf(Type* type) {
  return type->isPointerTy() ? 64 : InMemory(type)->getPrimitiveSizeInBits().getFixedValue();
}

// The type by which x86 counts the lanes, and in which it passes the mask.
Type* CharacteristicType(const llvm::VFInfo& variant, const llvm::Function& scalar) {
  if (!scalar.getReturnType()->isVoidTy()) return scalar.getReturnType();
  for (const llvm::VFParameter& parameter : variant.Shape.Parameters) {
    if (parameter.ParamKind == Kind::Vector) return scalar.getArg(parameter.ParamPos)->getType();
  }
  return Type::getInt32Ty(scalar.getContext());
}

class Abi {
 public:
  Abi(const llvm::VFInfo& variant, const llvm::Function& scalar)
      : variant_(variant), scalar_(scalar), lanes_(variant.Shape.VF.getKnownMinValue()) {}

  std::variant<VectorSignature, Refusal> Signature() const {
    if (std::optional<Refusal> refusal = Screen()) return *refusal;
    VectorSignature signature;
    for (const llvm::VFParameter& parameter : variant_.Shape.Parameters) {
      std::optional<PassedLanes>& lanes = signature.parameters.emplace_back();
      if (parameter.ParamKind == Kind::GlobalPredicate) lanes = Mask();
      if (IsVector(parameter)) lanes = Pass(TypeOf(parameter));
    }
    if (!scalar_.getReturnType()->isVoidTy()) signature.result = Pass(scalar_.getReturnType());
    signature.features = Is(VFISAKind::AVX)      ? "avx"
                         : Is(VFISAKind::AVX2)   ? "avx,avx2"
                         : Is(VFISAKind::AVX512) ? "avx,avx2,avx512f"
                         : Is(VFISAKind::SVE)    ? "sve"
                         : Is(VFISAKind::SSE)    ? "sse2"
                                                 : "neon";
    signature.register_bits = RegisterBits(Type::getFloatTy(scalar_.getContext()));
    if (Is(VFISAKind::AdvancedSIMD)) signature.convention = llvm::CallingConv::AArch64_VectorCall;
    return signature;
  }

 private:
  bool Is(VFISAKind isa) const { return variant_.ISA == isa; }
  bool IsArm() const { return Is(VFISAKind::AdvancedSIMD) || Is(VFISAKind::SVE); }
  Type* TypeOf(const llvm::VFParameter& parameter) const {
    return scalar_.getArg(parameter.ParamPos)->getType();
  }
  auto Parameters() const {
    return llvm::ArrayRef(variant_.Shape.Parameters).take_front(scalar_.arg_size());
  }

  // The widths of the result and the parameters, the narrowest first.
  llvm::SmallVector<unsigned> Widths() const {
    llvm::SmallVector<unsigned> widths;
    for (Type* type : scalar_.getFunctionType()->subtypes()) {
      if (!type->isVoidTy()) widths.push_back(WidthOf(type));
    }
    llvm::sort(widths);
    return widths;
  }

  std::optional<Refusal> Screen() const {
    const llvm::Triple& triple = scalar_.getParent()->getTargetTriple();
    const bool is_x86 =
        Is(VFISAKind::SSE) || Is(VFISAKind::AVX) || Is(VFISAKind::AVX2) || Is(VFISAKind::AVX512);
    if (!(is_x86 ? triple.isX86_64() : IsArm() && triple.isAArch64()) || triple.isOSWindows() ||
        scalar_.getDataLayout().getPointerSizeInBits() != 64 ||
        Is(VFISAKind::SVE) != variant_.Shape.VF.isScalable() || !llvm::isPowerOf2_32(lanes_))
      return Refusal{"VPlan does not know its calling convention"};
    auto is_plain = [](const llvm::Argument& argument) {
      return FitsLane(argument.getType()) && !argument.hasPointeeInMemoryValueAttr();
    };
    if (scalar_.isVarArg() || !llvm::all_of(scalar_.args(), is_plain) ||
        !(scalar_.getReturnType()->isVoidTy() || FitsLane(scalar_.getReturnType())))
      return Refusal{"no lane of a vector holds one of its types"};
    if (!llvm::all_of(Parameters(), [&](const auto& parameter) { return SuitsClause(parameter); }))
      return Refusal{"VPlan does not know its calling convention"};
    if (llvm::any_of(Parameters(), [&](const auto& parameter) { return NeedsPointee(parameter); }))
      return Refusal{
          "it depends on the size of what a pointer points to, which the IR does not say"};
    if (Is(VFISAKind::AdvancedSIMD) && (Widths().empty() || Widths().back() * lanes_ > 4 * 128))
      return Refusal{"VPlan does not know its calling convention"};
    if (Is(VFISAKind::SVE) && !Widths().empty() && Widths().back() * lanes_ != 128)
      return Refusal{"VPlan does not know its calling convention"};
    return std::nullopt;
  }

  // LLVM may have changed the parameters of a local function, and a step may be a reference.
  bool SuitsClause(const llvm::VFParameter& parameter) const {
    if (IsVector(parameter) || parameter.ParamKind == Kind::OMP_Uniform) return true;
    if (TypeOf(parameter)->isPointerTy()) return true;
    if (!TypeOf(parameter)->isIntegerTy()) return false;
    const auto step = static_cast<unsigned>(parameter.LinearStepOrPos);
    return parameter.ParamKind == Kind::OMP_Linear ||
           (parameter.ParamKind == Kind::OMP_LinearPos && step < scalar_.arg_size() &&
            scalar_.getArg(step)->getType()->isIntegerTy() &&
            Parameters()[step].ParamKind == Kind::OMP_Uniform);
  }

  bool NeedsPointee(const llvm::VFParameter& parameter) const {
    if (!TypeOf(parameter)->isPointerTy() || IsVector(parameter)) return false;
    // Arm sizes a mask by the narrowest type, which may be that one.
    if (Is(VFISAKind::AdvancedSIMD) && variant_.isMasked() && Widths().front() > 8) return true;
    if (parameter.ParamKind == Kind::OMP_LinearUVal)
      return !llvm::is_contained({1U, 2U, 4U, 8U},
                                 scalar_.getParamDereferenceableBytes(parameter.ParamPos));
    // A step in another argument counts elements, and one in the name counts bytes.
    return !llvm::is_contained({Kind::OMP_Uniform, Kind::OMP_Linear, Kind::OMP_LinearRef},
                               parameter.ParamKind);
  }

  unsigned RegisterBits(const Type* element) const {
    if (Is(VFISAKind::AVX512)) return 512;
    return Is(VFISAKind::AVX2) || (Is(VFISAKind::AVX) && element->isFloatingPointTy()) ? 256 : 128;
  }

  PassedLanes Pass(Type* type) const {
    Type* element = InMemory(type);
    if (Is(VFISAKind::SVE)) return {element, llvm::VectorType::get(element, variant_.Shape.VF)};
    const unsigned width = WidthOf(type);
    const unsigned bits = std::min(lanes_ * width, RegisterBits(type));
    const unsigned pieces = lanes_ * width / bits;
    if (IsArm()) {
      Type* vector = llvm::FixedVectorType::get(element, std::max(bits, 64U) / width);
      return {element, pieces == 1 ? vector : llvm::ArrayType::get(vector, pieces)};
    }
    llvm::LLVMContext& context = type->getContext();
    if (bits < 64) return {element, Type::getIntNTy(context, bits)};
    if (bits == 64) return {element, Type::getDoubleTy(context)};
    return {element, llvm::FixedVectorType::get(element, bits / width), pieces};
  }

  PassedLanes Mask() const {
    llvm::LLVMContext& context = scalar_.getContext();
    Type* byte = Type::getInt8Ty(context);
    if (Is(VFISAKind::SVE))
      return {byte, llvm::VectorType::get(Type::getInt1Ty(context), variant_.Shape.VF), 1, lanes_};
    if (IsArm()) return Pass(Type::getIntNTy(context, Widths().front()));
    Type* type = CharacteristicType(variant_, scalar_);
    PassedLanes mask = Pass(type);
    mask.element = Type::getIntNTy(context, WidthOf(type));
    if (!Is(VFISAKind::AVX512)) return mask;
    return {byte, Type::getIntNTy(context, WidthOf(type) == 8 ? 64 : 32), mask.pieces,
            lanes_ / mask.pieces};
  }

  const llvm::VFInfo& variant_;
  const llvm::Function& scalar_;
  const unsigned lanes_;
};

}  // namespace

std::vector<llvm::VFInfo> PromisedVariants(const llvm::Function& scalar) {
  std::vector<llvm::VFInfo> variants;
  auto add = [&](llvm::StringRef name) {
    const std::optional<llvm::VFInfo> variant =
        llvm::VFABI::tryDemangleForVFABI(name, scalar.getFunctionType());
    if (variant) variants.push_back(*variant);
    return variant.has_value();
  };
  for (const llvm::Attribute& attribute : scalar.getAttributes().getFnAttrs()) {
    const llvm::StringRef name = attribute.isStringAttribute() ? attribute.getKindAsString() : "";
    if (!name.starts_with("_ZGV") || !add(name)) continue;
    // AVX has no integer vectors of 256 bits, so GCC gives its variant the lanes of SSE's.
    if (variants.back().ISA != VFISAKind::SSE ||
        CharacteristicType(variants.back(), scalar)->isFloatingPointTy())
      continue;
    const std::string for_avx = ("_ZGVc" + name.drop_front(5)).str();
    if (!scalar.hasFnAttribute(for_avx)) add(for_avx);
  }
  return variants;
}

std::variant<VectorSignature, Refusal> SignatureOf(const llvm::VFInfo& variant,
                                                   const llvm::Function& scalar) {
  return Abi(variant, scalar).Signature();
}

}  // namespace vplan
