#include "vplan/target/isa.h"

#include "llvm/ADT/StringExtras.h"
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

}  // namespace vplan
