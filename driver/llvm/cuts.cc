#include "driver/llvm/cuts.h"

#include <bit>
#include <cmath>

#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IntrinsicInst.h"

namespace vplan {
namespace {

using llvm::dyn_cast;
using llvm::ICmpInst;
using llvm::Instruction;
using llvm::isa;
using llvm::SCEV;
using llvm::Value;

constexpr size_t kMaxCuts = 48;
constexpr size_t kMaxAccessPairs = 64;
constexpr unsigned kMaxExpressionSize = 64;
// To guess where a cut lies, what the trip count is made of is large and all else is small.
constexpr double kLarge = 1000;
constexpr double kSmall = 3;
constexpr double kBorder = 0.1;  // Of the range.

// The two sides of a point, by the values of their line.
struct Cut {
  Side below;
  Side above;
  double position;  // As a share of the range.
  bool is_guess;    // It depends on values that have nothing to do with the range.

  const Side& early() const { return below.line.step > 0 ? below : above; }
  const Side& late() const { return below.line.step > 0 ? above : below; }
};

class CutFinder {
 public:
  CutFinder(llvm::Loop& loop, llvm::ScalarEvolution& evolution)
      : loop_(loop),
        evolution_(evolution),
        wide_(llvm::Type::getInt64Ty(loop.getHeader()->getContext())) {
    const SCEV* back_edges = evolution.getBackedgeTakenCount(&loop);
    llvm::SCEVExprContains(back_edges, [&](const SCEV* part) {
      if (isa<llvm::SCEVUnknown>(part)) large_.insert(part);
      return false;
    });
    // `end - begin`, say, is no guide.
    count_ = Typical(back_edges) + 1;
    if (count_ < 1) count_ = kLarge;
  }

  Cuts Run(const llvm::LoopInfo& loops) {
    llvm::LoopBlocksRPO order(&loop_);
    order.perform(&loops);
    for (llvm::BasicBlock* block : order) {
      for (Instruction& instruction : *block) {
        if (interior_.size() + open_.size() < kMaxCuts) Visit(instruction, loops);
      }
    }
    const bool crosses_memory = loop_.isInnermost() && FindCrossing();
    // Where one point is open, and is not one border among others, both sides of it get a loop.
    const bool is_one_point = !open_.empty() && llvm::all_of(open_, [&](const Cut& cut) {
      const bool is_border = cut.is_guess && !(interior_.empty() && cut.below.line.inner.empty());
      return !is_border && std::abs(cut.position - open_.front().position) < kBorder / 10;
    });
    if (is_one_point) {
      Cuts cuts = {{interior_, interior_}, crosses_memory, open_.front().is_guess};
      for (const Cut& cut : open_) {
        cuts.pieces.front().push_back(cut.early());
        cuts.pieces.back().push_back(cut.late());
      }
      return cuts;
    }
    for (const Cut& cut : open_) {
      if (cut.is_guess) interior_.push_back(cut.position < 0.5 ? cut.late() : cut.early());
    }
    return interior_.empty() ? Cuts() : Cuts{.pieces = {interior_}, .is_guess = !open_.empty()};
  }

 private:
  double Typical(const SCEV* value) {
    if (const auto* constant = dyn_cast<llvm::SCEVConstant>(value))
      return constant->getAPInt().signedRoundToDouble();
    if (isa<llvm::SCEVUnknown>(value) || value->getExpressionSize() > kMaxExpressionSize) {
      guessed_ |= !large_.contains(value);
      return large_.contains(value) ? kLarge : kSmall;
    }
    double result = Typical(value->operands().front());
    for (const SCEV* operand : value->operands().drop_front()) {
      const double next = Typical(operand);
      switch (value->getSCEVType()) {
        case llvm::scAddExpr:
          result += next;
          break;
        case llvm::scMulExpr:
          result *= next;
          break;
        case llvm::scUDivExpr:
          result /= std::max(next, 1.0);
          break;
        case llvm::scAddRecExpr:
          result += next * (large_.empty() ? count_ : kLarge) / 2;
          break;
        case llvm::scSMaxExpr:
        case llvm::scUMaxExpr:
          result = std::max(result, next);
          break;
        default:
          result = std::min(result, next);
      }
    }
    return result;
  }

  // What `value` is in the interior, as far as is known yet.
  Value* Resolve(Value* value) const {
    for (const Side& side : interior_) {
      if (side.instruction == value && !side.minus && !side.negated)
        return Resolve(side.replacement);
    }
    if (auto* select = dyn_cast<llvm::SelectInst>(value); select && loop_.contains(select)) {
      if (const auto* known = dyn_cast<llvm::ConstantInt>(Resolve(select->getCondition())))
        return Resolve(known->isOne() ? select->getTrueValue() : select->getFalseValue());
    }
    return value;
  }

  std::optional<Line> LineOf(Value* value, const Instruction& user) const {
    if (!value->getType()->isIntegerTy() || value->getType()->getIntegerBitWidth() > 64 ||
        value->getType()->getIntegerBitWidth() < 8)
      return std::nullopt;
    Line line;
    for (const SCEV* rest = evolution_.getSCEV(Resolve(value));;) {
      const auto* recurrence = dyn_cast<llvm::SCEVAddRecExpr>(rest);
      if (!recurrence || !recurrence->isAffine() || !loop_.contains(recurrence->getLoop()) ||
          !recurrence->getLoop()->contains(&user))
        return std::nullopt;
      const auto* step = dyn_cast<llvm::SCEVConstant>(recurrence->getOperand(1));
      if (!step || !step->getAPInt().abs().isPowerOf2() || step->getAPInt().abs().ugt(1024))
        return std::nullopt;
      rest = line.start = recurrence->getStart();
      line.step = step->getAPInt().getSExtValue();
      if (recurrence->getLoop() == &loop_) return line;
      const SCEV* back_edges = evolution_.getBackedgeTakenCount(recurrence->getLoop());
      if (std::abs(line.step) != 1 || isa<llvm::SCEVCouldNotCompute>(back_edges) ||
          !evolution_.isLoopInvariant(back_edges, &loop_) ||
          back_edges->getType()->getIntegerBitWidth() > 64)
        return std::nullopt;
      line.inner.emplace_back(back_edges, line.step > 0);
    }
  }

  // As an i64. One that is unsigned and too large for that becomes the largest.
  const SCEV* BoundOf(Value* value, bool is_signed) const {
    const SCEV* bound = evolution_.getSCEV(value);
    if (!evolution_.isLoopInvariant(bound, &loop_)) return nullptr;
    if (is_signed) return evolution_.getNoopOrSignExtend(bound, wide_);
    if (bound->getType() != wide_) return evolution_.getZeroExtendExpr(bound, wide_);
    return evolution_.getUMinExpr(bound, evolution_.getConstant(wide_, INT64_MAX));
  }

  // The cut between the values up to `bound + offset` and those above.
  Cut CutAt(const Line& line, const SCEV* bound, int64_t offset, bool is_signed) {
    guessed_ = false;
    const double distance = Typical(bound) - Typical(line.start);
    const Limit least = {is_signed ? nullptr : evolution_.getZero(wide_)};
    return {.below = {line, least, {bound, offset}},
            .above = {line, {bound, offset + 1}, {}},
            .position = distance / static_cast<double>(line.step) / count_,
            .is_guess = guessed_};
  }

  void Add(Cut cut, Instruction& instruction, Value* below, Value* above) {
    cut.below.instruction = cut.above.instruction = &instruction;
    cut.below.replacement = below;
    cut.above.replacement = above;
    if (cut.is_guess || (cut.position > kBorder && cut.position < 1 - kBorder)) {
      open_.push_back(std::move(cut));
    } else {
      interior_.push_back(cut.position < 0.5 ? cut.late() : cut.early());
    }
  }

  void Visit(Instruction& instruction, const llvm::LoopInfo& loops) {
    if (auto* test = dyn_cast<ICmpInst>(&instruction)) {
      const Instruction* latch =
          loops.getLoopFor(test->getParent())->getLoopLatch()->getTerminator();
      if (!llvm::is_contained(test->users(), latch)) VisitComparison(*test);
    } else if (auto* clamp = dyn_cast<llvm::MinMaxIntrinsic>(&instruction)) {
      VisitClamp(*clamp);
    } else if (instruction.getOpcode() == Instruction::URem ||
               instruction.getOpcode() == Instruction::SRem) {
      VisitRemainder(instruction);
    } else if (auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction);
               call && call->getIntrinsicID() == llvm::Intrinsic::abs) {
      if (const std::optional<Line> line = LineOf(call->getOperand(0), *call)) {
        Cut cut = CutAt(*line, evolution_.getZero(wide_), -1, /*is_signed=*/true);
        cut.below.negated = true;
        cut.is_guess = false;
        Add(cut, *call, call->getOperand(0), call->getOperand(0));
      }
    }
  }

  void VisitComparison(ICmpInst& test) {
    for (const unsigned at : {0, 1}) {
      const auto relation = at == 0 ? test.getPredicate() : test.getSwappedPredicate();
      const bool is_signed = !ICmpInst::isUnsigned(relation);
      const std::optional<Line> line = LineOf(test.getOperand(at), test);
      const SCEV* bound = line ? BoundOf(test.getOperand(1 - at), is_signed) : nullptr;
      if (!bound) continue;
      const bool bound_is_above = ICmpInst::isLT(relation) || ICmpInst::isGE(relation);
      Cut cut = CutAt(*line, bound, bound_is_above ? -1 : 0, is_signed);
      if (test.isEquality()) cut.below.high.offset = -1;
      auto outcome = [&](bool holds) {
        return llvm::ConstantInt::getBool(test.getContext(),
                                          holds || relation == ICmpInst::ICMP_NE);
      };
      return Add(cut, test, outcome(ICmpInst::isLT(relation) || ICmpInst::isLE(relation)),
                 outcome(ICmpInst::isGT(relation) || ICmpInst::isGE(relation)));
    }
  }

  // It mostly does nothing.
  void VisitClamp(llvm::MinMaxIntrinsic& clamp) {
    for (const unsigned at : {0, 1}) {
      const std::optional<Line> line = LineOf(clamp.getOperand(at), clamp);
      const SCEV* bound = line ? BoundOf(clamp.getOperand(1 - at), clamp.isSigned()) : nullptr;
      if (!bound) continue;
      const bool is_min = ICmpInst::isLT(clamp.getPredicate());
      const Cut cut = CutAt(*line, bound, is_min ? 0 : -1, clamp.isSigned());
      Side& side = interior_.emplace_back(is_min ? cut.below : cut.above);
      side.instruction = &clamp;
      side.replacement = clamp.getOperand(at);
      return;
    }
  }

  // `(i + 1) % n` is mostly `i + 1`, and `(i + n - 1) % n` is mostly `i - 1`.
  void VisitRemainder(Instruction& remainder) {
    Value* divisor = remainder.getOperand(1);
    const std::optional<Line> line = LineOf(remainder.getOperand(0), remainder);
    const SCEV* bound = line ? BoundOf(divisor, /*is_signed=*/true) : nullptr;
    if (!bound) return;
    Cut cut = CutAt(*line, bound, -1, /*is_signed=*/false);
    if (Typical(bound) < count_ / 2) return;  // It goes round many times.
    // No sum overflows, and a divisor that is not positive leaves both sides empty.
    const SCEV* modest =
        evolution_.getSMinExpr(evolution_.getSMaxExpr(bound, evolution_.getZero(wide_)),
                               evolution_.getConstant(wide_, INT64_MAX / 2));
    cut.above.high = {evolution_.getAddExpr(modest, modest), -1};
    cut.above.low = {evolution_.getSMaxExpr(bound, evolution_.getZero(wide_))};
    cut.above.minus = divisor;
    Add(cut, remainder, remainder.getOperand(0), remainder.getOperand(0));
  }

  // The step of an address that moves steadily or stays put, and where it starts.
  std::optional<std::pair<const SCEV*, int64_t>> WalkOf(Instruction& access) const {
    const SCEV* address = evolution_.getSCEV(llvm::getLoadStorePointerOperand(&access));
    if (evolution_.isLoopInvariant(address, &loop_)) return std::pair(address, 0);
    const auto* walk = dyn_cast<llvm::SCEVAddRecExpr>(address);
    if (!walk || walk->getLoop() != &loop_ || !walk->isAffine()) return std::nullopt;
    const auto* step = dyn_cast<llvm::SCEVConstant>(walk->getOperand(1));
    if (!step || step->getAPInt().abs().ugt(16)) return std::nullopt;
    return std::pair(walk->getStart(), step->getAPInt().getSExtValue());
  }

  // A store that passes an element which the loop loads, or that meets a load from the other end.
  bool FindCrossing() {
    llvm::SmallVector<Instruction*> loads;
    llvm::SmallVector<Instruction*> stores;
    for (llvm::BasicBlock* block : loop_.blocks()) {
      for (Instruction& access : *block) {
        if (isa<llvm::LoadInst>(access)) loads.push_back(&access);
        if (isa<llvm::StoreInst>(access)) stores.push_back(&access);
      }
    }
    if (!open_.empty() || loads.size() * stores.size() > kMaxAccessPairs) return false;
    for (Instruction* store : stores) {
      const auto written = WalkOf(*store);
      for (Instruction* load : loads) {
        const auto read = written ? WalkOf(*load) : std::nullopt;
        if (!read || written->second == 0 ||
            (read->second != 0 && read->second != -written->second) ||
            !std::has_single_bit<uint64_t>(std::abs(written->second)))
          continue;
        const SCEV* gap = evolution_.getMinusSCEV(written->first, read->first);
        if (isa<llvm::SCEVCouldNotCompute>(gap) || gap->getType() != wide_) continue;
        Cut cut = CutAt({gap, written->second - read->second}, evolution_.getZero(wide_), 0, true);
        if (cut.is_guess || cut.position < 0 || cut.position >= 1) continue;
        cut.below.high.offset = -1;
        open_.push_back(std::move(cut));
        return true;
      }
    }
    return false;
  }

  llvm::Loop& loop_;
  llvm::ScalarEvolution& evolution_;
  llvm::Type* wide_;
  llvm::SmallPtrSet<const SCEV*, 4> large_;
  double count_ = kLarge;
  bool guessed_ = false;
  Piece interior_;
  std::vector<Cut> open_;  // Those that may lie anywhere.
};

}  // namespace

Cuts FindCuts(llvm::Loop& loop, llvm::ScalarEvolution& evolution, const llvm::LoopInfo& loops) {
  return CutFinder(loop, evolution).Run(loops);
}

}  // namespace vplan
