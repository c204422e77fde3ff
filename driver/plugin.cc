// The pass plugin for clang, flang, opt and lld.

#include <cstdlib>

#include "driver/check_report.h"
#include "driver/errors.h"
#include "driver/vectorizer.h"
#include "driver/version.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Signals.h"

namespace vplan {
namespace {

// Rejects bad options while the host reads its command line, where it reports
// them best.
struct OptionsParser : llvm::cl::parser<std::string> {
  using parser::parser;

  bool parse(llvm::cl::Option& option, llvm::StringRef, llvm::StringRef text, std::string& value) {
    value = text.str();
    const absl::StatusOr<Options> options = ParseOptions(text);
    const absl::Status status = options.ok() ? Validate({.options = *options}) : options.status();
    return !status.ok() && option.error(MessageOf(status));
  }
};

llvm::cl::list<std::string, bool, OptionsParser> options_flag(
    "vplan-options", llvm::cl::desc("Options of the VPlan loop vectorizer"),
    llvm::cl::value_desc("name[=value],..."));

// Standard output may be carrying the compiler's result, so this writes to
// standard error.
class CheckPrinter final : public Observer {
 public:
  ~CheckPrinter() override {
    if (!loops_.empty()) llvm::errs() << SummarizeChecks(loops_);
  }

  void Report(const LoopReport& report) override {
    llvm::errs() << SaveReproducer(report);
    loops_.push_back(report);
  }

 private:
  std::vector<LoopReport> loops_;
};

// lld loads a plugin only after it has read its command line, so the
// environment has a say too.
Vectorizer CreateOrExit(llvm::StringRef parameters) {
  const char* environment = std::getenv("VPLAN_OPTIONS");
  const absl::StatusOr<Options> options =
      ParseOptions(std::string(environment ? environment : "") + "," +
                   llvm::join(options_flag, ",") + "," + parameters.str());
  absl::Status status = options.status();
  if (options.ok()) {
    Setup setup = {.options = *options, .log = &llvm::errs(), .diagnose = true};
    if (options->check) setup.observers.push_back(std::make_shared<CheckPrinter>());
    absl::StatusOr<Vectorizer> vectorizer = Vectorizer::Create(std::move(setup));
    if (vectorizer.ok()) return *std::move(vectorizer);
    status = vectorizer.status();
  }
  // clang would take a fatal error for a crash, and ask for a bug report.
  llvm::errs() << "vplan: error: " << MessageOf(status) << '\n';
  llvm::sys::RunInterruptHandlers();  // Removes the unfinished output.
  std::_Exit(EXIT_FAILURE);
}

bool ParsePass(llvm::StringRef name, llvm::FunctionPassManager& passes,
               llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
  if (!name.consume_front(Vectorizer::name())) return false;
  if (!name.empty() && !(name.consume_front("<") && name.consume_back(">"))) return false;
  passes.addPass(CreateOrExit(name));
  return true;
}

void Register(llvm::PassBuilder& builder) {
  CreateOrExit("").AddTo(builder);
  builder.registerPipelineParsingCallback(ParsePass);
}

}  // namespace
}  // namespace vplan

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "VPlan", vplan::kVersion, vplan::Register};
}
