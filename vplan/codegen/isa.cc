#include "vplan/codegen/isa.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/TargetParser/X86TargetParser.h"

namespace vplan {

Isa::Isa(const PlanInfo& info, bool portable) : triple_(info.triple), portable_(portable) {
  auto set = [&](llvm::StringRef feature, bool enabled) {
    features_[feature] = enabled;
    if (IsX86()) llvm::X86::updateImpliedFeatures(feature, enabled, features_);
  };
  if (IsX86()) {
    llvm::SmallVector<llvm::StringRef> of_cpu = {"sse2"};
    if (llvm::X86::parseArchX86(info.cpu) != llvm::X86::CK_None) {
      llvm::X86::getFeaturesForCPU(info.cpu, of_cpu);
    }
    for (const llvm::StringRef feature : of_cpu) set(feature, true);
  }
  for (const llvm::StringRef feature : llvm::split(info.features, ',')) {
    if (!feature.empty()) set(feature.drop_front(), feature.front() == '+');
  }
  if (features_.lookup("sve2")) set("sve", true);
}

bool Isa::UsesIntelSyntax() const {
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple_, error);
  if (!IsX86() || !target) return false;
  const std::unique_ptr<llvm::MCRegisterInfo> registers(target->createMCRegInfo(triple_));
  if (!registers) return false;
  const std::unique_ptr<llvm::MCAsmInfo> assembler(
      target->createMCAsmInfo(*registers, triple_, llvm::MCTargetOptions()));
  return assembler && assembler->getAssemblerDialect() != 0;
}

unsigned Isa::X86RegisterBits(unsigned bits) const {
  if (!Has("sse2")) return 0;
  if (bits % 256 == 0 && Has("avx2")) return bits % 512 == 0 && Has("avx512bw") ? 512 : 256;
  return bits % 128 == 0 ? 128 : 0;
}

}  // namespace vplan
