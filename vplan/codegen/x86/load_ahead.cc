#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "vplan/codegen/vectors.h"
#include "vplan/codegen/x86/x86.h"

namespace vplan::x86 {
namespace {

using llvm::Value;

// As after -masm=intel.
bool UsesIntelSyntax(const llvm::Triple& triple) {
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target) return false;
  const std::unique_ptr<llvm::MCRegisterInfo> registers(target->createMCRegInfo(triple));
  if (!registers) return false;
  const std::unique_ptr<llvm::MCAsmInfo> assembler(
      target->createMCAsmInfo(*registers, triple, llvm::MCTargetOptions()));
  return assembler && assembler->getAssemblerDialect() != 0;
}

}  // namespace

Value* LoadAhead(Emitter& emitter, Value* address, unsigned bytes) {
  llvm::IRBuilderBase& builder = emitter.builder();
  // LLVM prints the operands in AT&T's syntax, whichever the file around them is in.
  auto text = [&](const llvm::Twine& move) {
    const std::string line = (move + " $1, $0").str();
    return UsesIntelSyntax(emitter.isa().triple())
               ? ".att_syntax\n\t" + line + "\n\t.intel_syntax noprefix"
               : line;
  };
  if (bytes < 4) {
    Value* word = AssembleLoad(builder, builder.getInt32Ty(),
                               text(bytes == 1 ? "movzbl" : "movzwl"), "=r,*m", address);
    return builder.CreateBitCast(word, BytesType(builder, llvm::ElementCount::getFixed(4)));
  }
  emitter.RequireRegisters(8 * bytes);
  const char* move = bytes == 4    ? "movd"
                     : bytes == 8  ? "movq"
                     : bytes == 64 ? "movdqu64"
                                   : "movdqu";
  return AssembleLoad(builder,
                      BytesType(builder, llvm::ElementCount::getFixed(std::max(bytes, 16U))),
                      text(llvm::Twine(emitter.isa().Has("avx") ? "v" : "") + move),
                      bytes == 64 ? "=v,*m" : "=x,*m", address);
}

}  // namespace vplan::x86
