#include "vplan/target/llvm_target.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "vplan/target/forms.h"
#include "vplan/target/pricer.h"
#include "vplan/target/probe.h"
#include "vplan/target/tuning.h"
#include "vplan/target/x86/x86.h"

namespace vplan {
namespace {

using TTI = llvm::TargetTransformInfo;

Machine DescribeMachine(const TTI& tti, const Isa& isa, const CpuFamily& family) {
  Machine machine;
  machine.vector_registers = tti.getNumberOfRegisters(tti.getRegisterClassForType(true));
  machine.scalar_registers = tti.getNumberOfRegisters(tti.getRegisterClassForType(false));
  // For a machine without vectors, LLVM may give the width of its scalar registers.
  const unsigned bits = tti.getRegisterBitWidth(TTI::RGK_FixedWidthVector).getFixedValue();
  if (machine.vector_registers > 0 && bits >= 128) machine.vector_bits = bits;
  if (tti.supportsScalableVectors()) {
    machine.scalable_bits = tti.getRegisterBitWidth(TTI::RGK_ScalableVector).getKnownMinValue();
    machine.vscale = tti.getVScaleForTuning().value_or(1);
    if (machine.scalable_bits > 0) machine.mask_registers = 16;
  }
  machine.issue_width = family.issue_width;
  machine.split_store = family.split_store;
  if (isa.IsX86()) DescribeX86(isa, machine);
  return machine;
}

class LlvmTarget final : public Target {
 public:
  LlvmTarget(const TTI& tti, const PlanInfo& info)
      : tti_(tti),
        isa_(info),
        family_(FamilyOf(info.triple, info.cpu)),
        machine_(DescribeMachine(tti, isa_, family_)),
        pricer_(*this, isa_, family_, tti) {}

  const Machine& machine() const override { return machine_; }

  bool Supports(Feature feature, const VPType& type) const override {
    const llvm::Align align(llvm::PowerOf2Ceil(BytesOf(type.scalar)));
    auto* vector = llvm::VectorType::get(type.scalar, type.lanes);
    const bool is_fixed = type.lanes.isFixed();
    switch (feature) {
      case Feature::kVectorType:
        if (is_fixed) return true;
        // SVE has no vector of one lane per granule.
        if (isa_.IsArm() && type.lanes.getKnownMinValue() == 1) return false;
        return BitsOf(type.scalar) == 1 || tti_.isElementTypeLegalForScalableVector(type.scalar);
      case Feature::kMaskedLoad:
        return tti_.isLegalMaskedLoad(vector, align, 0);
      case Feature::kMaskedStore:
        return tti_.isLegalMaskedStore(vector, align, 0);
      case Feature::kGather:
        return tti_.isLegalMaskedGather(vector, align) &&
               !tti_.forceScalarizeMaskedGather(vector, align);
      case Feature::kScatter:
        return tti_.isLegalMaskedScatter(vector, align) &&
               !tti_.forceScalarizeMaskedScatter(vector, align);
      case Feature::kLaneMask:
        return !is_fixed;
      case Feature::kDot:
        return HasForm(isa_, Opcode::kDot, type);
      case Feature::kSumAbsDiff:
        return HasForm(isa_, Opcode::kSumAbsDiff, type);
      case Feature::kMulAddPairs:
        return is_fixed && HasForm(isa_, Opcode::kMulAddPairs, type);
      case Feature::kPermute:
        return is_fixed && HoldsTable(type);
      case Feature::kReadAhead:
        return is_fixed && machine_.vector_bits > 0 && HasForm(isa_, Opcode::kLoadAhead, type);
      case Feature::kCompress: {
        const MachineForm* form = CompressionOf(type);
        return form ? form->emission == Emission::kCompressNatively
                    : tti_.isLegalMaskedCompressStore(vector, align);
      }
    }
    return false;
  }

  Price PriceOf(const VPRecipe& recipe) const override {
    for (const VPValue* result : recipe.results()) {
      if (result->type().IsVector() && !Supports(Feature::kVectorType, result->type()))
        return {.issue = kImpossible};
    }
    const MachineForm* form = recipe.form() == Form::kVector ? SelectForm(isa_, recipe) : nullptr;
    Price price = form && form->price ? form->price(pricer_, *form, recipe)
                  : isa_.IsX86()      ? X86Price(pricer_, recipe)
                                      : GenericPrice(pricer_, recipe);
    if (form) price.vector = std::max(price.vector, MeasuredCycles(*form, recipe));
    if (recipe.form() == Form::kVector || !(recipe.Has(kElementwise) || recipe.AccessesMemory()))
      return price;
    if (recipe.mask()) price += pricer_.Scalar(2);
    return recipe.form() == Form::kLanes ? price * pricer_.LanesOf(recipe) : price;
  }

 private:
  // A form takes at least as long as its instruction was found to, for each register.
  double MeasuredCycles(const MachineForm& form, const VPRecipe& recipe) const {
    const VPType& subject =
        recipe.Is(Opcode::kPermute) ? recipe.result()->type() : SubjectOf(recipe);
    const unsigned bits = BitsOf(subject.scalar) * subject.lanes.getKnownMinValue();
    return family_.CyclesOf(form.instruction) *
           llvm::divideCeil(bits, std::max({machine_.vector_bits, form.register_bits, 128U}));
  }

  // Whether a register of indices is looked up in few enough steps.
  bool HoldsTable(const VPType& table) const {
    const auto lanes =
        llvm::ElementCount::getFixed(std::max(machine_.vector_bits / BitsOf(table.scalar), 1U));
    const VPType entries = VPType::Vector(table.scalar, lanes);
    const MachineForm* form =
        SelectForm(isa_, Probe(Opcode::kPermute, {table, entries}, entries).recipe());
    return form && TablePieces(*form, table) <= tuning::kMaxTablePieces;
  }

  const MachineForm* CompressionOf(const VPType& data) const {
    llvm::LLVMContext& context = data.scalar->getContext();
    Probe store(Opcode::kCompressStore,
                {data, VPType::Scalar(llvm::PointerType::getUnqual(context))}, {});
    return SelectForm(isa_, store.Masked(data.With(llvm::Type::getInt1Ty(context))).recipe());
  }

  const TTI& tti_;
  const Isa isa_;
  const CpuFamily family_;
  const Machine machine_;
  const Pricer pricer_;
};

}  // namespace

std::unique_ptr<Target> MakeLlvmTarget(const TTI& tti, const PlanInfo& info) {
  return std::make_unique<LlvmTarget>(tti, info);
}

bool GainsFromWideVectors(llvm::StringRef cpu) {
  return cpu == "icelake-server" || cpu.contains("rapids");
}

}  // namespace vplan
