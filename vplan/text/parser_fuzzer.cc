// For libFuzzer. No text may crash the parser, and a plan that it accepts must print to text that
// reads back as the same plan.

#include <cstddef>
#include <cstdint>
#include <string>

#include "llvm/ADT/Twine.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/ErrorHandling.h"
#include "vplan/text/parser.h"
#include "vplan/text/printer.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  llvm::LLVMContext context;
  const auto plans =
      vplan::ParsePlanFile({reinterpret_cast<const char*>(data), size}, "input", context);
  if (!plans.ok()) return 0;
  for (const auto& plan : *plans) {
    const std::string text = vplan::PrintPlan(*plan);
    const auto again = vplan::ParsePlan(text, context);
    if (!again.ok() || vplan::PrintPlan(**again) != text) {
      llvm::reportFatalInternalError(
          "this plan does not read back: " + llvm::Twine(again.status().ToString()) + "\n" + text);
    }
  }
  return 0;
}
