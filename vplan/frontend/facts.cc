#include "vplan/frontend/facts.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "vplan/frontend/platform.h"
#include "vplan/frontend/screen.h"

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

Count CountWhole(const llvm::Loop& loop, const llvm::BasicBlock* block,
                 ScalarEvolution& evolution) {
  Count count{evolution.getExitCount(&loop, block)};
  if (isa<SCEVCouldNotCompute>(count.back_edges)) {
    count.back_edges = evolution.getPredicatedExitCount(&loop, block, &count.predicates);
  }
  return count;
}

Count CountPart(const llvm::Loop& loop, llvm::Value* condition, bool if_true,
                ScalarEvolution& evolution) {
  auto limit = [&](bool predicated) {
    const ScalarEvolution::ExitLimit found = evolution.computeExitLimitFromCond(
        &loop, condition, if_true, /*ControlsOnlyExit=*/false, predicated);
    return Count{found.ExactNotTaken, llvm::to_vector(found.Predicates)};
  };
  Count count = limit(false);
  return isa<SCEVCouldNotCompute>(count.back_edges) ? limit(true) : count;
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

// A loop without a count that walks a small array is taken to stop halfway. 0 if it does not.
uint64_t TripsWithinSmallArray(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  constexpr uint64_t kMaxElements = 64;
  for (llvm::Instruction& instruction : *loop.getHeader()) {
    auto* load = dyn_cast<llvm::LoadInst>(&instruction);
    const llvm::SCEV* address = load ? evolution.getSCEV(load->getPointerOperand()) : nullptr;
    if (!address || evolution.isLoopInvariant(address, &loop)) continue;
    const auto* base = dyn_cast<llvm::SCEVUnknown>(evolution.getPointerBase(address));
    uint64_t bytes = 0;
    if (!base || !isa<llvm::SCEVAddRecExpr>(address) ||
        !llvm::getObjectSize(base->getValue(), bytes, load->getDataLayout(), nullptr)) {
      continue;
    }
    const uint64_t elements = bytes / BytesOf(load->getType());
    if (elements <= kMaxElements) return (elements + 1) / 2;
  }
  return 0;
}

// As the rows of a sparse matrix are, and those of a triangle are not.
bool IsRagged(const llvm::Loop& loop, ScalarEvolution& evolution) {
  const SCEV* count = evolution.getSymbolicMaxBackedgeTakenCount(&loop);
  return loop.getParentLoop() && !isa<SCEVCouldNotCompute>(count) &&
         llvm::SCEVExprContains(count, [&](const SCEV* part) {
           return isa<llvm::SCEVUnknown>(part) &&
                  !evolution.isLoopInvariant(part, loop.getParentLoop());
         });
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

Facts::Facts(llvm::Loop& nest, const Analyses& analyses, ValueMap& values)
    : nest_(nest),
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
  attributes.expected_trips = evolution.getSmallConstantTripCount(&loop);
  if (attributes.expected_trips == 0) {
    attributes.expected_trips = llvm::getLoopEstimatedTripCount(&loop).value_or(0);
  }
  if (attributes.expected_trips == 0 && attributes.max_trips == 0) {
    attributes.expected_trips = TripsWithinSmallArray(loop, evolution);
  }
  attributes.ragged = IsRagged(loop, evolution);
  attributes.origin = {OriginOf(*loop.getLoopLatch()->getTerminator()).handle};
  if (const llvm::DebugLoc start = loop.getStartLoc()) {
    attributes.origin.line = start.getLine();
    attributes.origin.column = start.getCol();
  }
  return attributes;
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
      depth == 0 && &exit.loop == &nest_ && nest_.getExitingBlock() == exit.block;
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

bool Facts::IsSafe(llvm::LoadInst& load) const {
  if (IsSanitized(*load.getFunction())) return false;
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
