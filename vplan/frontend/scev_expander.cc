#include "vplan/frontend/scev_expander.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "vplan/frontend/screen.h"

namespace vplan {
namespace {

using llvm::SCEV;

// Bounds the recursion, and the price of starting the loop.
constexpr unsigned kMaxExpressionSize = 256;
constexpr unsigned kMaxPhisTried = 32;

// The constant by which `phi` may be multiplied to cancel what varies in `expression`.
const SCEV* Ratio(const SCEV* expression, const SCEV* phi, llvm::ScalarEvolution& evolution) {
  auto step_of = [&](const SCEV* value) -> const llvm::SCEVConstant* {
    const auto* recurrence = dyn_cast<llvm::SCEVAddRecExpr>(value);
    return recurrence ? dyn_cast<llvm::SCEVConstant>(recurrence->getStepRecurrence(evolution))
                      : nullptr;
  };
  const llvm::SCEVConstant* wanted = step_of(expression);
  const llvm::SCEVConstant* given = step_of(phi);
  if (!wanted || !given || given->isZero()) return evolution.getOne(phi->getType());
  return evolution.getConstant(wanted->getAPInt().sdiv(given->getAPInt()));
}

}  // namespace

ScevExpander::ScevExpander(const llvm::Loop& nest, const Analyses& analyses, ValueMap& values,
                           bool freeze)
    : nest_(nest),
      analyses_(analyses),
      values_(values),
      freeze_(freeze),
      builder_(VPBuilder::AtEnd(values.plan().entry())) {}

VPValue* ScevExpander::Expand(const SCEV* expression) {
  if (auto known = expanded_.find(expression); known != expanded_.end()) return known->second;
  const bool possible = !isa<llvm::SCEVCouldNotCompute>(expression) &&
                        expression->getExpressionSize() <= kMaxExpressionSize &&
                        IsSupportedType(expression->getType()) &&
                        analyses_.evolution.isLoopInvariant(expression, &nest_);
  VPValue* value = possible ? Compute(expression) : nullptr;
  expanded_[expression] = value;
  return value;
}

VPValue* ScevExpander::Leaf(const llvm::Value* value) {
  VPValue* leaf = values_.Get(value);
  if (value->getType()->isPointerTy()) {
    leaf = builder_.Cast(Opcode::kPtrToInt, leaf, builder_.plan().index_type());
  }
  const bool may_stay =
      !freeze_ || llvm::isGuaranteedNotToBeUndefOrPoison(value, &analyses_.assumptions,
                                                         nest_.getLoopPreheader()->getTerminator(),
                                                         &analyses_.dominators);
  return may_stay ? leaf : builder_.Freeze(leaf);
}

VPValue* ScevExpander::Sum(const llvm::SCEVNAryExpr& sum) {
  VPValue* total = nullptr;
  // Constants sort first, and read best last.
  for (const SCEV* term : llvm::reverse(sum.operands())) {
    const bool subtract = total && term->isNonConstantNegative();
    VPValue* value = Expand(subtract ? analyses_.evolution.getNegativeSCEV(term) : term);
    if (!value) return nullptr;
    total = !total ? value : builder_.Binary(subtract ? Opcode::kSub : Opcode::kAdd, total, value);
  }
  return total;
}

VPValue* ScevExpander::Combine(const llvm::SCEVNAryExpr& expression, Combiner combiner) {
  VPValue* result = nullptr;
  for (const SCEV* operand : expression.operands()) {
    VPValue* value = Expand(operand);
    if (!value) return nullptr;
    // A sequential minimum ignores the poison that follows a zero.
    if (result && isa<llvm::SCEVSequentialUMinExpr>(expression)) value = builder_.Freeze(value);
    result = result ? builder_.Combine(combiner, value, result) : value;
  }
  return result;
}

// Finds a phi in `block` that accounts for all of `expression` that varies in `loop`.
VPValue* ScevExpander::FromPhis(const SCEV* expression, const llvm::Loop& loop,
                                llvm::BasicBlock& block) {
  llvm::ScalarEvolution& evolution = analyses_.evolution;
  auto as_integer = [&](const SCEV* value) {
    return value->getType()->isPointerTy() ? evolution.getLosslessPtrToIntExpr(value) : value;
  };
  expression = as_integer(expression);
  if (isa<llvm::SCEVCouldNotCompute>(expression)) return nullptr;
  llvm::Type* type = expression->getType();
  unsigned tried = 0;
  for (llvm::PHINode& phi : block.phis()) {
    if (!evolution.isSCEVable(phi.getType()) || !IsSupportedType(phi.getType())) continue;
    if (++tried > kMaxPhisTried) break;
    const SCEV* own = as_integer(evolution.getSCEV(&phi));
    if (isa<llvm::SCEVCouldNotCompute>(own)) continue;
    for (const bool is_signed : {false, true}) {
      const SCEV* resized = is_signed ? evolution.getTruncateOrSignExtend(own, type)
                                      : evolution.getTruncateOrZeroExtend(own, type);
      const SCEV* ratio = Ratio(expression, resized, evolution);
      const SCEV* rest = evolution.getMinusSCEV(expression, evolution.getMulExpr(ratio, resized));
      const bool simpler = isa<llvm::SCEVConstant>(rest) ||
                           rest->getExpressionSize() < expression->getExpressionSize();
      if (!simpler || !evolution.isLoopInvariant(rest, &loop)) continue;
      VPValue* offset = Expand(rest);
      if (!offset) continue;
      VPValue* scaled = builder_.Resize(Leaf(&phi), type, is_signed);
      return builder_.Add(builder_.Mul(scaled, Expand(ratio)), offset);
    }
  }
  return nullptr;
}

// Scalar evolution looks through the phis after a loop. That loop may be vectorized too, and then
// only these phis keep their meaning.
VPValue* ScevExpander::AfterLoop(const SCEV* expression, const llvm::Loop* loop) {
  while (loop->getParentLoop() && !loop->getParentLoop()->contains(&nest_)) {
    loop = loop->getParentLoop();
  }
  llvm::SmallVector<llvm::BasicBlock*> exits;
  loop->getUniqueExitBlocks(exits);
  for (llvm::BasicBlock* exit : exits) {
    const llvm::Loop* around = analyses_.loops.getLoopFor(exit);
    const bool available = (!around || (around != &nest_ && around->contains(&nest_))) &&
                           analyses_.dominators.dominates(exit, nest_.getLoopPreheader());
    if (VPValue* value = available ? FromPhis(expression, *loop, *exit) : nullptr) return value;
  }
  return nullptr;
}

VPValue* ScevExpander::Recurrence(const llvm::SCEVAddRecExpr& recurrence) {
  const llvm::Loop& loop = *recurrence.getLoop();
  if (!loop.contains(&nest_)) return AfterLoop(&recurrence, &loop);
  if (VPValue* value = FromPhis(&recurrence, loop, *loop.getHeader())) return value;
  if (!recurrence.isAffine() || BitsOf(recurrence.getType()) > kIndexBits) return nullptr;
  VPValue* start = Expand(recurrence.getStart());
  VPValue* step = Expand(recurrence.getOperand(1));
  if (!start || !step) return nullptr;
  VPValue* iteration =
      builder_.Resize(values_.IterationOf(loop.getHeader()), step->scalar_type(), false);
  return builder_.Add(start, builder_.Mul(iteration, step));
}

VPValue* ScevExpander::Compute(const SCEV* expression) {
  const auto* nary = dyn_cast<llvm::SCEVNAryExpr>(expression);
  switch (expression->getSCEVType()) {
    case llvm::scConstant:
      return builder_.plan().GetInt(cast<llvm::SCEVConstant>(expression)->getAPInt());
    case llvm::scVScale:
      return builder_.Resize(builder_.Count(llvm::ElementCount::getScalable(1)),
                             expression->getType(), false);
    case llvm::scTruncate:
    case llvm::scZeroExtend:
    case llvm::scSignExtend:
    case llvm::scPtrToInt: {
      VPValue* operand = Expand(expression->operands().front());
      const bool is_signed = isa<llvm::SCEVSignExtendExpr>(expression);
      return operand ? builder_.Resize(operand, expression->getType(), is_signed) : nullptr;
    }
    case llvm::scAddExpr:
      return Sum(*nary);
    case llvm::scMulExpr:
      return Combine(*nary, Combiner::kMul);
    case llvm::scUMaxExpr:
      return Combine(*nary, Combiner::kUMax);
    case llvm::scSMaxExpr:
      return Combine(*nary, Combiner::kSMax);
    case llvm::scUMinExpr:
    case llvm::scSequentialUMinExpr:
      return Combine(*nary, Combiner::kUMin);
    case llvm::scSMinExpr:
      return Combine(*nary, Combiner::kSMin);
    case llvm::scUDivExpr: {
      VPValue* dividend = Expand(expression->operands()[0]);
      VPValue* divisor = Expand(expression->operands()[1]);
      return dividend && divisor ? Divide(dividend, divisor) : nullptr;
    }
    case llvm::scAddRecExpr:
      return Recurrence(*cast<llvm::SCEVAddRecExpr>(expression));
    case llvm::scUnknown: {
      const llvm::Value* value = cast<llvm::SCEVUnknown>(expression)->getValue();
      const auto* instruction = dyn_cast<llvm::Instruction>(value);
      const llvm::Loop* loop =
          instruction ? analyses_.loops.getLoopFor(instruction->getParent()) : nullptr;
      return loop && !loop->contains(&nest_) ? AfterLoop(expression, loop) : Leaf(value);
    }
    case llvm::scCouldNotCompute:
      break;
  }
  return nullptr;
}

// The source may divide only behind a condition, so a zero must do no harm.
VPValue* ScevExpander::Divide(VPValue* dividend, VPValue* divisor) {
  if (const llvm::APInt* constant = AsInteger(divisor); constant && constant->isPowerOf2()) {
    return builder_.Binary(Opcode::kLShr, dividend, builder_.Int(divisor, constant->logBase2()));
  }
  VPValue* safe =
      builder_.Combine(Combiner::kUMax, builder_.Freeze(divisor), builder_.Int(divisor, 1));
  return builder_.Binary(Opcode::kUDiv, dividend, safe);
}

// The step is signed in either case.
VPValue* ScevExpander::StaysInRange(const llvm::SCEVAddRecExpr& recurrence, VPValue* count,
                                    bool is_signed) {
  VPValue* start = Expand(recurrence.getStart());
  VPValue* step = Expand(recurrence.getOperand(1));
  if (!start || !step || start->bits() > kIndexBits) return nullptr;
  VPlan& plan = builder_.plan();
  VPValue* zero = builder_.Int(step, 0);
  VPValue* lowest = is_signed ? plan.GetInt(llvm::APInt::getSignedMinValue(step->bits())) : zero;
  VPValue* room_below = builder_.Sub(start, lowest);
  VPValue* room_above = builder_.Binary(Opcode::kXor, room_below, builder_.Int(step, -1));
  VPValue* falls = builder_.Compare(Predicate::kSlt, step, zero);
  VPValue* room = builder_.Select(falls, room_below, room_above);
  VPValue* steps = Divide(room, builder_.Select(falls, builder_.Sub(zero, step), step));
  return builder_.Compare(Predicate::kUle, count, builder_.Resize(steps, plan.index_type(), false));
}

VPValue* ScevExpander::Check(const llvm::SCEVPredicate* predicate, const llvm::Loop& loop,
                             VPValue* count) {
  if (const auto* compare = dyn_cast<llvm::SCEVComparePredicate>(predicate)) {
    VPValue* a = Expand(compare->getLHS());
    VPValue* b = Expand(compare->getRHS());
    if (!a || !b) return nullptr;
    return builder_.Compare(static_cast<Predicate>(compare->getPredicate()), a, b);
  }
  const auto* wrap = dyn_cast<llvm::SCEVWrapPredicate>(predicate);
  if (!wrap || wrap->getExpr()->getLoop() != &loop || !wrap->getExpr()->isAffine()) return nullptr;
  VPValue* holds = builder_.plan().GetBool(true);
  for (const auto flag :
       {llvm::SCEVWrapPredicate::IncrementNUSW, llvm::SCEVWrapPredicate::IncrementNSSW}) {
    if (!(wrap->getFlags() & flag)) continue;
    VPValue* in_range =
        StaysInRange(*wrap->getExpr(), count, flag == llvm::SCEVWrapPredicate::IncrementNSSW);
    if (!in_range) return nullptr;
    holds = builder_.And(holds, in_range);
  }
  return holds;
}

}  // namespace vplan
