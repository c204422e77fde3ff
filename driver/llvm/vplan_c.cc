#include "driver/vplan_c.h"

#include "driver/common/errors.h"
#include "driver/common/version.h"
#include "driver/llvm/machine.h"
#include "driver/llvm/vectorizer.h"
#include "driver/report/tracer.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Target/TargetMachine.h"
#include "vplan/trace/explain.h"
#include "vplan/trace/json.h"

struct VPlanOpaqueResult {
  std::optional<std::string> error;
  std::string log;
  std::optional<std::string> trace;
  std::vector<VPlanLoop> loops;
  std::vector<std::vector<VPlanCandidate>> candidates;  // Of each loop.
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver strings{memory};  // What the loops and the candidates point to.
};

namespace vplan {
namespace {

VPlanVerdict ToC(LoopReport::Verdict verdict) {
  switch (verdict) {
    case LoopReport::Verdict::kVectorized:
      return VPlanVectorized;
    case LoopReport::Verdict::kDeclined:
      return VPlanDeclined;
    case LoopReport::Verdict::kOtherLevel:
      return VPlanOtherLevel;
    case LoopReport::Verdict::kFailed:
      return VPlanFailed;
  }
  llvm_unreachable("not a verdict");
}

VPlanLoop ToC(const LoopReport& report, llvm::StringSaver& strings) {
  VPlanLoop loop = {.function = strings.save(report.position.function).data(),
                    .file = strings.save(report.position.file).data(),
                    .line = report.position.line,
                    .column = report.position.column,
                    .verdict = ToC(report.verdict),
                    .remark = strings.save(report.Describe()).data(),
                    .cure = ""};
  if (report.vectorized()) {
    loop.vf = report.candidate.vf.getKnownMinValue();
    loop.scalable = report.candidate.vf.isScalable();
    loop.uf = report.candidate.uf;
    loop.gain = report.gain;
  }
  return loop;
}

// The trace has a loop for each report, in the same order.
void AddTrace(const trace::Trace& trace, VPlanOpaqueResult& result) {
  result.trace = trace::WriteJson(trace);
  for (auto [traced, loop, candidates] :
       llvm::zip_equal(trace.loops, result.loops, result.candidates)) {
    loop.cure = result.strings.save(traced.cure).data();
    loop.scalar_cost = traced.scalar.total;
    loop.candidate_count = traced.candidates.size();
    for (const auto [index, candidate] : llvm::enumerate(traced.candidates)) {
      candidates.push_back({.name = result.strings.save(trace::NameOf(candidate)).data(),
                            .refusal = result.strings.save(candidate.refusal).data(),
                            .best = traced.best == index,
                            .cost = candidate.cost.total,
                            .throughput = candidate.cost.throughput,
                            .latency = candidate.cost.latency,
                            .penalties = candidate.cost.penalties});
    }
  }
}

absl::StatusOr<std::vector<LoopReport>> Run(Setup setup, llvm::Module& module,
                                            llvm::TargetMachine* machine) {
  const absl::StatusOr<Vectorizer> vectorizer = Vectorizer::Create(std::move(setup));
  if (!vectorizer.ok()) return vectorizer.status();
  if (machine) return vectorizer->Run(module, *machine);
  const auto own_machine = CreateMachine(module.getTargetTriple().str());
  if (!own_machine.ok()) return own_machine.status();
  return vectorizer->Run(module, **own_machine);
}

absl::Status FillResult(llvm::Module* module, llvm::TargetMachine* machine,
                        llvm::StringRef option_text, bool explain, VPlanOpaqueResult& result) {
  if (!module) return BadInput("the module is null");
  const absl::StatusOr<Options> options = ParseOptions(option_text);
  if (!options.ok()) return options.status();

  llvm::raw_string_ostream log(result.log);
  Setup setup = {.options = *options, .log = &log};
  const auto tracer = explain ? std::make_shared<Tracer>(setup) : nullptr;
  if (tracer) setup.observers.push_back(tracer);
  const auto reports = Run(std::move(setup), *module, machine);
  if (!reports.ok()) return reports.status();

  for (const LoopReport& report : *reports) result.loops.push_back(ToC(report, result.strings));
  result.candidates.resize(reports->size());
  if (tracer) AddTrace(tracer->trace(), result);
  return absl::OkStatus();
}

VPlanResultRef VectorizeModule(LLVMModuleRef module, LLVMTargetMachineRef machine,
                               const char* options, bool explain) {
  auto result = std::make_unique<VPlanOpaqueResult>();
  const absl::Status status =
      FillResult(llvm::unwrap(module), reinterpret_cast<llvm::TargetMachine*>(machine), options,
                 explain, *result);
  if (!status.ok()) result->error = MessageOf(status);
  return result.release();
}

}  // namespace
}  // namespace vplan

VPlanResultRef VPlanVectorizeModule(LLVMModuleRef module, LLVMTargetMachineRef machine,
                                    const char* options) {
  return vplan::VectorizeModule(module, machine, options, /*explain=*/false);
}

VPlanResultRef VPlanExplainModule(LLVMModuleRef module, LLVMTargetMachineRef machine,
                                  const char* options) {
  return vplan::VectorizeModule(module, machine, options, /*explain=*/true);
}

const char* VPlanGetError(VPlanResultRef result) {
  return result->error ? result->error->c_str() : nullptr;
}

size_t VPlanGetLoopCount(VPlanResultRef result) { return result->loops.size(); }

const VPlanLoop* VPlanGetLoop(VPlanResultRef result, size_t index) {
  return index < result->loops.size() ? &result->loops[index] : nullptr;
}

const VPlanCandidate* VPlanGetCandidate(VPlanResultRef result, size_t loop, size_t index) {
  if (loop >= result->candidates.size() || index >= result->candidates[loop].size()) return nullptr;
  return &result->candidates[loop][index];
}

const char* VPlanGetTrace(VPlanResultRef result) {
  return result->trace ? result->trace->c_str() : nullptr;
}

const char* VPlanGetLog(VPlanResultRef result) { return result->log.c_str(); }

void VPlanDisposeResult(VPlanResultRef result) { delete result; }

const char* VPlanGetVersion(void) { return vplan::kVersion; }
