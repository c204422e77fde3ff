#include "vplan/codegen/isa.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/X86TargetParser.h"

namespace vplan {

Isa::Isa(const PlanInfo& info, bool portable) : triple_(info.triple), portable_(portable) {
  if (IsX86()) {
    features_.insert("sse2");
    llvm::SmallVector<llvm::StringRef> implied;
    if (llvm::X86::parseArchX86(info.cpu) != llvm::X86::CK_None) {
      llvm::X86::getFeaturesForCPU(info.cpu, implied);
    }
    features_.insert_range(implied);
  }
  for (llvm::StringRef feature : llvm::split(info.features, ',')) {
    if (feature.consume_front("+")) {
      features_.insert(feature);
    } else if (feature.consume_front("-")) {
      features_.erase(feature);
    }
  }
}

unsigned Isa::X86RegisterBits(unsigned bits) const {
  if (!Has("sse2")) return 0;
  if (bits % 256 == 0 && Has("avx2")) return bits % 512 == 0 && Has("avx512bw") ? 512 : 256;
  return bits % 128 == 0 ? 128 : 0;
}

}  // namespace vplan
