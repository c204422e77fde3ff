#include "vplan/frontend/facts.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "vplan/frontend/forecast.h"
#include "vplan/frontend/platform.h"
#include "vplan/frontend/screen.h"
#include "vplan/frontend/usual_runs.h"

namespace vplan {
namespace {

using llvm::ScalarEvolution;
using llvm::SCEV;
using llvm::SCEVCouldNotCompute;

// How far an exit condition is taken apart.
constexpr unsigned kMaxConditionDepth = 4;

struct Count {
  const SCEV* back_edges;
  llvm::SmallVector<const llvm::SCEVPredicate*> predicates;
};

// A count may rest on the counter meeting its bound, and not stepping over it. That is no fair
// guess if the loop has another way out, as one that takes two elements at a time has.
Count UnlessDoubtful(Count count, const llvm::Loop& loop, ScalarEvolution& evolution) {
  const bool is_doubtful =
      !loop.getExitingBlock() &&
      llvm::any_of(count.predicates, llvm::IsaPred<llvm::SCEVComparePredicate>);
  return is_doubtful ? Count{evolution.getCouldNotCompute()} : count;
}

Count CountWhole(const llvm::Loop& loop, const llvm::BasicBlock* block,
                 ScalarEvolution& evolution) {
  Count count{evolution.getExitCount(&loop, block)};
  if (isa<SCEVCouldNotCompute>(count.back_edges)) {
    count.back_edges = evolution.getPredicatedExitCount(&loop, block, &count.predicates);
  }
  return UnlessDoubtful(count, loop, evolution);
}

Count CountPart(const llvm::Loop& loop, llvm::Value* condition, bool if_true,
                ScalarEvolution& evolution) {
  auto limit = [&](bool predicated) {
    const ScalarEvolution::ExitLimit found = evolution.computeExitLimitFromCond(
        &loop, condition, if_true, /*ControlsOnlyExit=*/false, predicated);
    return Count{found.ExactNotTaken, llvm::to_vector(found.Predicates)};
  };
  Count count = limit(false);
  return isa<SCEVCouldNotCompute>(count.back_edges) ? UnlessDoubtful(limit(true), loop, evolution)
                                                    : count;
}

// A variable that is private to each iteration is one `alloca` in the IR, and front ends mark its
// accesses as parallel like any other.
bool WritesLocalVariable(const llvm::Loop& loop) {
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      const auto* store = dyn_cast<llvm::StoreInst>(&instruction);
      if (!store) continue;
      llvm::SmallVector<const llvm::Value*> objects;
      llvm::getUnderlyingObjects(store->getPointerOperand(), objects, nullptr, /*MaxLookup=*/64);
      if (llvm::any_of(objects, llvm::IsaPred<llvm::AllocaInst>)) return true;
    }
  }
  return false;
}

// What `index` can be if the loads behind it give any bits at all. A lane that the source never
// runs may break each promise that is not in the operations themselves.
std::optional<llvm::ConstantRange> RangeOfAnyLane(const llvm::Value* index, const llvm::Loop& nest,
                                                  unsigned depth = 0) {
  constexpr unsigned kMaxSteps = 5;
  const auto* step = dyn_cast<llvm::Instruction>(index);
  if (!step || !index->getType()->isIntegerTy() || depth == kMaxSteps) return std::nullopt;
  if (isa<llvm::LoadInst>(step) && step->getParent() == nest.getHeader())
    return llvm::ConstantRange::getFull(BitsOf(index->getType()));
  const auto* constant =
      step->isBinaryOp() ? dyn_cast<llvm::ConstantInt>(step->getOperand(1)) : nullptr;
  const std::optional<llvm::ConstantRange> input =
      constant || isa<llvm::ZExtInst>(step) ? RangeOfAnyLane(step->getOperand(0), nest, depth + 1)
                                            : std::nullopt;
  if (!input) return std::nullopt;
  if (!constant) {
    if (step->hasNonNeg() && !input->isAllNonNegative()) return std::nullopt;
    return input->zeroExtend(BitsOf(index->getType()));
  }
  if (step->getOpcode() == llvm::Instruction::And) return input->binaryAnd(constant->getValue());
  if (step->getOpcode() == llvm::Instruction::URem && !constant->isZero())
    return input->urem(constant->getValue());
  if (step->getOpcode() == llvm::Instruction::LShr && !step->isExact() &&
      constant->getValue().ult(input->getBitWidth()))
    return input->lshr(constant->getValue());
  return std::nullopt;
}

// Whether every value of its index lies within its array, as a byte does in one of 256.
bool StaysInTable(const llvm::LoadInst& load, const llvm::Loop& nest) {
  constexpr unsigned kMaxIndexBits = 16;
  const auto* element = dyn_cast<llvm::GetElementPtrInst>(load.getPointerOperand());
  if (!element || element->getNumIndices() != 1 ||
      !nest.isLoopInvariant(element->getPointerOperand()) ||
      element->getSourceElementType() != load.getType())
    return false;
  const std::optional<llvm::ConstantRange> range = RangeOfAnyLane(element->getOperand(1), nest);
  if (!range || !range->isAllNonNegative() || range->getActiveBits() > kMaxIndexBits) return false;
  const llvm::DataLayout& layout = load.getDataLayout();
  const uint64_t entries = range->getUnsignedMax().getZExtValue() + 1;
  return llvm::isDereferenceableAndAlignedPointer(
      element->getPointerOperand(), load.getAlign(),
      llvm::APInt(kIndexBits, entries * layout.getTypeAllocSize(load.getType())), layout);
}

// Whether `address` is in memory that the function was handed with no word of its size.
bool HasUnknownSize(const SCEV* address, const Analyses& analyses) {
  const auto* base = dyn_cast<llvm::SCEVUnknown>(analyses.evolution.getPointerBase(address));
  if (!base || !isa<llvm::Argument, llvm::LoadInst>(base->getValue())) return false;
  bool may_be_null = false;
  bool may_be_freed = false;
  return base->getValue()->getPointerDereferenceableBytes(analyses.evolution.getDataLayout(),
                                                          may_be_null, may_be_freed) == 0 &&
         analyses.assumptions.assumptionsFor(base->getValue()).empty();
}

}  // namespace

Facts::Facts(llvm::Loop& nest, const MainPath& path, const Analyses& analyses, ValueMap& values)
    : nest_(nest),
      path_(path),
      analyses_(analyses),
      values_(values),
      plain_(nest, analyses, values, /*freeze=*/false),
      frozen_(nest, analyses, values, /*freeze=*/true) {
  llvm::SmallVector<llvm::BasicBlock*> exiting;
  nest.getExitingBlocks(exiting);
  for (const llvm::BasicBlock* block : exiting) {
    const SCEV* bound =
        analyses.evolution.getExitCount(&nest, block, ScalarEvolution::SymbolicMaximum);
    if (!isa<SCEVCouldNotCompute>(bound)) uncounted_bounds_.insert(block);
  }
}

LoopAttributes Facts::AttributesOf(llvm::Loop& loop) const {
  LoopAttributes attributes;
  attributes.parallel = loop.isAnnotatedParallel() && !WritesLocalVariable(loop);
  ScalarEvolution& evolution = analyses_.evolution;
  if (const auto* bound =
          dyn_cast<llvm::SCEVConstant>(evolution.getConstantMaxBackedgeTakenCount(&loop));
      bound && bound->getAPInt().isIntN(kIndexBits - 2)) {
    attributes.max_trips = bound->getAPInt().getZExtValue() + 1;
  }
  Forecast(loop, evolution, attributes);
  attributes.resumes = Resumes(loop);
  if (attributes.resumes) attributes.scalar_start = path_.scalar_start;
  AddUsualRuns(loop, path_, analyses_, attributes);
  attributes.origin = {OriginOf(*loop.getLoopLatch()->getTerminator()).handle};
  if (const llvm::DebugLoc start = loop.getStartLoc()) {
    attributes.origin.line = start.getLine();
    attributes.origin.column = start.getCol();
  }
  return attributes;
}

VPValue* Facts::StartOf(llvm::PHINode& phi, const llvm::Loop& loop) {
  if (!Resumes(loop)) return values_.Get(phi.getIncomingValueForBlock(loop.getLoopPreheader()));
  if (VPValue* known = starts_.lookup(&phi)) return known;
  VPValue* start = ResumedStartOf(phi);
  return starts_[&phi] = start;
}

VPValue* Facts::ResumedStartOf(llvm::PHINode& phi) {
  namespace pm = llvm::PatternMatch;
  const llvm::Loop& loop = nest_;
  llvm::Value* first = phi.getIncomingValueForBlock(loop.getLoopPreheader());

  // A counter is a function of the iteration, as the trip count is.
  ScalarEvolution& evolution = analyses_.evolution;
  VPBuilder entry = VPBuilder::AtEnd(values_.plan().entry());
  const bool may_count = evolution.isSCEVable(phi.getType()) && BitsOf(phi.getType()) <= kIndexBits;
  const auto* counter =
      may_count ? dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(&phi)) : nullptr;
  if (counter && counter->getLoop() == &loop && counter->isAffine()) {
    if (VPValue* step = frozen_.Expand(counter->getOperand(1)))
      return entry.Induction(values_.Get(first), step, values_.FirstIteration(loop.getHeader()));
  }
  // LLVM keeps a wide copy beside a narrow counter that may wrap.
  llvm::Value* next = nullptr;
  if (pm::match(phi.getIncomingValueForBlock(loop.getLoopLatch()), pm::m_ZExt(pm::m_Value(next)))) {
    for (llvm::PHINode& narrow : loop.getHeader()->phis()) {
      if (narrow.getIncomingValueForBlock(loop.getLoopLatch()) == next &&
          evolution.getSCEV(first) ==
              evolution.getZeroExtendExpr(
                  evolution.getSCEV(narrow.getIncomingValueForBlock(loop.getLoopPreheader())),
                  phi.getType())) {
        return entry.Resize(StartOf(narrow, loop), phi.getType(), /*is_signed=*/false);
      }
    }
  }
  return values_.LiveInFor(&phi);
}

VPValue* Facts::PlainCondition(const Exit& exit, llvm::Value* condition, bool if_true) {
  VPValue* value = values_.Get(condition);
  return if_true ? value : exit.builder.Not(value);
}

// Null if no part of the condition can be counted.
VPValue* Facts::CountedCondition(const Exit& exit, llvm::Value* condition, bool if_true,
                                 unsigned depth) {
  ScalarEvolution& evolution = analyses_.evolution;
  const Count count = depth == 0 ? CountWhole(exit.loop, exit.block, evolution)
                                 : CountPart(exit.loop, condition, if_true, evolution);
  // Were this count poison, the source would branch on poison in its first iteration.
  const bool always_tested =
      depth == 0 && &exit.loop == &nest_ && nest_.getExitingBlock() == exit.block && !path_.resumes;
  ScevExpander& expander = always_tested ? plain_ : frozen_;
  VPBuilder entry = VPBuilder::AtEnd(values_.plan().entry());
  VPValue* back_edges = expander.Expand(count.back_edges);
  if (back_edges && back_edges->bits() <= kIndexBits) {
    back_edges = entry.Resize(back_edges, values_.plan().index_type(), false);
    VPValue* valid = values_.plan().GetBool(true);
    for (const llvm::SCEVPredicate* predicate : count.predicates) {
      VPValue* holds = valid ? expander.Check(predicate, exit.loop, back_edges) : nullptr;
      valid = holds ? entry.And(valid, holds) : nullptr;
    }
    if (valid) {
      if (&exit.loop == &nest_ && count.predicates.empty() &&
          count.back_edges ==
              evolution.getExitCount(&nest_, exit.block, ScalarEvolution::SymbolicMaximum)) {
        uncounted_bounds_.erase(exit.block);
      }
      latch_is_counted_ |=
          depth == 0 && count.predicates.empty() && exit.block == nest_.getLoopLatch();
      if (Resumes(exit.loop))
        back_edges = entry.Sub(back_edges, values_.FirstIteration(nest_.getHeader()));
      return exit.builder.Value(Opcode::kCounted,
                                {PlainCondition(exit, condition, if_true), back_edges, valid},
                                valid->type());
    }
  }

  namespace pm = llvm::PatternMatch;
  llvm::Value* a = nullptr;
  llvm::Value* b = nullptr;
  if (depth == kMaxConditionDepth || exit.loop.isLoopInvariant(condition)) return nullptr;
  if (pm::match(condition, pm::m_Not(pm::m_Value(a)))) {
    return CountedCondition(exit, a, !if_true, depth + 1);
  }
  const bool either_leaves =
      if_true ? pm::match(condition, pm::m_LogicalOr(pm::m_Value(a), pm::m_Value(b)))
              : pm::match(condition, pm::m_LogicalAnd(pm::m_Value(a), pm::m_Value(b)));
  if (!either_leaves) return nullptr;
  VPValue* first = CountedCondition(exit, a, if_true, depth + 1);
  VPValue* second = CountedCondition(exit, b, if_true, depth + 1);
  if (!first && !second) return nullptr;
  if (!first) first = PlainCondition(exit, a, if_true);
  if (!second) second = PlainCondition(exit, b, if_true);
  return exit.builder.Or(first, second);
}

VPValue* Facts::ExitCondition(const llvm::Loop& loop, const llvm::BranchInst& branch,
                              VPBuilder& builder) {
  const Exit exit{loop, branch.getParent(), builder};
  const bool if_true = !loop.contains(branch.getSuccessor(0));
  VPValue* counted = analyses_.dominators.dominates(exit.block, loop.getLoopLatch())
                         ? CountedCondition(exit, branch.getCondition(), if_true, 0)
                         : nullptr;
  return counted ? counted : PlainCondition(exit, branch.getCondition(), if_true);
}

Flags Facts::IncrementFlags(const llvm::Loop& loop, llvm::PHINode& phi) const {
  namespace pm = llvm::PatternMatch;
  llvm::Value* increment = phi.getIncomingValueForBlock(loop.getLoopLatch());
  llvm::Value* step = nullptr;
  if (!pm::match(increment, pm::m_c_Add(pm::m_Specific(&phi), pm::m_Value(step))) ||
      !loop.isLoopInvariant(step)) {
    return 0;
  }
  const auto* recurrence = dyn_cast<llvm::SCEVAddRecExpr>(analyses_.evolution.getSCEV(&phi));
  if (!recurrence || recurrence->getLoop() != &loop) return 0;
  // The recurrence's flags do not cover the last increment, which only other users see.
  const SCEV::NoWrapFlags flags = increment->hasOneUse()
                                      ? recurrence->getNoWrapFlags()
                                      : analyses_.evolution
                                            .getStrengthenedNoWrapFlagsFromBinOp(
                                                cast<llvm::OverflowingBinaryOperator>(increment))
                                            .value_or(SCEV::FlagAnyWrap);
  return (flags & SCEV::FlagNUW ? kNuw : Flags{0}) | (flags & SCEV::FlagNSW ? kNsw : Flags{0});
}

// A side exit that always comes back does not keep the source from any later iteration.
bool Facts::IsSureToRun(llvm::LoadInst& load) const {
  if (!path_.resumes || !path_.always_returns || !latch_is_counted_) return false;
  ScalarEvolution& evolution = analyses_.evolution;
  const SCEV* address = evolution.getSCEV(load.getPointerOperand());
  for (const llvm::Loop* loop = analyses_.loops.getLoopFor(load.getParent());;
       loop = loop->getParentLoop()) {
    if (loop->getExitingBlock() != loop->getLoopLatch() ||
        !analyses_.dominators.dominates(load.getParent(), loop->getLoopLatch()))
      return false;
    const auto* walk = dyn_cast<llvm::SCEVAddRecExpr>(address);
    if (walk && walk->getLoop() == loop && walk->isAffine() &&
        evolution.isLoopInvariant(walk->getOperand(1), &nest_))
      address = walk->getStart();
    if (loop == &nest_) return evolution.isLoopInvariant(address, &nest_);
    if (!evolution.hasLoopInvariantBackedgeTakenCount(loop) ||
        !evolution.isLoopInvariant(evolution.getBackedgeTakenCount(loop), &nest_))
      return false;
  }
}

bool Facts::IsSafe(llvm::LoadInst& load) const {
  if (IsSanitized(*load.getFunction())) return false;
  if (IsSureToRun(load) || StaysInTable(load, nest_)) return true;
  if (!nest_.isLoopInvariant(load.getPointerOperand())) {
    const auto* address =
        dyn_cast<llvm::SCEVAddRecExpr>(analyses_.evolution.getSCEV(load.getPointerOperand()));
    if (!address || address->getLoop() != &nest_ || !uncounted_bounds_.empty()) return false;
    // LLVM would first collect the conditions of all the code above the loop, for each load anew.
    if (HasUnknownSize(address, analyses_)) return false;
  }
  return llvm::isDereferenceableAndAlignedInLoop(&load, &nest_, analyses_.evolution,
                                                 analyses_.dominators, &analyses_.assumptions);
}

}  // namespace vplan
