#include "driver/llvm/reshape_nests.h"

#include "driver/common/nest_steps.h"
#include "driver/dispatch/worth.h"
#include "driver/llvm/nest_monitor.h"
#include "driver/llvm/split_range.h"
#include "driver/planner/function_target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include "passes/reshape/reshape.h"
#include "vplan/codegen/nests/emit_nest.h"
#include "vplan/frontend/frontend.h"
#include "vplan/frontend/loop_profile.h"
#include "vplan/frontend/nests/import_nest.h"
#include "vplan/frontend/platform.h"
#include "vplan/frontend/windows.h"

namespace vplan {
namespace {

using llvm::BasicBlock;

// Each change has the analyses of the function computed again.
constexpr unsigned kMaxChanges = 32;
constexpr unsigned kMaxSplitHeight = 4;
// A split has more loops to start, and makes the code larger.
constexpr double kMinSplitGain = 1.3;
constexpr double kStretchLoss = 1.5;

PlanInfo InfoOf(const llvm::Function& function) {
  return {.triple = function.getParent()->getTargetTriple().str(),
          .cpu = function.getFnAttribute("target-cpu").getValueAsString().str(),
          .features = function.getFnAttribute("target-features").getValueAsString().str()};
}

bool MayReshape(const llvm::Function& function, const Options& options) {
  // Those who ask for a width or a level mean the loops as they are written.
  return !options.pragmas_only && !options.force_vf && !options.force_uf && !options.tail &&
         !options.force_outer && !options.scalable && !function.hasOptSize() &&
         !function.hasFnAttribute(llvm::Attribute::Cold) &&
         !function.hasFnAttribute(llvm::Attribute::StrictFP) &&
         !function.hasFnAttribute(llvm::Attribute::NoImplicitFloat) && !ScreenTarget(function) &&
         !IsSanitized(function);
}

double SizeOf(const llvm::Loop& loop) {
  size_t size = 0;
  for (const BasicBlock* block : loop.blocks()) size += block->size();
  return static_cast<double>(size);
}

bool TouchesMemory(const llvm::Loop& loop) {
  return llvm::any_of(loop.blocks(), [](const BasicBlock* block) {
    return llvm::any_of(*block, [](const auto& step) { return step.mayReadOrWriteMemory(); });
  });
}

// Whether it goes on from where an earlier loop stopped, which one unrolled by hand leaves little
// for.
bool IsRemainder(const llvm::Loop& loop, const llvm::LoopInfo& loops) {
  return llvm::any_of(loop.getHeader()->phis(), [&](const llvm::PHINode& phi) {
    const auto* start =
        llvm::dyn_cast<llvm::PHINode>(phi.getIncomingValueForBlock(loop.getLoopPreheader()));
    return phi.getType()->isIntegerTy() && start && start->getNumIncomingValues() > 1 &&
           !loops.isLoopHeader(start->getParent());
  });
}

bool MayBeDistributed(const llvm::Loop& loop) {
  size_t stores = 0;
  for (const BasicBlock* block : loop.blocks())
    stores += llvm::count_if(*block, llvm::IsaPred<llvm::StoreInst>);
  return stores > 1;
}

}  // namespace

class ReshapedNests::Reshaper {
 public:
  Reshaper(llvm::Function& function, llvm::FunctionAnalysisManager& analyses, const Setup& setup,
           const Pipeline& pipeline, ReshapedNests& owner)
      : function_(function),
        analyses_(analyses),
        options_(setup.options),
        pipeline_(pipeline),
        notes_(owner.notes_),
        shapes_(owner.shapes_),
        setup_(setup),
        is_trial_(owner.is_trial_),
        info_(InfoOf(function)) {}

  // From the outermost loops inward.
  bool Run() {
    std::vector<llvm::WeakVH> headers;
    for (const llvm::Loop* loop : Loops()) headers.emplace_back(loop->getHeader());
    while (!headers.empty() && changes_ < kMaxChanges) {
      auto* header = llvm::cast_or_null<BasicBlock>(headers.back());
      headers.pop_back();
      if (header && ReadLoopProfile(*Loops().getLoopFor(header)).heat == Heat::kCold) continue;
      if (!header || Reshape(*Loops().getLoopFor(header)) || Split(header)) continue;
      for (const llvm::Loop* child : llvm::reverse(*Loops().getLoopFor(header)))
        headers.emplace_back(child->getHeader());
    }
    return changes_ > 0;
  }

 private:
  template <typename Analysis>
  typename Analysis::Result& Get() {
    return analyses_.getResult<Analysis>(function_);
  }
  llvm::LoopInfo& Loops() { return Get<llvm::LoopAnalysis>(); }
  bool IsEnabled(llvm::StringRef step) const { return !llvm::is_contained(options_.disable, step); }

  const Target& target() {
    if (!target_) target_.emplace(function_, analyses_, info_);
    return target_->target();
  }

  void Refresh() {
    target_.reset();
    analyses_.invalidate(function_, llvm::PreservedAnalyses::none());
    llvm::FunctionPassManager passes;
    passes.addPass(llvm::LoopSimplifyPass());
    passes.addPass(llvm::LCSSAPass());
    passes.run(function_, analyses_);
  }

  // What the planner would gain on `loop` as it is.
  double GainOf(llvm::Loop& loop) {
    auto result = ImportLoop(loop, analyses_, {.declare_simd = options_.declare_simd});
    const auto* imported = std::get_if<ImportedLoop>(&result);
    if (!imported) return 1;
    PlannerOptions options = PlannerOptionsOf(options_);
    options.force = false;
    const Decision decision = PlanLoop(*imported->plan, target(), pipeline_, options, nullptr);
    if (!decision.plan) return 1;
    // Its price leaves out the scalar iterations that follow each stretch.
    const bool stretches = llvm::is_contained(decision.idioms, "in stretches");
    return stretches ? std::max(1.0, decision.gain() / kStretchLoss) : decision.gain();
  }

  // Whether the planner would take `loop` as it is, and not settle for a loop inside it.
  bool GetsPlan(llvm::Loop& loop) {
    const double gain = GainOf(loop);
    return gain > 1 && llvm::none_of(loop, [&](llvm::Loop* child) {
             return GainOf(*child) >= std::min(gain, tuning::kGoodGain);
           });
  }

  void ReportToTrial(const LoopReport& report) {
    for (const auto& observer : setup_.observers) observer->Report(report);
  }

  void Remark(const llvm::Loop& loop, const std::string& text) {
    if (is_trial_) return ReportToTrial(NewShapeOf(loop));
    Get<llvm::OptimizationRemarkEmitterAnalysis>().emit([&] {
      return llvm::OptimizationRemark("vplan", "Reshaped", loop.getStartLoc(), loop.getHeader())
             << text;
    });
  }

  bool Reshape(llvm::Loop& loop) {
    if (!IsEnabled(kReshapeNests) || (loop.isInnermost() && !MayBeDistributed(loop))) return false;
    if (!nest::IsPlainNest(loop) || IsRemainder(loop, Loops())) return false;
    const std::unique_ptr<nest::ImportedNest> imported =
        nest::ImportNest(loop, {Loops(), Get<llvm::DominatorTreeAnalysis>(),
                                Get<llvm::ScalarEvolutionAnalysis>(), Get<llvm::AAManager>()});
    if (!imported) return false;
    const Machine machine = target().machine();
    if (machine.vector_bits == 0) return false;
    nest::History history;
    const bool is_watched = !is_trial_ && WantsShapes(setup_);
    auto reshaping =
        nest::Reshape(imported->tree, target(), options_.force, is_watched ? &history : nullptr);
    if (reshaping && reshaping->yields_to_plan && GetsPlan(loop)) reshaping.reset();
    if (!reshaping) history.chosen = 0;
    const trace::Nest shapes = MonitorShapes(setup_, loop, *imported, history);
    if (!reshaping || shapes.Broken()) {
      if (!shapes.empty()) shapes_.emplace_back(loop.getHeader(), shapes);
      return false;
    }

    const std::string steps = llvm::join(reshaping->steps, ", ");
    Remark(loop, "reshaped nest (" + steps + ")");
    for (const llvm::Loop* part : loop.getLoopsInPreorder()) {
      const std::string what = part == &loop ? ": " + steps : "";
      notes_.push_back({part->getHeader(),
                        "this runs only if the guard of the reshaped nest fails" + what,
                        "the reshaped nest runs in its place, unless its guard fails" + what});
      if (!shapes.empty())
        shapes_.emplace_back(part->getHeader(), shapes).second.replaces_loop = true;
    }
    const std::vector<BasicBlock*> blocks = nest::EmitNest(
        imported->tree, loop, Expand(imported->parameters, loop), Isa(info_, options_.portable));
    imported->borrowed.clear();
    AllowVectorsIn(blocks, machine);
    ++changes_;
    Refresh();
    for (BasicBlock* block : blocks) {
      llvm::Loop* home = Loops().getLoopFor(block);
      if (!home || home->getHeader() != block) continue;
      notes_.push_back({block, "it is part of the reshaped nest"});
      if (!shapes.empty()) shapes_.emplace_back(block, shapes);
    }
    return true;
  }

  std::map<nest::Symbol, llvm::Value*> Expand(
      const std::map<nest::Symbol, const llvm::SCEV*>& parameters, const llvm::Loop& loop) {
    llvm::SCEVExpander expander(Get<llvm::ScalarEvolutionAnalysis>(), "nest");
    std::map<nest::Symbol, llvm::Value*> values;
    for (const auto [symbol, value] : parameters) {
      values[symbol] =
          expander.expandCodeFor(value, value->getType(), loop.getLoopPreheader()->getTerminator());
    }
    return values;
  }

  void AllowVectorsIn(const std::vector<BasicBlock*>& blocks, const Machine& machine) {
    auto has_vectors = [](const BasicBlock* block) {
      return llvm::any_of(*block, [](const auto& value) { return value.getType()->isVectorTy(); });
    };
    if (llvm::none_of(blocks, has_vectors)) return;
    llvm::AttributeFuncs::updateMinLegalVectorWidthAttr(function_, machine.vector_bits);
    if (is_trial_) ReportToTrial(TileOf(machine.vector_bits));
  }

  bool Split(BasicBlock* header) {
    llvm::Loop* loop = Loops().getLoopFor(header);
    const auto nest = loop->getLoopsInPreorder();
    if (!IsEnabled(kSplitRanges) || nest.size() > kMaxSplitHeight ||
        IsWindow(*loop, Get<llvm::ScalarEvolutionAnalysis>()))
      return false;
    const auto cuts = SplitRange::Find(*loop, Get<llvm::ScalarEvolutionAnalysis>(), Loops());
    if (!cuts) return false;
    // The planner does not know that the guard of a loop that crosses itself always fails, nor
    // what it costs to run in stretches.
    double before = 1;
    if (!cuts->crosses_memory && !SlidesWindow(*loop, Get<llvm::ScalarEvolutionAnalysis>())) {
      for (llvm::Loop* part : nest) before = std::max(before, GainOf(*part));
    }
    if (!loop->isInnermost() && before >= tuning::kGoodGain) return false;

    const double size = SizeOf(*loop);
    // The cuts may lie anywhere, and the loop does well enough with masks.
    if (cuts->is_guess && cuts->pieces.size() > 1 && before > 1) return false;

    MarkWindows(*loop, Get<llvm::ScalarEvolutionAnalysis>());
    SplitRange split(*loop, *cuts, Get<llvm::ScalarEvolutionAnalysis>());
    ++changes_;
    Refresh();
    // A piece that does nothing will be deleted.
    double after = 0;
    for (BasicBlock* piece : split.pieces()) {
      llvm::Loop& part = *Loops().getLoopFor(piece);
      if (!TouchesMemory(part)) continue;
      // Its gain is against scalar code that has lost its clamps too.
      double gain = GainOf(part);
      if (gain > 1) gain *= std::max(1.0, size / SizeOf(part));
      after = after == 0 ? gain : std::min(after, gain);
    }
    if (after < before * (options_.force ? 1 : kMinSplitGain)) {
      split.Undo();
      Refresh();
      return false;
    }
    const std::string where = split.pieces().size() == 1 ? "its borders" : "a crossing point";
    Remark(*Loops().getLoopFor(header), "reshaped nest (split at " + where + ")");
    for (BasicBlock* piece : split.pieces())
      notes_.push_back({piece, "this is a piece of a loop that is split at " + where});
    // What is left is a few iterations, unless the cuts lie elsewhere than they seem to.
    if (!cuts->is_guess || before == 1) {
      for (llvm::Loop* part : Loops().getLoopFor(split.rest())->getLoopsInPreorder())
        llvm::addStringMetadataToLoop(part, "llvm.loop.isvectorized", 1);
    }
    split.Keep();
    Refresh();
    return true;
  }

  llvm::Function& function_;
  llvm::FunctionAnalysisManager& analyses_;
  const Options& options_;
  const Pipeline& pipeline_;
  std::vector<Note>& notes_;
  Shapes& shapes_;
  const Setup& setup_;
  const bool is_trial_;
  const PlanInfo info_;
  std::optional<FunctionTarget> target_;
  unsigned changes_ = 0;
};

void ReshapedNests::Run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                        const Setup& setup, const Pipeline& pipeline) {
  if (MayReshape(function, setup.options) &&
      !NestsTooDeeply(analyses.getResult<llvm::LoopAnalysis>(function)))
    changed_ = Reshaper(function, analyses, setup, pipeline, *this).Run();
}

void ReshapedNests::Explain(const PlannedLoop& planned) const {
  for (const Note& note : notes_) {
    if (note.header != planned.loop->getHeader()) continue;
    LoopAttempt& attempt = *planned.attempt;
    const std::string& reason = attempt.report().level_reason;
    if (attempt.plan()) {
      attempt.set_level_reason(reason.empty() ? note.if_vectorized
                                              : reason + "; " + note.if_vectorized);
    } else if (!note.if_not.empty()) {
      attempt.Yield(note.if_not);
    }
  }
  for (const auto& [header, shapes] : shapes_) {
    if (header == planned.loop->getHeader()) planned.attempt->Shaped(shapes);
  }
}

bool ReshapedNests::IsFallback(const llvm::Loop& loop) const {
  return llvm::any_of(notes_, [&](const Note& note) {
    return note.header == loop.getHeader() && !note.if_not.empty();
  });
}

}  // namespace vplan
