#include "driver/opt/ir_reader.h"

#include "driver/common/errors.h"
#include "llvm/AsmParser/LLParser.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "vplan/text/brackets.h"

namespace vplan {
namespace {

using ModuleOrError = absl::StatusOr<std::unique_ptr<llvm::Module>>;

absl::Status Verify(const llvm::Module& module, llvm::StringRef name) {
  const std::string problems = ProblemsOf(module);
  return problems.empty() ? absl::OkStatus() : BadFile(name, "invalid IR: " + problems);
}

ModuleOrError ReadBitcode(llvm::MemoryBufferRef buffer, llvm::LLVMContext& context) {
  const llvm::StringRef name = buffer.getBufferIdentifier();
  auto fail = [&](llvm::Error error) {
    return BadFile(name, "cannot read the bitcode: " + llvm::toString(std::move(error)));
  };
  llvm::Expected<std::unique_ptr<llvm::Module>> module = llvm::parseBitcodeFile(buffer, context);
  if (!module) return fail(module.takeError());
  if (absl::Status status = Verify(**module, name); !status.ok()) return status;
  return std::move(*module);
}

// LLVM's lexer ends a line at a bare CR too, but its messages do not count those.
int LineOf(const llvm::SMDiagnostic& error, llvm::StringRef text) {
  if (!error.getLoc().isValid()) return error.getLineNo();
  const llvm::StringRef before = text.take_front(error.getLoc().getPointer() - text.data());
  return error.getLineNo() + static_cast<int>(before.count('\r') - before.count("\r\n"));
}

ModuleOrError ReadText(llvm::MemoryBufferRef buffer, llvm::LLVMContext& context) {
  const llvm::StringRef name = buffer.getBufferIdentifier();
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(buffer), llvm::SMLoc());
  auto module = std::make_unique<llvm::Module>(name, context);
  llvm::SMDiagnostic error;
  if (const auto deep = FindDeepNesting(buffer.getBuffer(), Syntax::kIr)) {
    error = sources.GetMessage(llvm::SMLoc::getFromPointer(buffer.getBufferStart() + *deep),
                               llvm::SourceMgr::DK_Error, "brackets nest too deeply");
  } else if (!llvm::LLParser(buffer.getBuffer(), sources, error, module.get(), nullptr, context)
                  .Run(/*UpgradeDebugInfo=*/false)) {
    // Upgrading debug information aborts on a module that does not verify.
    if (absl::Status status = Verify(*module, name); !status.ok()) return status;
    llvm::UpgradeDebugInfo(*module);
    return module;
  }
  return BadInput(name + ":" + llvm::Twine(LineOf(error, buffer.getBuffer())) + ":" +
                  llvm::Twine(error.getColumnNo() + 1) + ": " + error.getMessage());
}

}  // namespace

ModuleOrError ReadModule(const std::string& contents, llvm::StringRef name,
                         llvm::LLVMContext& context) {
  const llvm::MemoryBufferRef buffer(contents, name);
  const bool bitcode = llvm::identify_magic(contents) == llvm::file_magic::bitcode;
  return bitcode ? ReadBitcode(buffer, context) : ReadText(buffer, context);
}

std::string ProblemsOf(const llvm::Module& module) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  bool broken_debug_info = false;
  if (!llvm::verifyModule(module, &stream, &broken_debug_info)) return "";
  return llvm::StringRef(problems).rtrim().str();
}

}  // namespace vplan
