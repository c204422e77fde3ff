#ifndef DRIVER_OPT_IR_READER_H_
#define DRIVER_OPT_IR_READER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "llvm/IR/Module.h"

namespace vplan {

// Reads and verifies IR, as text or bitcode. Errors start with `name`.
absl::StatusOr<std::unique_ptr<llvm::Module>> ReadModule(const std::string& contents,
                                                         llvm::StringRef name,
                                                         llvm::LLVMContext& context);

// What LLVM's verifier has against `module`, debug information aside; or empty.
std::string ProblemsOf(const llvm::Module& module);

}  // namespace vplan

#endif  // DRIVER_OPT_IR_READER_H_
