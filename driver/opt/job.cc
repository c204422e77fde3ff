#include "driver/opt/job.h"

#include "driver/common/errors.h"
#include "driver/common/function_names.h"
#include "driver/llvm/machine.h"
#include "driver/llvm/pass_builder.h"
#include "driver/opt/ir_reader.h"
#include "driver/opt/plan_job.h"
#include "driver/report/tracer.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Target/TargetMachine.h"
#include "vplan/codegen/codegen.h"
#include "vplan/text/dot.h"
#include "vplan/text/printer.h"

namespace vplan {
namespace {

// Calls a function with the plan of each vectorized loop.
class ChosenPlans final : public Observer {
 public:
  using Callback = std::function<void(const VPlan&)>;

  explicit ChosenPlans(Callback callback) : callback_(std::move(callback)) {}

  std::unique_ptr<LoopObserver> BeginLoop(const LoopPosition&, const llvm::Loop*) override {
    return std::make_unique<Follower>(callback_);
  }

 private:
  struct Follower final : LoopObserver {
    explicit Follower(const Callback& callback) : callback(callback) {}
    void Decided(const LoopReport&, const VPlan* plan, const Refusal*) override {
      if (plan) callback(*plan);
    }

    const Callback& callback;
  };

  Callback callback_;
};

struct Diagnostics final : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (info.getSeverity() != llvm::DS_Error && info.getSeverity() != llvm::DS_Warning) return true;
    const bool error = info.getSeverity() == llvm::DS_Error;
    llvm::raw_string_ostream stream(error ? errors : warnings);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    if (!error) stream << "warning: ";
    info.print(printer);
    stream << '\n';
    return true;
  }

  std::string warnings;
  std::string errors;
};

class JobRunner {
 public:
  JobRunner(const Input& input, Job job) : input_(input), job_(std::move(job)) {
    auto diagnostics = std::make_unique<Diagnostics>();
    diagnostics_ = diagnostics.get();
    context_.setDiagnosticHandler(std::move(diagnostics));
  }

  absl::StatusOr<JobResult> Run() {
    if (absl::Status status = Validate(job_.setup); !status.ok()) return status;
    const auto collector = std::make_shared<ReportCollector>();
    job_.setup.observers.push_back(collector);
    std::vector<std::string> printed;
    if (job_.emit == Emit::kPlans || job_.emit == Emit::kDot) {
      OnChosenPlans([&](const VPlan& plan) {
        printed.push_back(job_.emit == Emit::kDot ? PrintDot(plan) : PrintPlan(plan));
      });
    }
    const absl::Status status = input_.kind == Input::Kind::kIr ? RunOnIr() : RunOnPlans();
    if (!status.ok()) return status;

    absl::StatusOr<std::string> output = Output(printed);
    if (!output.ok()) return Fail(MessageOf(output.status()));
    if (!diagnostics_->errors.empty()) return Fail(llvm::StringRef(diagnostics_->errors).rtrim());
    return JobResult{std::move(collector->reports), *std::move(output),
                     input_.warnings + diagnostics_->warnings};
  }

 private:
  absl::Status Fail(const llvm::Twine& message) const { return BadFile(input_.name, message); }
  void Note(const llvm::Twine& message) {
    diagnostics_->warnings += (input_.name + ": note: " + message + "\n").str();
  }
  void OnChosenPlans(ChosenPlans::Callback callback) {
    job_.setup.observers.push_back(std::make_shared<ChosenPlans>(std::move(callback)));
  }
  bool EmitsCode() const { return job_.emit >= Emit::kIr; }

  absl::Status RunOnIr() {
    if (job_.passes || !job_.start_after.empty()) {
      return Fail("passes can be picked only for a plan file; the option print-before writes one");
    }
    auto module = ReadModule(input_.contents, input_.name, context_);
    if (!module.ok()) return module.status();
    module_ = *std::move(module);
    const std::string& wanted = job_.setup.options.function;
    if (!wanted.empty() && !job_.function_may_lack &&
        llvm::none_of(*module_, [&](const llvm::Function& function) {
          return !function.isDeclaration() && NamesFunction(wanted, function.getName());
        })) {
      return Fail("there is no function '" + wanted + "'");
    }
    const bool has_target = !module_->getTargetTriple().empty();
    if (absl::Status status = ChooseMachine(); !status.ok()) return Fail(MessageOf(status));
    if (!has_target) {
      Note("the IR names no target; assuming " + module_->getTargetTriple().str() +
           (machine_->getTargetCPU().empty() ? "" : ", processor ") + machine_->getTargetCPU());
    }
    NoteOptNone();

    const absl::StatusOr<Vectorizer> vectorizer = Vectorizer::Create(job_.setup);
    if (!vectorizer.ok()) return vectorizer.status();
    OptimizeModule(*module_, *machine_, input_.pipeline_flags, *vectorizer);
    return absl::OkStatus();
  }

  absl::Status RunOnPlans() {
    module_ = std::make_unique<llvm::Module>(input_.name, context_);
    if (EmitsCode()) {
      OnChosenPlans([&](const VPlan& plan) {
        const std::string& name = plan.info().function;
        EmitFunction(plan, *module_, name.empty() ? "plan" : name,
                     {.portable = job_.setup.options.portable});
      });
    }
    if (absl::Status status = TraceIntoDirectory(job_.setup); !status.ok()) return status;
    return RunPlans(input_, job_, context_);
  }

  absl::Status ChooseMachine() {
    auto machine = CreateMachine(module_->getTargetTriple().str(), job_.cpu);
    if (!machine.ok()) return machine.status();
    machine_ = *std::move(machine);
    CompleteTarget(*module_, *machine_);
    for (llvm::Function& function : *module_) {
      if (!job_.cpu.empty()) {
        for (const char* key : {"target-cpu", "target-features", "tune-cpu"}) {
          function.removeFnAttr(key);
        }
      }
      CompleteTarget(function, *machine_);
    }
    return absl::OkStatus();
  }

  void NoteOptNone() {
    const auto count =
        llvm::count_if(*module_, [](const llvm::Function& each) { return each.hasOptNone(); });
    const auto defined =
        llvm::count_if(*module_, [](const llvm::Function& each) { return !each.isDeclaration(); });
    // A few are marked by hand.
    if (2 * count < defined || count == 0) return;
    Note("skipping " + llvm::Twine(count) + (count == 1 ? " function" : " functions") +
         " marked optnone, as clang marks all at -O0; compile with -O1 or higher");
  }

  absl::StatusOr<std::string> Output(llvm::ArrayRef<std::string> printed) {
    if (const std::string problems = ProblemsOf(*module_); !problems.empty()) {
      return absl::InternalError("internal error: the emitted IR is invalid: " + problems);
    }
    std::string text;
    switch (job_.emit) {
      case Emit::kNothing:
        break;
      case Emit::kPlans:
        return JoinPlanFile(printed);
      case Emit::kDot:
        return llvm::join(printed, "");
      case Emit::kIr:
        llvm::raw_string_ostream(text) << *module_;
        break;
      case Emit::kAssembly:
      case Emit::kCommentedAssembly:
        if (!machine_) {
          if (absl::Status status = ChooseMachine(); !status.ok()) return status;
        }
        machine_->Options.MCOptions.AsmVerbose = job_.emit == Emit::kCommentedAssembly;
        return EmitAssembly(*module_, *machine_);
    }
    return text;
  }

  const Input& input_;
  llvm::LLVMContext context_;
  Job job_;
  Diagnostics* diagnostics_;
  std::unique_ptr<llvm::TargetMachine> machine_;
  std::unique_ptr<llvm::Module> module_;
};

}  // namespace

absl::StatusOr<JobResult> RunJob(const Input& input, const Job& job) {
  return JobRunner(input, job).Run();
}

}  // namespace vplan
