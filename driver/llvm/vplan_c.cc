#include "driver/vplan_c.h"

#include "driver/common/errors.h"
#include "driver/common/version.h"
#include "driver/llvm/machine.h"
#include "driver/llvm/vectorizer.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

struct VPlanOpaqueResult {
  std::optional<std::string> error;
  std::string log;
  std::vector<vplan::LoopReport> reports;
  std::vector<std::string> remarks;
  std::vector<VPlanLoop> loops;  // They point into the two above.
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

VPlanLoop ToC(const LoopReport& report, const std::string& remark) {
  VPlanLoop loop = {.function = report.position.function.c_str(),
                    .file = report.position.file.c_str(),
                    .line = report.position.line,
                    .column = report.position.column,
                    .verdict = ToC(report.verdict),
                    .remark = remark.c_str()};
  if (report.vectorized()) {
    loop.vf = report.candidate.vf.getKnownMinValue();
    loop.scalable = report.candidate.vf.isScalable();
    loop.uf = report.candidate.uf;
    loop.gain = report.gain;
  }
  return loop;
}

absl::StatusOr<std::vector<LoopReport>> VectorizeModule(llvm::Module* module,
                                                        llvm::TargetMachine* machine,
                                                        llvm::StringRef option_text,
                                                        std::string& log) {
  if (!module) return BadInput("the module is null");
  const absl::StatusOr<Options> options = ParseOptions(option_text);
  if (!options.ok()) return options.status();

  llvm::raw_string_ostream stream(log);
  const absl::StatusOr<Vectorizer> vectorizer =
      Vectorizer::Create({.options = *options, .log = &stream});
  if (!vectorizer.ok()) return vectorizer.status();
  if (machine) return vectorizer->Run(*module, *machine);
  const auto own_machine = CreateMachine(module->getTargetTriple().str());
  if (!own_machine.ok()) return own_machine.status();
  return vectorizer->Run(*module, **own_machine);
}

}  // namespace
}  // namespace vplan

VPlanResultRef VPlanVectorizeModule(LLVMModuleRef module, LLVMTargetMachineRef machine,
                                    const char* options) {
  auto result = std::make_unique<VPlanOpaqueResult>();
  auto reports =
      vplan::VectorizeModule(llvm::unwrap(module), reinterpret_cast<llvm::TargetMachine*>(machine),
                             options ? options : "", result->log);
  if (reports.ok()) {
    result->reports = *std::move(reports);
  } else {
    result->error = vplan::MessageOf(reports.status());
  }
  for (const auto& report : result->reports) result->remarks.push_back(report.Describe());
  for (const auto& [report, remark] : llvm::zip(result->reports, result->remarks)) {
    result->loops.push_back(vplan::ToC(report, remark));
  }
  return result.release();
}

const char* VPlanGetError(VPlanResultRef result) {
  return result->error ? result->error->c_str() : nullptr;
}

size_t VPlanGetLoopCount(VPlanResultRef result) { return result->loops.size(); }

const VPlanLoop* VPlanGetLoop(VPlanResultRef result, size_t index) {
  return index < result->loops.size() ? &result->loops[index] : nullptr;
}

const char* VPlanGetLog(VPlanResultRef result) { return result->log.c_str(); }

void VPlanDisposeResult(VPlanResultRef result) { delete result; }

const char* VPlanGetVersion(void) { return vplan::kVersion; }
