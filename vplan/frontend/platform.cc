#include "vplan/frontend/platform.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

namespace vplan {

using llvm::Attribute;
using llvm::Triple;

std::optional<Refusal> ScreenTarget(const llvm::Function& function) {
  const llvm::DataLayout& layout = function.getDataLayout();
  if (layout.getPointerSizeInBits() != kIndexBits || layout.getIndexSizeInBits(0) != kIndexBits ||
      layout.isBigEndian()) {
    return Refusal{"the target is not little-endian with 64-bit pointers"};
  }
  // Others, such as BPF and the GPUs, have limits that a plan knows nothing of.
  constexpr Triple::ArchType kServed[] = {Triple::x86_64,     Triple::aarch64,     Triple::riscv64,
                                          Triple::ppc64le,    Triple::loongarch64, Triple::wasm64,
                                          Triple::UnknownArch};
  if (!llvm::is_contained(kServed, function.getParent()->getTargetTriple().getArch())) {
    return Refusal{"the target is not a processor with vector instructions that VPlan knows"};
  }
  return std::nullopt;
}

bool IsSanitized(const llvm::Function& function) {
  constexpr Attribute::AttrKind kSanitizers[] = {
      Attribute::SanitizeAddress, Attribute::SanitizeHWAddress, Attribute::SanitizeMemory,
      Attribute::SanitizeMemTag,  Attribute::SanitizeThread,    Attribute::SanitizeType};
  return llvm::any_of(kSanitizers,
                      [&](Attribute::AttrKind kind) { return function.hasFnAttribute(kind); });
}

// The allocator tags the heap, and no flag of the compiler says so. So this goes by the platform.
bool MayHaveMemoryTags(const llvm::Function& function) {
  const llvm::Module& module = *function.getParent();
  const Triple& triple = module.getTargetTriple();
  if (!triple.isAArch64()) return false;
  const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  return triple.isAndroid() || triple.isArm64e() ||
         llvm::is_contained(llvm::split(features, ','), "+mte") ||
         llvm::any_of(module.globals(), std::mem_fn(&llvm::GlobalVariable::isTagged));
}

PlanInfo PlanInfoOf(const llvm::Function& function) {
  PlanInfo info;
  info.function = function.getName();
  info.triple = function.getParent()->getTargetTriple().str();
  info.cpu = function.getFnAttribute("target-cpu").getValueAsString();
  info.features = function.getFnAttribute("target-features").getValueAsString();
  info.hints.exact_accesses = IsSanitized(function) || MayHaveMemoryTags(function);
  return info;
}

}  // namespace vplan
