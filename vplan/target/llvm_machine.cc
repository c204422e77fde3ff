#include "vplan/target/llvm_machine.h"

#include <cmath>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetTransformInfo.h"

namespace vplan {

using TTI = llvm::TargetTransformInfo;

LlvmMachine::LlvmMachine(const TTI& tti, const PlanInfo& info)
    : tti_(tti), triple_(info.triple), tuning_(TuningFor(info.triple, info.cpu)) {
  for (const llvm::StringRef feature : llvm::split(info.features, ',')) {
    if (feature.starts_with("+")) features_.insert(feature.drop_front());
    lacks_sse2_ |= feature == "-sse2";
  }
  machine_.vector_registers = tti.getNumberOfRegisters(tti.getRegisterClassForType(true));
  machine_.scalar_registers = tti.getNumberOfRegisters(tti.getRegisterClassForType(false));
  if (machine_.vector_registers > 0) {
    machine_.vector_bits = tti.getRegisterBitWidth(TTI::RGK_FixedWidthVector).getFixedValue();
    // For a machine without vectors, LLVM may give the width of its scalar registers.
    if (machine_.vector_bits < 128) machine_.vector_bits = 0;
  }
  if (tti.supportsScalableVectors()) {
    machine_.scalable_bits = tti.getRegisterBitWidth(TTI::RGK_ScalableVector).getKnownMinValue();
    machine_.vscale = tti.getVScaleForTuning().value_or(1);
  }
  if (Has("avx512vl")) machine_.mask_registers = 7;  // The eighth cannot mask anything.
  if (machine_.scalable_bits > 0) machine_.mask_registers = 16;
  machine_.issue_width = tuning_.issue_width;
}

bool LlvmMachine::Supports(Feature feature, const VPType& type) const {
  const unsigned bits = BitsOf(type.scalar);
  const llvm::Align align(llvm::PowerOf2Ceil(BytesOf(type.scalar)));
  auto* vector = llvm::VectorType::get(type.scalar, type.lanes);
  const bool is_fixed = !type.lanes.isScalable();
  const bool has_sse2 = triple_.isX86() && !lacks_sse2_;
  switch (feature) {
    case Feature::kVectorType:
      if (is_fixed) return true;
      // SVE has no vector of one lane per granule.
      if (triple_.isAArch64() && type.lanes.getKnownMinValue() == 1) return false;
      return bits == 1 || tti_.isElementTypeLegalForScalableVector(type.scalar);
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
      if (has_sse2) return bits == 8 || bits == 16;
      return triple_.isAArch64() && bits == 8 && (Has("dotprod") || !is_fixed);
    case Feature::kSumAbsDiff:
      return bits == 8 && (has_sse2 || (triple_.isAArch64() && Supports(Feature::kDot, type)));
    case Feature::kPermute:
      return is_fixed && TablePieces(type) <= 4;
    case Feature::kReadAhead:
      if (machine_.vector_bits == 0) return false;
      return is_fixed && (has_sse2 || triple_.isAArch64() || triple_.isRISCV());
    case Feature::kCompress:
      return tti_.isLegalMaskedCompressStore(vector, align);
  }
  return false;
}

double LlvmMachine::TablePieces(const VPType& table) const {
  const unsigned bits = BitsOf(table.scalar);
  double reach = Has("ssse3") ? 128 : triple_.isAArch64() ? 512 : 0;
  if (bits >= 32 && Has("avx2")) reach = 256;
  if (Has(bits == 8 ? "avx512vbmi" : "avx512bw")) reach = machine_.vector_bits;
  return reach == 0 ? kImpossible : std::ceil(bits * table.lanes.getKnownMinValue() / reach);
}

double LlvmMachine::BitsIn(const VPValue* value) const {
  // A mask without a register of its own takes the width of what was compared.
  const bool is_wide_mask = value->bits() == 1 && !machine_.mask_registers;
  const VPRecipe* def = value->def();
  for (int depth = 0; is_wide_mask && depth < 8 && def && def->Has(kElementwise); ++depth) {
    if (def->operand(0)->bits() > 1) return BitsIn(def->operand(0));
    def = def->operand(0)->def();
  }
  return ExpectedLanes(value->type().lanes) * (is_wide_mask ? 8 : value->bits());
}

double LlvmMachine::RegisterBits(const VPValue* value) const {
  return value->type().lanes.isScalable() ? machine_.scalable_bits * machine_.vscale
                                          : std::max(machine_.vector_bits, 64U);
}

double LlvmMachine::Registers(const VPValue* value) const {
  return std::ceil(BitsIn(value) / RegisterBits(value));
}

}  // namespace vplan
