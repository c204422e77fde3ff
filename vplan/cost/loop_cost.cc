#include "vplan/cost/loop_cost.h"

#include <cmath>
#include <optional>
#include <tuple>

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "vplan/analysis/diversion.h"
#include "vplan/cost/packing.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

bool Diverges(const VPRegionBlock& child) {
  const VPRecipe* negation = DefinedBy(child.exiting()->terminator()->operand(0), Opcode::kNot);
  return negation && DefinedBy(negation->operand(0), Opcode::kAny);
}

double TripsOf(const VPRegionBlock& child) {
  const LoopAttributes& loop = child.loop();
  double trips = loop.MeanTrips() ? static_cast<double>(loop.MeanTrips()) : tuning::kChildTrips;
  if (loop.max_trips) trips = std::min(trips, static_cast<double>(loop.max_trips));
  return Diverges(child) ? trips * tuning::kDivergence : trips;
}

// How many tests in a row lead to `skip` if they fail, as the parts of `a && b && c` do.
int TestsBefore(const VPBlock& skip) {
  auto is_test = [&](const VPBlock* block) {
    return block->successors().size() == 2 && llvm::is_contained(block->successors(), &skip);
  };
  return static_cast<int>(llvm::count_if(skip.predecessors(),
                                         [&](const VPBlock* test) {
                                           return is_test(test) &&
                                                  test->predecessors().size() == 1 &&
                                                  is_test(test->predecessors().front());
                                         })) +
         1;
}

// The chance that `block` goes on to its successor `index`.
double ChanceOf(const VPBlock& block, unsigned index) {
  const auto successors = block.successors();
  if (successors.size() == 1) return 1;
  // A branch around a child loop is nearly always taken into it.
  auto enters_loop = [](const VPBlock* next) {
    return next->successors().size() == 1 &&
           next->successors().front()->kind() == VPBlock::Kind::kLoop;
  };
  const VPRecipe* branch = cast<VPBasicBlock>(block).terminator();
  const bool is_probe = block.parent()->loop().widened && branch->HasAttr(Attr::kLikelihood);
  if (successors.size() == 2 && !is_probe &&
      enters_loop(successors[0]) != enters_loop(successors[1])) {
    return enters_loop(successors[index]) ? 1 : 0;
  }
  if (!branch->HasAttr(Attr::kLikelihood)) {
    // A whole condition holds half the time, however many tests it takes.
    constexpr size_t kMaxTests = 8;
    for (const unsigned skip : {0, 1}) {
      const bool is_short =
          successors.size() == 2 && successors[skip]->predecessors().size() <= kMaxTests;
      const int tests = is_short ? TestsBefore(*successors[skip]) : 1;
      const double passes = std::pow(0.5, 1.0 / tests);
      if (tests > 1) return index == skip ? 1 - passes : passes;
    }
    return 1.0 / successors.size();
  }
  const double taken = branch->Get(Attr::kLikelihood) / 1000.0;
  return index == 0 ? taken : 1 - taken;
}

// A pointer as another one plus a constant.
std::pair<const VPValue*, uint64_t> SplitOffset(const VPValue* pointer) {
  uint64_t offset = 0;
  while (DefinedBy(pointer, Opcode::kGep) && AsInteger(pointer->def()->operand(1))) {
    offset +=
        AsInteger(pointer->def()->operand(1))->getZExtValue() * pointer->def()->Get(Attr::kScale);
    pointer = pointer->def()->operand(0);
  }
  return {pointer, offset};
}

// The induction from which an access lies a constant away, or null.
const VPInductionRecipe* WalkOf(const VPRecipe& access) {
  return DefinedBy<VPInductionRecipe>(SplitOffset(cast<VPMemoryRecipe>(access).address()).first);
}

// Where a walk with a constant step starts: the step, a pointer, and an offset from that.
using Start = std::tuple<const VPValue*, const VPValue*, uint64_t>;

// Where the walk of `access` would start if it were so many iterations of the source ahead.
std::optional<Start> StartOf(const VPRecipe& access, uint64_t ahead) {
  const VPInductionRecipe* walk = WalkOf(access);
  if (!walk || !AsInteger(walk->step())) return std::nullopt;
  const auto [base, offset] = SplitOffset(walk->start());
  return Start{walk->step(), base, offset + ahead * AsInteger(walk->step())->getZExtValue()};
}

class LoopPricer {
 public:
  LoopPricer(const VPRegionBlock& loop, const Target& target, const Shares& shares)
      : loop_(loop), target_(target), shares_(shares) {}

  PlanCost Run() {
    AddRegion(loop_, 1);

    // LLVM unrolls a small scalar loop, which then pays for its counting and branch less often.
    const bool is_unrolled = !IsWidened() && loop_.num_blocks() == 1 &&
                             body_.size() < tuning::kSmallLoop &&
                             DefinedBy(loop_.exiting()->terminator()->operand(0), Opcode::kCounted);
    if (is_unrolled)
      work_.issue = std::max(work_.issue / 2, work_.issue - tuning::kCountingOperations /
                                                                target_.machine().issue_width);
    cost_.throughput = CyclesOf(work_);
    if (is_unrolled) {
      cost_.unrolling_gain = 2 * tuning::kBackEdge;
    } else {
      cost_.throughput += tuning::kBackEdge;
    }
    cost_.memory_bound = work_.memory >= tuning::kMemoryBoundShare * work_.Throughput();
    // Such stores hold up the loads behind them, which matters only if those set the pace.
    if (work_.memory + split_stores_ >= cost_.throughput) cost_.penalties += split_stores_;
    cost_.latency = CarriedLatency();
    cost_.penalties += Spills() + StreamChanges() + MaskedStoreWait() +
                       std::max(0.0, MemoryLatency() - std::max(cost_.throughput, cost_.latency));
    // A child runs by itself, so its time adds to that of the rest.
    for (const auto& [child, frequency] : children_) {
      const PlanCost inner = LoopPricer(*child, target_, shares_).Run();
      cost_.size += inner.size;
      const double trips = TripsOf(*child);
      cost_.throughput += frequency * trips * inner.throughput;
      cost_.latency += frequency * std::max(0.0, trips * inner.latency - tuning::kChildOverlap);
      // When the last lane leaves is anybody's guess.
      const double exit =
          Diverges(*child) ? target_.machine().misprediction : tuning::kLoopOverhead;
      cost_.penalties += frequency * (trips * inner.penalties + exit);
      for (const auto& [id, cycles] : inner.recipes) cost_.recipes[id] = frequency * trips * cycles;
    }
    return cost_;
  }

 private:
  const LoopAttributes& Outermost() const {
    const VPRegionBlock* outermost = &loop_;
    while (outermost->EnclosingLoop()) outermost = outermost->EnclosingLoop();
    return outermost->loop();
  }
  bool IsWidened() const { return Outermost().widened; }

  void AddRegion(const VPRegionBlock& region, double frequency) {
    llvm::DenseMap<const VPBlock*, double> frequencies = {{region.entry(), frequency}};
    for (const VPBlock* block : region.blocks()) {
      const double here = frequencies.lookup(block);
      double likeliest = 0;
      for (auto [index, successor] : llvm::enumerate(block->successors())) {
        frequencies[successor] += here * ChanceOf(*block, index);
        likeliest = std::max(likeliest, ChanceOf(*block, index));
      }
      if (block->successors().size() > 1) {
        const Machine& machine = target_.machine();
        cost_.penalties +=
            here * (region.IsReplicate() ? machine.LaneBranchPenalty(likeliest, LanesOf(region))
                                         : machine.BranchPenalty(likeliest));
      }
      if (const auto* basic = dyn_cast<VPBasicBlock>(block)) {
        AddBlock(*basic, here);
      } else if (block->kind() == VPBlock::Kind::kLoop) {
        children_.emplace_back(cast<VPRegionBlock>(block), here);
      } else if (IsDiverted(*cast<VPRegionBlock>(block))) {
        AddDiverted(*cast<VPRegionBlock>(block), here);
      } else {
        AddRegion(*cast<VPRegionBlock>(block), here);
      }
    }
  }

  // Each lane of an access computes its address, and chooses between that and the spare word.
  void AddDiverted(const VPRegionBlock& replicate, double frequency) {
    constexpr double kChoosing = 2;
    constexpr double kChoosingLatency = 4;
    const size_t first = body_.size();
    for (const VPBlock* block : replicate.blocks()) AddBlock(*cast<VPBasicBlock>(block), frequency);
    for (auto& [recipe, latency] : llvm::drop_begin(body_, first)) {
      if (recipe->MayRead()) latency += kChoosingLatency;
    }
    const double operations =
        kChoosing * LanesOf(replicate) *
        static_cast<double>(llvm::count_if(RecipesIn(replicate), llvm::IsaPred<VPMemoryRecipe>));
    work_.issue += frequency * operations / target_.machine().issue_width;
    cost_.size += operations;
  }

  double LanesOf(const VPRegionBlock& replicate) const {
    double lanes = 1;
    for (const VPRecipe* recipe : RecipesIn(replicate)) {
      for (const VPValue* operand : recipe->operands()) {
        lanes = std::max(lanes, target_.ExpectedLanes(operand->type().lanes));
      }
    }
    return lanes;
  }

  void AddBlock(const VPBasicBlock& block, double frequency) {
    for (const VPRecipe& recipe : block) {
      Price price = target_.PriceOf(recipe) * shares_.lookup_or(&recipe, 1);
      if (recipe.Is(Opcode::kBranchOnMask)) price = price * LanesOf(*block.parent());
      split_stores_ += SplitStores(recipe) * frequency;
      body_.emplace_back(&recipe, price.latency * std::min(frequency, 1.0));
      cost_.size += price.issue * target_.machine().issue_width;
      if (frequency == 0) continue;
      work_ += price * frequency;
      cost_.recipes[recipe.id()] = price.Throughput() * frequency;
    }
  }

  // Arrays are seldom aligned to a cache line, so each vector of that size straddles two.
  double SplitStores(const VPRecipe& recipe) const {
    constexpr unsigned kLineBits = 512;
    if (!recipe.Is(Opcode::kStore) || recipe.form() != Form::kVector ||
        target_.machine().vector_bits < kLineBits || MayBePeeled(loop_)) {
      return 0;
    }
    const VPValue* data = recipe.operand(0);
    const unsigned lines = data->type().lanes.getKnownMinValue() * data->bits() / kLineBits;
    return lines * target_.machine().split_store;
  }

  // Stores commit fastest in long runs to one cache line. Each change to another array has a
  // price, however many parts or lanes follow.
  double StreamChanges() const {
    int runs = 0;
    const VPRecipe* last = nullptr;
    for (const auto& [recipe, latency] : body_) {
      const VPRecipe* walk = recipe->MayWrite() ? WalkOf(*recipe) : nullptr;
      if (!walk) continue;
      runs += walk != last;
      last = walk;
    }
    return runs > 1 ? runs * tuning::kStreamChange : 0;
  }

  // Loads that follow a masked store of fixed vectors tend to wait for it. That happens once in an
  // iteration, since all parts load before any stores. Where all accesses have a mask, as under a
  // folded tail, it happens for each array.
  double MaskedStoreWait() const {
    llvm::SmallPtrSet<const VPRecipe*, 4> walks;
    for (const auto& [recipe, latency] : body_) {
      if (recipe->Is(Opcode::kStore) && recipe->mask() && recipe->form() == Form::kVector &&
          recipe->mask()->type().lanes.isFixed())
        walks.insert(loop_.loop().folded ? WalkOf(*recipe) : nullptr);
    }
    return walks.size() * target_.machine().masked_store_wait *
           (loop_.loop().folded ? tuning::kMaskedLoadWaits : 1);
  }

  // Runs a few iterations with unlimited ports, and sees how fast the slowest phi falls behind.
  double CarriedLatency() const {
    constexpr int kWarmUp = 2;
    constexpr int kMeasured = 2;
    const auto phis = loop_.LoopPhis();
    if (phis.empty()) return 1;
    llvm::DenseMap<const VPRecipe*, double> ready;
    std::vector<double> now(phis.size());
    std::vector<double> warm;
    for (int iteration = 1; iteration <= kWarmUp + kMeasured; ++iteration) {
      for (auto [phi, time] : llvm::zip(phis, now)) ready[phi] = time;
      for (const auto& [recipe, latency] : llvm::drop_begin(body_, phis.size())) {
        double start = 0;
        for (const VPValue* operand : recipe->operands())
          start = std::max(start, ready.lookup(operand->def()));
        // What does not wait for a phi is ready early enough.
        ready[recipe] = start > 0 || llvm::any_of(recipe->operands(),
                                                  [&](const VPValue* operand) {
                                                    return operand->def() &&
                                                           isa<VPLoopPhiRecipe>(operand->def()) &&
                                                           loop_.Defines(operand);
                                                  })
                            ? start + latency
                            : 0;
      }
      for (auto [phi, time] : llvm::zip(phis, now)) time = ready.lookup(phi->next()->def());
      if (iteration == kWarmUp) warm = now;
    }
    double slowest = 1;
    for (auto [before, after] : llvm::zip(warm, now))
      slowest = std::max(slowest, (after - before) / kMeasured);
    return slowest;
  }

  // A dependence through memory is a chain too. A load takes its value straight from a store of the
  // same vector; if it straddles two, or the store has a mask, it waits for the cache.
  double MemoryLatency() const {
    const LoopAttributes& loop = loop_.loop();
    if (!loop.widened || loop.max_lanes == 0) return 0;
    llvm::DenseSet<Start> reloaded;
    for (const auto& [recipe, latency] : body_) {
      if (!recipe->MayRead()) continue;
      if (const auto start = StartOf(*recipe, loop.max_lanes)) reloaded.insert(*start);
    }
    llvm::DenseMap<const VPRecipe*, double> since_load;
    double longest = 0;
    const double vf = target_.ExpectedLanes(loop.vf);
    for (const auto& [recipe, latency] : body_) {
      double start = 0;
      for (const VPValue* operand : recipe->operands())
        start = std::max(start, since_load.lookup(operand->def()));
      since_load[recipe] = start > 0 || recipe->MayRead() ? start + latency : 0;
      if (!recipe->MayWrite() || recipe->form() != Form::kVector) continue;
      if (const auto stored = StartOf(*recipe, 0); !stored || !reloaded.contains(*stored)) continue;
      // LLVM joins parts that do not fill a small register.
      const double width = std::clamp(128.0 / recipe->operand(0)->bits(), vf, vf * loop.uf);
      const bool forwards = !recipe->mask() && std::fmod(loop.max_lanes, width) == 0;
      longest =
          std::max(longest, start + (forwards ? tuning::kForwarding : tuning::kFailedForwarding));
    }
    return longest * loop.uf / std::max(1.0, std::floor(static_cast<double>(loop.max_lanes) / vf));
  }

  double VectorRegisters(const VPValue* value) const {
    const Machine& machine = target_.machine();
    if (!value->type().IsVector() || (value->bits() == 1 && machine.mask_registers)) return 0;
    const double bits =
        value->type().lanes.isScalable() ? machine.scalable_bits : machine.vector_bits;
    return std::ceil(value->type().lanes.getKnownMinValue() * value->bits() / std::max(bits, 64.0));
  }

  double Spills() const {
    const Machine& machine = target_.machine();
    auto vectors = [&](const VPValue* value) { return VectorRegisters(value); };
    auto masks = [](const VPValue* value) -> double {
      return value->type().IsVector() && value->bits() == 1;
    };
    // No vector register holds wider elements.
    auto words = [](const VPValue* value) -> double {
      return value->type().IsVector() && value->bits() > kIndexBits
                 ? value->type().lanes.getKnownMinValue() * value->bits() / kIndexBits
                 : 0;
    };
    const bool has_words = llvm::any_of(
        body_, [&](const auto& entry) { return llvm::any_of(entry.first->results(), words); });
    return Spills(machine.vector_registers, vectors) +
           (has_words ? Spills(machine.scalar_registers / 2.0, words) : 0) +
           (machine.mask_registers ? Spills(machine.mask_registers, masks) : 0);
  }

  // Phis hold their registers throughout. The parts of other values need not all be live at once,
  // since the backend reorders them; and an invariant that finds no register is merely loaded.
  double Spills(double available, llvm::function_ref<double(const VPValue*)> registers) const {
    llvm::DenseMap<const VPValue*, unsigned> uses_left;
    llvm::DenseSet<const VPValue*> seen;
    double carried = 0;
    double invariant = 0;
    double live = 0;
    double most_live = 0;
    for (const auto& [recipe, latency] : body_) {
      if (isa<VPLoopPhiRecipe>(recipe) || recipe->Is(Opcode::kWidenInduction))
        carried += registers(recipe->result());
      for (const VPValue* operand : recipe->operands().drop_front(isa<VPLoopPhiRecipe>(recipe))) {
        if (auto found = uses_left.find(operand); found != uses_left.end()) {
          if (--found->second == 0) live -= registers(operand);
        } else if (!loop_.Defines(operand) && seen.insert(operand).second) {
          invariant += registers(operand);
        }
      }
      for (const VPValue* result : recipe->results()) {
        if (recipe->Has(kPhi) || llvm::any_of(result->users(), llvm::IsaPred<VPLoopPhiRecipe>))
          continue;
        uses_left[result] = result->uses().size();
        live += registers(result);
      }
      most_live = std::max(most_live, live);
    }
    const double needed = carried + most_live / std::sqrt(Outermost().uf);
    const double spare = available - needed;
    return std::max(0.0, -spare) +
           tuning::kReloadedInvariant * std::max(0.0, invariant - std::max(spare, 0.0));
  }

  const VPRegionBlock& loop_;
  const Target& target_;
  const Shares& shares_;
  PlanCost cost_;
  Price work_;
  double split_stores_ = 0;
  std::vector<std::pair<const VPRecipe*, double>> body_;  // With latencies; no child's recipes.
  std::vector<std::pair<const VPRegionBlock*, double>> children_;  // With frequencies.
};

}  // namespace

double CyclesOf(const Price& work) {
  const double busiest = work.Throughput();
  const double others = work.issue + work.memory + work.vector - busiest;
  return busiest + (work.divider < busiest ? tuning::kContention * others : 0);
}

PlanCost PriceIteration(const VPRegionBlock& loop, const Target& target) {
  return LoopPricer(loop, target,
                    loop.loop().widened ? Shares() : SharesAfterPacking(loop, target.machine()))
      .Run();
}

bool MayBePeeled(const VPRegionBlock& loop) {
  const Hints& hints = loop.plan().info().hints;
  return !loop.loop().nested && !loop.loop().resumes && !hints.optimize_size && hints.rivals <= 1;
}

double PriceBlock(const VPBasicBlock& block, const Target& target) {
  Price price;
  for (const VPRecipe& recipe : block) price += target.PriceOf(recipe);
  return price.Throughput();
}

}  // namespace vplan
