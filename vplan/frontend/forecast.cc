#include "vplan/frontend/forecast.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ScalarEvolutionPatternMatch.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "vplan/frontend/windows.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

using llvm::ScalarEvolution;
using llvm::SCEV;
using llvm::SCEVCouldNotCompute;
namespace pm = llvm::PatternMatch;
namespace sm = llvm::SCEVPatternMatch;

// How far a trip count and an exit's condition are traced back.
constexpr size_t kMaxCountSources = 32;
constexpr int kMaxDepth = 6;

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

// Whether `load` reads a field of the same object in each iteration, perhaps through other fields.
bool IsReloaded(const llvm::LoadInst& load, const llvm::Loop& loop) {
  const llvm::Value* address = load.getPointerOperand()->stripInBoundsConstantOffsets();
  const auto* outer = dyn_cast<llvm::LoadInst>(address);
  return loop.isLoopInvariant(address) || (outer && IsReloaded(*outer, loop));
}

llvm::SmallSetVector<const llvm::Value*, 16> LeavesOf(const SCEV* expression) {
  llvm::SmallSetVector<const llvm::Value*, 16> leaves;
  llvm::SCEVExprContains(expression, [&](const SCEV* part) {
    if (const auto* unknown = dyn_cast<llvm::SCEVUnknown>(part)) leaves.insert(unknown->getValue());
    return false;
  });
  return leaves;
}

// The value by which each iteration of `parent` gets `count` from the data, as for the rows of a
// sparse matrix. Null for those of a triangle, or of a picture whose width is loaded from the same
// place each time.
const llvm::Value* RaggedSource(const SCEV* count, const llvm::Loop& parent) {
  auto sources = LeavesOf(count);
  for (size_t i = 0; i < sources.size(); ++i) {
    const auto* source = dyn_cast<llvm::Instruction>(sources[i]);
    if (!source || !parent.contains(source)) continue;
    if (i > kMaxCountSources || (isa<llvm::CallBase>(source) && !isa<llvm::IntrinsicInst>(source)))
      return source;
    const auto* load = dyn_cast<llvm::LoadInst>(source);
    if (load && !IsReloaded(*load, parent)) return source;
    if (!load) sources.insert_range(source->operand_values());
  }
  return nullptr;
}

// Whether `count` is a number of bytes, rounded up to whole words.
bool CountsWords(const SCEV* count, ScalarEvolution& evolution) {
  const auto* quotient = dyn_cast<llvm::SCEVUDivExpr>(count);
  const auto* word = quotient ? dyn_cast<llvm::SCEVConstant>(quotient->getRHS()) : nullptr;
  return word && word->getAPInt().uge(tuning::kWordBytes) &&
         evolution.getMinTrailingZeros(quotient->getLHS()) == 0;
}

// Whether all rows have the length `count`, and lie a pitch apart that does not follow from it.
bool IsBlockRow(const llvm::Loop& loop, const SCEV* count, ScalarEvolution& evolution) {
  const llvm::Loop* parent = loop.getParentLoop();
  if (!loop.isInnermost() || isa<llvm::SCEVConstant>(count) ||
      !evolution.isLoopInvariant(count, parent))
    return false;
  const auto width = LeavesOf(count);
  return llvm::any_of(*loop.getHeader(), [&](llvm::Instruction& instruction) {
    llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
    const auto* along =
        address ? dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(address)) : nullptr;
    const auto* down = along && along->getLoop() == &loop
                           ? dyn_cast<llvm::SCEVAddRecExpr>(along->getStart())
                           : nullptr;
    // A wider element seldom belongs to a picture, and a small pitch is that of a sliding window.
    if (!down || down->getLoop() != parent || !isa<llvm::SCEVConstant>(along->getOperand(1)) ||
        BytesOf(llvm::getLoadStoreType(&instruction)) > 4)
      return false;
    if (const auto* pitch = dyn_cast<llvm::SCEVConstant>(down->getOperand(1)))
      return pitch->getAPInt().abs().uge(tuning::kRowLengths[1]);
    return llvm::none_of(LeavesOf(down->getOperand(1)),
                         [&](const llvm::Value* leaf) { return width.contains(leaf); });
  });
}

// A counter that climbs to a small constant from an unknown start, as the bits in a buffer do, is
// taken to start halfway. 0 for any other.
uint64_t TripsToSmallBound(const llvm::Loop& loop, ScalarEvolution& evolution) {
  constexpr int64_t kSmallBound = 64;
  const auto* test = loop.getLoopLatch() ? loop.getLatchCmpInst() : nullptr;
  const auto* bound = test ? dyn_cast<llvm::ConstantInt>(test->getOperand(1)) : nullptr;
  if (!bound || bound->getValue().uge(kSmallBound) || test->isEquality()) return 0;
  const auto* counter = dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(test->getOperand(0)));
  const auto* step = counter && counter->getLoop() == &loop
                         ? dyn_cast<llvm::SCEVConstant>(counter->getOperand(1))
                         : nullptr;
  if (!step || !step->getAPInt().isStrictlyPositive() || bound->getValue().ule(1)) return 0;
  return 1 + bound->getZExtValue() / step->getAPInt().getLimitedValue() / 2;
}

// Whether `value` follows from a counter that is doubled, halved or the like, and from no data.
bool GrowsByFactors(const llvm::Value* value, const llvm::Loop& loop, int depth = 0) {
  const auto* def = dyn_cast<llvm::Instruction>(value);
  if (!def || !loop.contains(def) || depth > kMaxDepth / 2) return false;
  if (const auto* phi = dyn_cast<llvm::PHINode>(def)) {
    return phi->getParent() == loop.getHeader() && loop.getLoopLatch() &&
           pm::match(phi->getIncomingValueForBlock(loop.getLoopLatch()),
                     pm::m_CombineOr(pm::m_Shift(pm::m_Specific(phi), pm::m_ConstantInt()),
                                     pm::m_UDiv(pm::m_Specific(phi), pm::m_ConstantInt())));
  }
  auto grows = [&](const llvm::Value* operand) { return GrowsByFactors(operand, loop, depth + 1); };
  return !def->mayReadFromMemory() && llvm::any_of(def->operand_values(), grows) &&
         llvm::all_of(def->operand_values(), [&](const llvm::Value* operand) {
           return loop.isLoopInvariant(operand) || grows(operand);
         });
}

// A loop that ends on such a counter takes a logarithm. 0 for any other.
uint64_t TripsOfLogarithm(const llvm::Loop& loop) {
  constexpr uint64_t kUsualLogarithm = 4;
  llvm::SmallVector<llvm::BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  auto ends_on_counter = [&](const llvm::BasicBlock* block) {
    const auto* exit = dyn_cast<llvm::BranchInst>(block->getTerminator());
    return exit && exit->isConditional() && GrowsByFactors(exit->getCondition(), loop);
  };
  return llvm::any_of(exiting, ends_on_counter) ? kUsualLogarithm : 0;
}

// What the latch of a loop compares: a counter with a constant step, and its bound.
struct Race {
  const SCEV* start;
  uint64_t step;
  const SCEV* bound;

  static std::optional<Race> Of(const llvm::Loop& loop, ScalarEvolution& evolution) {
    const llvm::ICmpInst* test = loop.getLoopLatch() ? loop.getLatchCmpInst() : nullptr;
    for (const unsigned side : llvm::seq(test ? 2 : 0)) {
      const SCEV* start = nullptr;
      const llvm::APInt* step = nullptr;
      if (sm::match(evolution.getSCEV(test->getOperand(side)),
                    sm::m_scev_AffineAddRec(sm::m_SCEV(start), sm::m_scev_APInt(step),
                                            sm::m_SpecificLoop(&loop))))
        return Race{start, step->abs().getLimitedValue(),
                    evolution.getSCEV(test->getOperand(1 - side))};
    }
    return std::nullopt;
  }
};

// The race of a loop before `later` that stops at `value`. LLVM may have put the closed form there,
// which rounds the bound to the step.
std::optional<Race> RaceTo(const SCEV* value, const llvm::Loop& later, ScalarEvolution& evolution) {
  std::optional<Race> race;
  llvm::SCEVExprContains(value, [&](const SCEV* part) {
    const auto* counter = dyn_cast<llvm::SCEVAddRecExpr>(part);
    const llvm::APInt* factor = nullptr;
    const SCEV* rounds = nullptr;
    if (counter && !counter->getLoop()->contains(&later)) {
      race = Race::Of(*counter->getLoop(), evolution);
    } else if (sm::match(part, sm::m_scev_Mul(sm::m_scev_APInt(factor), sm::m_SCEV(rounds)))) {
      const uint64_t step = factor->abs().getLimitedValue();
      while (const auto* cast = dyn_cast<llvm::SCEVCastExpr>(rounds)) rounds = cast->getOperand();
      if (sm::match(rounds, sm::m_scev_UDiv(sm::m_SCEV(), sm::m_scev_SpecificInt(step))))
        race = Race{nullptr, step, rounds};
    }
    return race.has_value();
  });
  return race;
}

// Such a counter may stop anywhere.
bool EndsSearch(const SCEV* value) {
  const auto* counter = dyn_cast<llvm::SCEVAddRecExpr>(value);
  return counter && !counter->getLoop()->getExitingBlock();
}

// A loop that finishes what one with a longer step has left is taken to run under half of that
// step. 0 for any other.
uint64_t TripsOfRemainder(const llvm::Loop& loop, ScalarEvolution& evolution) {
  const std::optional<Race> own = Race::Of(loop, evolution);
  if (!own || LeavesOf(own->bound).empty()) return 0;
  // The earlier loops may have been skipped.
  uint64_t trips = 0;
  llvm::SmallSetVector<const SCEV*, 8> starts;
  starts.insert(own->start);
  for (size_t i = 0; i < std::min(starts.size(), kMaxCountSources); ++i) {
    if (llvm::SCEVExprContains(starts[i], EndsSearch)) return 0;
    const std::optional<Race> earlier = RaceTo(starts[i], loop, evolution);
    if (trips == 0 && earlier && earlier->step / 2 >= own->step &&
        llvm::set_is_subset(LeavesOf(own->bound), LeavesOf(earlier->bound)))
      trips = std::max<uint64_t>((earlier->step / own->step - 1) / 2, 1);
    for (const llvm::Value* leaf : LeavesOf(starts[i])) {
      const auto* join = dyn_cast<llvm::PHINode>(leaf);
      if (!join || (loop.getParentLoop() && join->getParent() == loop.getParentLoop()->getHeader()))
        continue;
      for (llvm::Value* incoming : join->incoming_values())
        starts.insert(evolution.getSCEV(incoming));
    }
  }
  return starts.size() <= kMaxCountSources ? trips : 0;
}

// Judges the exits that depend on the data by what they compare it with.
class ExitGuesser {
 public:
  explicit ExitGuesser(const llvm::Loop& loop) : loop_(loop) {}

  // The chance that an iteration leaves, in thousandths, and how many exits add to that.
  std::pair<uint64_t, unsigned> Run() const {
    llvm::SmallVector<llvm::BasicBlock*> exiting;
    loop_.getExitingBlocks(exiting);
    uint64_t chance = 0;
    unsigned tests = 0;
    for (const llvm::BasicBlock* block : exiting) {
      const llvm::Instruction* exit = block->getTerminator();
      auto leaves = [&](unsigned way) {
        // A check that aborts or throws hardly ever fails.
        const llvm::BasicBlock* to = exit->getSuccessor(way);
        return !loop_.contains(to) && !isa<llvm::UnreachableInst>(to->getTerminator());
      };
      uint64_t here = 0;
      if (isa<llvm::SwitchInst>(exit) && leaves(0) && ComesFromMemory(exit->getOperand(0))) {
        here = tuning::kLeavesClass;
      } else if (isa<llvm::BranchInst>(exit) && (leaves(0) || leaves(1))) {
        here = ChanceOf(cast<llvm::BranchInst>(exit)->getCondition(), leaves(0), 0);
      }
      chance = std::max(chance, here);
      tests += here > 0;
    }
    return {chance, tests};
  }

 private:
  bool ComesFromMemory(const llvm::Value* value, int depth = 0) const {
    const auto* def = dyn_cast<llvm::Instruction>(value);
    if (!def || !loop_.contains(def) || depth == kMaxDepth / 2) return false;
    if (const auto* load = dyn_cast<llvm::LoadInst>(def))
      return !load->getType()->isPointerTy() && !loop_.isLoopInvariant(load->getPointerOperand());
    return llvm::any_of(def->operand_values(), [&](const llvm::Value* operand) {
      return ComesFromMemory(operand, depth + 1);
    });
  }

  // 0 unless it is high.
  uint64_t ChanceOf(llvm::Value* condition, bool leaves_if, int depth) const {
    llvm::Value* a = nullptr;
    llvm::Value* b = nullptr;
    if (depth == kMaxDepth) return 0;
    if (pm::match(condition, pm::m_Not(pm::m_Value(a)))) return ChanceOf(a, !leaves_if, depth + 1);
    if (pm::match(condition, pm::m_LogicalOp(pm::m_Value(a), pm::m_Value(b)))) {
      const auto [least, most] =
          std::minmax({ChanceOf(a, leaves_if, depth + 1), ChanceOf(b, leaves_if, depth + 1)});
      return pm::match(condition, pm::m_LogicalOr()) == leaves_if ? most : least;
    }
    const auto* test = dyn_cast<llvm::CmpInst>(condition);
    if (!test || ComesFromMemory(test->getOperand(0)) == ComesFromMemory(test->getOperand(1)))
      return 0;
    const llvm::CmpInst::Predicate stays =
        leaves_if ? test->getInversePredicate() : test->getPredicate();
    const llvm::APInt* constant = nullptr;
    const bool has_constant = pm::match(test->getOperand(1), pm::m_APInt(constant));
    // A run of spaces or of digits. A lone run of zeros may be long.
    if (has_constant && !constant->isZero() &&
        (stays == llvm::CmpInst::ICMP_EQ ||
         (stays == llvm::CmpInst::ICMP_ULT && constant->ule(tuning::kSmallClass)))) {
      return tuning::kLeavesClass;
    }
    // With no other exit, it looks for a place in a sorted table, and a long one would be bisected.
    if (!has_constant && isa<llvm::ICmpInst>(test) && !test->isEquality() &&
        loop_.getExitingBlock() && loop_.getExitingBlock()->getTerminator()->getOperand(0) == test)
      return tuning::kLeavesFilter;
    // A search that the loop around it starts again tends to filter.
    const bool is_delimiter =
        stays == llvm::CmpInst::ICMP_NE &&
        !pm::match(test->getOperand(0), pm::m_And(pm::m_Value(), pm::m_Constant()));
    return loop_.getParentLoop() && !is_delimiter ? tuning::kLeavesFilter : 0;
  }

  const llvm::Loop& loop_;
};

}  // namespace

void Forecast(llvm::Loop& loop, ScalarEvolution& evolution, LoopAttributes& attributes) {
  uint64_t& trips = attributes.expected_trips;
  trips = evolution.getSmallConstantTripCount(&loop);
  if (trips == 0 && attributes.max_trips == 0) trips = TripsWithinSmallArray(loop, evolution);
  if (trips == 0) trips = TripsToSmallBound(loop, evolution);
  if (trips == 0) trips = TripsOfRemainder(loop, evolution);
  if (trips == 0) trips = TripsOfLogarithm(loop);
  attributes.nested = !loop.isOutermost();
  const SCEV* count = attributes.nested ? evolution.getSymbolicMaxBackedgeTakenCount(&loop)
                                        : evolution.getCouldNotCompute();
  if (!isa<SCEVCouldNotCompute>(count)) {
    const llvm::Value* source = RaggedSource(count, *loop.getParentLoop());
    attributes.ragged = source != nullptr;
    if (trips == 0 && source && source->getType()->isIntegerTy() && CountsWords(count, evolution))
      trips = tuning::kWordsPerRun;
    if (trips == 0 && !source && IsWindow(loop, evolution)) trips = tuning::kWindowTaps;
    attributes.block_row = trips == 0 && IsBlockRow(loop, count, evolution);
  }
  if (trips == 0 && loop.isInnermost()) attributes.exit_chance = ExitGuesser(loop).Run().first;
}

uint64_t ScalarStartOf(llvm::Loop& loop, ScalarEvolution& evolution) {
  if (!loop.isInnermost() || TripsWithinSmallArray(loop, evolution)) return 0;
  // A body that was unrolled by hand tests several elements.
  const auto [chance, tests] = ExitGuesser(loop).Run();
  return chance == 0 ? 0 : llvm::divideCeil(tuning::kScalarStart, tests);
}

}  // namespace vplan
