// The pass plugin for clang, flang, rustc, opt and lld.

#include <cstdlib>
#include <map>
#include <mutex>

#include "driver/common/errors.h"
#include "driver/common/version.h"
#include "driver/llvm/build_caches.h"
#include "driver/llvm/carried_options.h"
#include "driver/llvm/link_time.h"
#include "driver/llvm/pass_builder.h"
#include "driver/llvm/vectorizer.h"
#include "driver/report/check_report.h"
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

// Prints, in the linker, the remarks that the compiler was asked for.
class RemarkPrinter final : public Observer {
 public:
  explicit RemarkPrinter(WantedRemarks wanted) : wanted_(wanted) {}

  void Report(const LoopReport& report) override {
    if (!(report.vectorized() ? wanted_.vectorized : wanted_.missed)) return;
    // In one piece, as ThinLTO's threads share the stream.
    llvm::errs() << report.position.Describe() + ": remark: " + report.Describe() +
                        (report.vectorized() ? " [-Rpass=vplan]\n" : " [-Rpass-missed=vplan]\n");
  }

 private:
  WantedRemarks wanted_;
};

llvm::StringRef OptionsInEnvironment() { return std::getenv("VPLAN_OPTIONS"); }

// lld loads a plugin only after it has read its command line, so the
// environment has a say too.
std::string OptionsOfHost() {
  return (OptionsInEnvironment() + "," + llvm::join(options_flag, ",")).str();
}

template <typename T>
T ValueOrExit(absl::StatusOr<T> result) {
  if (result.ok()) return *std::move(result);
  // clang would take a fatal error for a crash, and ask for a bug report.
  llvm::errs() << "vplan: error: " << MessageOf(result.status()) << '\n';
  llvm::sys::RunInterruptHandlers();  // Removes the unfinished output.
  std::_Exit(EXIT_FAILURE);
}

Vectorizer CreateOrExit(const Options& options, WantedRemarks remarks = {}) {
  Setup setup = {.options = options, .log = &llvm::errs(), .diagnose = true};
  if (options.check) setup.observers.push_back(std::make_shared<CheckPrinter>());
  if (remarks != WantedRemarks()) {
    setup.observers.push_back(std::make_shared<RemarkPrinter>(remarks));
  }
  return ValueOrExit(Vectorizer::Create(std::move(setup)));
}

// A vectorizer for each set of options that functions were compiled with. The
// host's own options come after those, and so win.
class Vectorizers {
 public:
  const Vectorizer& For(const std::string& carried, WantedRemarks remarks = {}) {
    const Vectorizer*& found = by_carried_[{carried, remarks}];
    if (found) return *found;
    // Those with equal options share a trace, and a count of checked loops.
    const Options options = ValueOrExit(ParseOptions(carried + "," + OptionsOfHost()));
    const Key key = {PrintOptions(options), remarks};
    if (!by_options_.contains(key)) by_options_.emplace(key, CreateOrExit(options, remarks));
    found = &by_options_.at(key);
    return *found;
  }

 private:
  using Key = std::pair<std::string, WantedRemarks>;

  std::map<Key, Vectorizer> by_options_;
  std::map<Key, const Vectorizer*> by_carried_;
};

bool ParsePass(llvm::StringRef name, llvm::FunctionPassManager& passes,
               llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
  if (!name.consume_front(Vectorizer::name())) return false;
  if (!name.empty() && !(name.consume_front("<") && name.consume_back(">"))) return false;
  passes.addPass(CreateOrExit(ValueOrExit(ParseOptions(OptionsOfHost() + "," + name.str()))));
  return true;
}

void WarnOfCache() {
  if (OptionsInEnvironment().empty()) return;
  if (const std::optional<llvm::StringRef> cache = CacheThatIgnoresEnvironment()) {
    llvm::errs()
        << "vplan: warning: " << *cache
        << " does not see VPLAN_OPTIONS, and will mix up builds that differ in it. Compile "
           "with -mllvm -vplan-options=... in its place, or use vplan-clang\n";
  }
}

void Register(llvm::PassBuilder& builder) {
  // ThinLTO comes here for each module.
  static std::once_flag warned;
  std::call_once(warned, WarnOfCache);

  const Options options = ValueOrExit(ParseOptions(OptionsOfHost()));
  const auto vectorizers = std::make_shared<Vectorizers>();
  vectorizers->For("");  // Bad options are an error even where no function reaches the pass.
  CarryOptionsToLink(options, builder);
  TakeLoopsInLink(builder);
  if (!options.off) {
    LeaveLoopsToLink(builder);
    AddVectorizers(builder, [vectorizers](const llvm::Function& function) -> const Vectorizer& {
      return vectorizers->For(CarriedOptions(function), CarriedRemarks(function));
    });
  }
  builder.registerPipelineParsingCallback(ParsePass);
}

}  // namespace
}  // namespace vplan

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "VPlan", vplan::kVersion, vplan::Register};
}
