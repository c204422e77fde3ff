#include "driver/opt/plan_job.h"

#include "driver/common/errors.h"
#include "driver/common/function_names.h"
#include "driver/llvm/machine.h"
#include "driver/planner/loop_attempt.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/TargetParser/Host.h"
#include "vplan/cost/cost.h"
#include "vplan/text/parser.h"

namespace vplan {
namespace {

LoopPosition PositionOf(const VPlan& plan) {
  LoopPosition position = {.function = plan.info().function, .file = plan.info().file};
  for (const VPRegionBlock* loop : LoopsIn(plan.root())) {
    position.outer |= loop->EnclosingLoop() != nullptr;
    if (position.line != 0) continue;
    position.line = loop->loop().origin.line;
    position.column = loop->loop().origin.column;
  }
  return position;
}

bool IsAsImported(const VPlan& plan) {
  return plan.info().phase == Phase::kScalar && plan.VectorLoops().empty() &&
         plan.Loops(LoopKind::kRemainder).empty() && plan.Loops(LoopKind::kSource).size() == 1;
}

bool IsBlockAsImported(const VPlan& plan) {
  return plan.info().phase == Phase::kScalar && plan.root().num_blocks() == 2 &&
         plan.root().exiting()->name() == "block";
}

// The candidate that gave a plan these vector loops.
Candidate CandidateOf(llvm::ArrayRef<VPRegionBlock*> loops) {
  const Duty first = loops.size() > 1 ? loops.front()->loop().duty : Duty::kMain;
  const LoopAttributes& main = MainLoop(loops.front()->plan()).loop();
  const LoopAttributes& last = loops.back()->loop();
  Tail tail = last.folded ? Tail::kFoldedEpilogue : Tail::kEpilogue;
  if (last.duty == Duty::kMain) tail = main.folded ? Tail::kFold : Tail::kScalar;
  if (last.duty == Duty::kLast) tail = Tail::kOverlap;
  return {.vf = main.vf,
          .uf = main.uf,
          .tail = tail,
          .epilogue_vf = last.vf,
          .peel = first == Duty::kPeel,
          .rows = first == Duty::kRow,
          .channels = llvm::any_of(loops, [](const VPRegionBlock* loop) {
            return loop->loop().duty == Duty::kChannels;
          })};
}

// What the options ask for; else what the plan has become; else the default.
Candidate CandidateFor(const VPlan& plan, const Options& options) {
  const auto loops = plan.VectorLoops();
  const bool has_width = !loops.empty() && !loops.front()->loop().lanes().isScalar();
  Candidate candidate = has_width ? CandidateOf(loops) : Candidate();
  if (options.force_vf != 0 || options.scalable) {
    const unsigned lanes = options.force_vf ? options.force_vf : candidate.vf.getKnownMinValue();
    candidate.vf = llvm::ElementCount::get(lanes, options.scalable);
  }
  if (options.force_uf != 0) candidate.uf = options.force_uf;
  candidate.tail = options.tail.value_or(candidate.tail);
  if (has_width && loops.size() > 1) return candidate;
  const bool halves = candidate.tail == Tail::kEpilogue && candidate.vf.getKnownMinValue() > 2;
  candidate.epilogue_vf = halves ? candidate.vf.divideCoefficientBy(2) : candidate.vf;
  return candidate;
}

// The passes that `job` names, or nothing if it leaves them to the planner.
absl::StatusOr<std::optional<Pipeline>> NamedPasses(const Job& job) {
  if (!job.start_after.empty()) {
    const Pipeline all = EnabledPasses(job.setup);
    const absl::StatusOr<size_t> index = FindPass(all, job.start_after);
    if (!index.ok()) return index.status();
    return Pipeline(all.begin() + *index + 1, all.end());
  }
  if (!job.passes) return std::nullopt;
  const Pipeline all = AllPasses(job.setup);
  Pipeline passes;
  for (const std::string& name : *job.passes) {
    const absl::StatusOr<size_t> index = FindPass(all, name);
    if (!index.ok()) return index.status();
    passes.push_back(all[*index]);
  }
  return passes;
}

void Retarget(PlanInfo& info, llvm::StringRef cpu) {
  if (info.triple.empty()) info.triple = llvm::sys::getDefaultTargetTriple();
  info.cpu = cpu == "native" ? llvm::sys::getHostCPUName() : cpu;
  info.features.clear();
}

}  // namespace

absl::Status RunPlans(const Input& input, const Job& job, llvm::LLVMContext& context) {
  const absl::StatusOr<std::optional<Pipeline>> named = NamedPasses(job);
  if (!named.ok()) return named.status();
  auto plans = ParsePlanFile(input.contents, input.name, context);
  if (!plans.ok()) return plans.status();
  const Options& options = job.setup.options;
  if (options.off) return absl::OkStatus();
  llvm::erase_if(*plans, [&](const auto& plan) {
    return !NamesFunction(options.function, plan->info().function);
  });
  if (plans->empty() && !options.function.empty()) {
    return BadFile(input.name, "there is no plan of a function '" + options.function + "'");
  }

  const Pipeline pipeline = EnabledPasses(job.setup);
  SourceFiles sources;
  for (std::unique_ptr<VPlan>& plan : *plans) {
    if (!job.cpu.empty()) Retarget(plan->info(), job.cpu);
    const absl::StatusOr<std::unique_ptr<Target>> target = CreatePlanTarget(plan->info(), context);
    if (!target.ok()) return BadFile(input.name, MessageOf(target.status()));
    LoopPosition position = PositionOf(*plan);
    position.block = !*named && IsBlockAsImported(*plan);
    LoopAttempt attempt(job.setup, position, nullptr);
    if (position.block) {
      attempt.Plan(*plan, **target, EnabledBlockPasses(job.setup));
    } else if (!*named && IsAsImported(*plan)) {
      attempt.Plan(*plan, **target, pipeline);
    } else {
      const Candidate candidate = CandidateFor(*plan, options);
      attempt.Transform(std::move(plan), **target, named->value_or(Pipeline()), candidate);
    }
    attempt.Decide(&sources);
  }
  return absl::OkStatus();
}

absl::StatusOr<LoopReport> ComparePlans(const Input& input) {
  llvm::LLVMContext context;
  const auto plans = ParsePlanFile(input.contents, input.name, context);
  if (!plans.ok()) return plans.status();
  if (plans->size() < 2) return BadFile(input.name, "there must be two plans to compare");

  LoopReport report = {.position = PositionOf(*plans->front())};
  StepChecker checker(*plans->front());
  for (size_t i = 1; i < plans->size(); ++i) {
    if (const auto mismatch = checker.Check("plan " + std::to_string(i + 1), *(*plans)[i])) {
      report.verdict = LoopReport::Verdict::kFailed;
      report.cause = llvm::StringRef(mismatch->Describe()).rtrim().str();
      return report;
    }
  }
  report.verdict = LoopReport::Verdict::kVectorized;
  report.why_unchecked = checker.WhyUnchecked().value_or("");
  report.checked = report.why_unchecked.empty();
  return report;
}

}  // namespace vplan
