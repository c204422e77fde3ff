#include "driver/llvm/loop_counters.h"

#include "driver/common/files.h"
#include "driver/common/loop_position.h"
#include "driver/common/refusal_text.h"
#include "driver/llvm/countdown.h"
#include "driver/report/sites.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::SCEV;
using llvm::Value;

// LLVM unrolls a loop with a constant count up to these, and a counter would cost as much as it.
constexpr unsigned kShortInnerLoop = 64;
constexpr unsigned kShortLoop = 16;

// "the exit at 12:9", after the branch that leads to `target`.
std::string NameOfEdge(const char* noun, const BasicBlock& target) {
  for (const BasicBlock* from : llvm::predecessors(&target)) {
    const llvm::DILocation* at = InUserCode(from->getTerminator()->getDebugLoc());
    if (at && at->getLine() != 0)
      return llvm::formatv("{0} at {1}:{2}", noun, at->getLine(), at->getColumn());
  }
  return noun;
}

uint64_t AddEvent(std::string what, SiteKind kind, const Finding& finding,
                  std::vector<Event>& events) {
  const uint64_t site = SiteOf(finding.id, kind, what);
  if (std::ranges::find(events, what, &Event::what) == events.end())
    events.push_back({std::move(what)});
  return site;
}

// Null if that needs a value from within another loop, whose plan knows all its uses already.
Value* ExpandBefore(const llvm::Loop& loop, const SCEV* expression,
                    llvm::FunctionAnalysisManager& analyses) {
  llvm::Function& function = *loop.getHeader()->getParent();
  const llvm::LoopInfo& loops = analyses.getResult<llvm::LoopAnalysis>(function);
  llvm::Instruction* end = loop.getLoopPreheader()->getTerminator();
  auto lies_in_other_loop = [&](const SCEV* part) {
    const auto* leaf = dyn_cast<llvm::SCEVUnknown>(part);
    const auto* def = leaf ? dyn_cast<llvm::Instruction>(leaf->getValue()) : nullptr;
    const auto* walk = dyn_cast<llvm::SCEVAddRecExpr>(part);
    const llvm::Loop* owner = def    ? loops.getLoopFor(def->getParent())
                              : walk ? walk->getLoop()
                                     : nullptr;
    return owner && !owner->contains(end);
  };
  llvm::SCEVExpander expander(analyses.getResult<llvm::ScalarEvolutionAnalysis>(function),
                              "vplan.trips");
  if (isa<llvm::SCEVCouldNotCompute>(expression) ||
      llvm::SCEVExprContains(expression, lies_in_other_loop) ||
      !expander.isSafeToExpandAt(expression, end)) {
    return nullptr;
  }
  return expander.expandCodeFor(expression, nullptr, end);
}

// A phi that tells the number of the iteration, and its step. Null if there is none.
std::pair<llvm::PHINode*, int64_t> FindInduction(const llvm::Loop& loop,
                                                 llvm::ScalarEvolution& evolution) {
  for (llvm::PHINode& phi : loop.getHeader()->phis()) {
    if (!phi.getType()->isPointerTy() && !phi.getType()->isIntegerTy(32) &&
        !phi.getType()->isIntegerTy(64))
      continue;
    const auto* walk = dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(&phi));
    const auto* step = walk && walk->getLoop() == &loop && walk->isAffine()
                           ? dyn_cast<llvm::SCEVConstant>(walk->getOperand(1))
                           : nullptr;
    if (step && step->getAPInt().isSignedIntN(12)) return {&phi, step->getAPInt().getSExtValue()};
  }
  return {};
}

void MarkCode(const llvm::Loop& loop, llvm::StringRef id) {
  llvm::DISubprogram* function = loop.getHeader()->getParent()->getSubprogram();
  if (!function) return;
  llvm::LLVMContext& context = function->getContext();
  auto* file = llvm::DIFile::get(context, (kLoopFilePrefix + id).str(), "");
  const llvm::DebugLoc mark = llvm::DILocation::get(
      context, 1, 0, llvm::DILexicalBlockFile::get(context, function, file, 0));
  for (BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& instruction : *block) instruction.setDebugLoc(mark);
  }
}

}  // namespace

LoopCounters::LoopCounters(llvm::Function& function, llvm::ArrayRef<PlannedLoop> loops,
                           const ReshapedNests& reshaped, llvm::FunctionAnalysisManager& analyses,
                           SourceFiles& sources)
    : function_(function), sources_(sources) {
  const llvm::DISubprogram* subprogram = function.getSubprogram();
  llvm::DenseMap<const llvm::Loop*, size_t> indices;
  for (const PlannedLoop& planned : loops) {
    indices[planned.loop] = findings_.size();
    Finding& finding = findings_.emplace_back(Finding::Of(planned.attempt->report(), sources));
    finding.measured.emplace();
    is_fallback_.push_back(reshaped.IsFallback(*planned.loop));
    if (subprogram && subprogram->getUnit())
      finding.unit =
          ResolvePath(subprogram->getUnit()->getDirectory(), subprogram->getUnit()->getFilename());
  }

  // For each loop of a reshaped nest, the id of the outermost, whose report tells the new shape.
  llvm::StringMap<std::string> roots;
  for (const auto [planned, finding] : llvm::zip(loops, findings_)) {
    if (!reshaped.IsFallback(*planned.loop)) continue;
    const llvm::Loop* root = planned.loop;
    while (root->getParentLoop() && reshaped.IsFallback(*root->getParentLoop()))
      root = root->getParentLoop();
    roots[finding.id] = findings_[indices.lookup(root)].id;
  }

  std::vector<std::pair<const llvm::Loop*, std::string>> marks;
  llvm::SmallPtrSet<const llvm::Loop*, 8> in_plans;
  for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
    // The time and the counts of a nest that is vectorized as a whole are its outer loop's.
    if (in_plans.contains(loop->getParentLoop())) {
      in_plans.insert(loop);
      continue;
    }
    const auto index = indices.find(loop);
    // A copy of a nest that got no plan has no finding, and counts for the nest.
    Finding copy = {.id = IdOf(PositionOf(*loop), sources), .measured = Measurement()};
    Finding& finding = index == indices.end() ? copy : findings_[index->second];
    // The loops of a tile have no plan, and their counts are not the source's.
    if (index == indices.end() && roots.contains(finding.id)) {
      marks.emplace_back(loop, roots[finding.id]);
      continue;
    }
    const bool has_plan = finding.vectorized();
    if (has_plan) in_plans.insert(loop);
    marks.emplace_back(loop, finding.id);
    CountRuns(*loop, has_plan, analyses, finding);
    if (index == indices.end() || !finding.measured->counted || !loop->isInnermost()) continue;
    for (BasicBlock* aside : loops[index->second].source.asides) {
      if (aside->getFirstInsertionPt() == aside->end()) continue;
      llvm::IRBuilder<> builder(aside, aside->getFirstInsertionPt());
      MarkEvent(AddEvent(NameOfEdge("the side exit", *aside), SiteKind::kSideExit, finding,
                         finding.measured->side_exits),
                builder.getInt64(1), builder.getTrue(), builder);
    }
  }
  for (const auto& [loop, id] : marks) MarkCode(*loop, id);
}

void LoopCounters::CountRuns(llvm::Loop& loop, bool has_plan,
                             llvm::FunctionAnalysisManager& analyses, Finding& finding) {
  auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function_);
  const unsigned constant = evolution.getSmallConstantTripCount(&loop);
  if (!loop.isLoopSimplifyForm() ||
      (constant != 0 && constant <= (loop.isOutermost() ? kShortLoop : kShortInnerLoop) &&
       loop.isInnermost())) {
    return;
  }
  llvm::IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
  llvm::Type* wide = builder.getInt64Ty();
  auto trips_of = [&](Value* repeats) {
    return builder.CreateAdd(builder.CreateZExtOrTrunc(repeats, wide), builder.getInt64(1));
  };
  Value* count = loop.getExitingBlock()
                     ? ExpandBefore(loop, evolution.getBackedgeTakenCount(&loop), analyses)
                     : nullptr;
  if (count) {
    finding.measured->counted = true;
    return MarkEvent(SiteOf(finding.id, SiteKind::kRun), trips_of(count), builder.getTrue(),
                     builder);
  }

  // A vector loop leaves an early exit to the source loop, whose induction then tells the count.
  // Else it runs to the end.
  const auto [phi, step] = FindInduction(loop, evolution);
  llvm::SmallVector<BasicBlock*> exits;
  loop.getUniqueExitBlocks(exits);
  if ((!phi && has_plan) || exits.empty()) return;
  llvm::Type* type = phi && phi->getType()->isIntegerTy() ? phi->getType() : wide;
  auto number = [&](Value* value) { return builder.CreatePtrToInt(value, type); };
  llvm::AllocaInst* latest = NewVariable(type);
  Value* start =
      phi ? number(phi->getIncomingValueForBlock(loop.getLoopPreheader())) : builder.getInt64(1);
  Value* most =
      has_plan ? ExpandBefore(loop, evolution.getSymbolicMaxBackedgeTakenCount(&loop), analyses)
               : nullptr;
  Value* end =
      most ? builder.CreateAdd(start, builder.CreateMul(builder.CreateZExtOrTrunc(most, type),
                                                        llvm::ConstantInt::getSigned(type, step)))
           : start;
  builder.CreateStore(phi ? end : builder.getInt64(0), latest);
  builder.SetInsertPoint(loop.getHeader(), loop.getHeader()->getFirstInsertionPt());
  builder.CreateStore(
      phi ? number(phi) : builder.CreateAdd(builder.CreateLoad(wide, latest), builder.getInt64(1)),
      latest);
  for (BasicBlock* exit : exits) {
    if (exit->getFirstInsertionPt() == exit->end()) continue;
    builder.SetInsertPoint(exit, exit->getFirstInsertionPt());
    Value* last = builder.CreateLoad(type, latest);
    Value* distance = step < 0 ? builder.CreateSub(start, last) : builder.CreateSub(last, start);
    MarkEvent(
        AddEvent(NameOfEdge("the exit", *exit), SiteKind::kExit, finding, finding.measured->exits),
        trips_of(
            builder.CreateUDiv(distance, llvm::ConstantInt::get(type, phi ? std::abs(step) : 1))),
        builder.getTrue(), builder);
  }
  finding.measured->counted = true;
}

llvm::AllocaInst* LoopCounters::NewVariable(llvm::Type* type) {
  BasicBlock& entry = function_.getEntryBlock();
  return variables_.emplace_back(llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type));
}

void LoopCounters::AddGuard(size_t loop, const VPRecipe& guard, Value* holds) {
  Finding& finding = findings_[loop];
  // The other sections test again what the main one does.
  const bool repeats = llvm::any_of(guard.plan().VectorLoops(), [&](VPRegionBlock* vector) {
    const std::optional<Section> section = Section::Around(*vector);
    return section && section->check == guard.parent() && vector->loop().duty != Duty::kMain;
  });
  if (repeats || !finding.measured->counted || finding.position.places.empty()) return;
  guards_.push_back(
      {holds, AddEvent(QuoteAccesses(guard.note(), finding.position.places.front().path, sources_),
                       SiteKind::kFailedGuard, finding, finding.measured->failed_guards)});
}

std::vector<Finding> LoopCounters::Finish() {
  for (const auto& [holds, site] : guards_) {
    auto* test = dyn_cast_or_null<llvm::Instruction>(holds);
    if (!test || !test->getInsertionPointAfterDef()) continue;
    llvm::IRBuilder<> builder(test->getParent(), *test->getInsertionPointAfterDef());
    builder.SetCurrentDebugLocation(test->getDebugLoc());
    MarkEvent(site, builder.getInt64(1), builder.CreateNot(test), builder);
  }
  llvm::DominatorTree dominators(function_);
  llvm::PromoteMemToReg(variables_, dominators);
  EmitEvents(function_);

  // A loop of a reshaped nest speaks for its fallback, which has its id.
  llvm::StringSet<> ids;
  for (const auto [finding, is_fallback] : llvm::zip(findings_, is_fallback_)) {
    if (!is_fallback) ids.insert(finding.id);
  }
  std::vector<Finding> findings;
  for (const auto [finding, is_fallback] : llvm::zip(findings_, is_fallback_)) {
    if (!is_fallback || !ids.contains(finding.id)) findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace vplan
