#include "driver/planner/candidate_search.h"

#include <cmath>
#include <set>

#include "vplan/analysis/exits.h"
#include "vplan/analysis/feedback.h"
#include "vplan/cost/loop_cost.h"
#include "vplan/ir/skeleton.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

using llvm::ElementCount;

constexpr unsigned kUsualRow = std::ranges::max(tuning::kRowLengths);

// The narrowest and the widest of the elements that the loop loads, stores or carries.
std::pair<unsigned, unsigned> ElementBits(const VPRegionBlock& loop) {
  std::set<unsigned> bits;
  for (const VPRecipe* recipe : RecipesIn(loop)) {
    const auto* memory = dyn_cast<VPMemoryRecipe>(recipe);
    if (memory && loop.Defines(memory->address())) bits.insert(memory->data()->bits());
    if (isa<VPLoopPhiRecipe>(recipe) && recipe->result()->bits() > 1)
      bits.insert(recipe->result()->bits());
  }
  if (bits.empty()) bits.insert(32);
  auto round = [](unsigned width) {
    return std::clamp<unsigned>(llvm::PowerOf2Ceil(width), 8, 64);
  };
  return {round(*bits.begin()), round(*bits.rbegin())};
}

// The size of the largest record that the loop stores fields of, or 1.
unsigned RecordBits(const VPRegionBlock& loop) {
  unsigned bits = 1;
  for (const VPRecipe* recipe : RecipesIn(loop)) {
    const auto* store = dyn_cast<VPMemoryRecipe>(recipe);
    if (store && store->MayWrite() && store->record_group()) {
      bits = std::max<unsigned>(bits, store->fields() * store->data()->bits());
    }
  }
  return bits;
}

std::optional<Feedback> FeedbackOf(const VPlan& plan) {
  const std::optional<Skeleton> skeleton = Skeleton::Of(plan);
  return skeleton ? Feedback::Of(*skeleton) : std::nullopt;
}

class Search {
 public:
  Search(const VPlan& prepared, const PassContext& context, llvm::ArrayRef<Pass> passes,
         const PlannerOptions& options, Decision& decision)
      : prepared_(prepared),
        loop_(*prepared.VectorLoops().front()),
        hints_(prepared.info().hints),
        context_(context),
        target_(context.target),
        passes_(passes),
        options_(options),
        decision_(decision),
        feedback_(FeedbackOf(prepared)),
        forced_vf_(options.force_vf ? options.force_vf : hints_.width),
        forced_uf_(options.force_uf ? options.force_uf : hints_.interleave) {}

  // The best plan, or null if no candidate is legal.
  std::unique_ptr<VPlan> Run() {
    std::optional<Candidate> main = ChooseVf();
    if (!main) return nullptr;
    const Candidate single = *main;
    if (forced_uf_ || CompressesByTable(single.vf) || !IsHopeless(single)) ChooseUf(*main);
    // The first wins a tie.
    if (main->uf > 1 && !forced_uf_ && IsShort()) ChooseTail(single);
    ChooseTail(*main);
    if (HasRowsWithoutCode(*main)) ChooseTail({ElementCount::getFixed(kUsualRow)});
    ConsiderPeeling();
    ConsiderRows();
    ConsiderChannels();
    return std::move(plans_[decision_.chosen]);
  }

 private:
  // The candidate's cost, or null if it was refused.
  std::optional<PlanCost> Try(const Candidate& candidate) {
    auto& tried = decision_.candidates;
    auto found = llvm::find_if(
        tried, [&](const PricedCandidate& other) { return other.candidate == candidate; });
    if (found == tried.end()) {
      std::unique_ptr<VPlan> plan = prepared_.Clone();
      context_.candidate = candidate;
      PricedCandidate priced{candidate, RunPasses(passes_, *plan, context_, nullptr)};
      if (!priced.refusal) priced.cost = PriceVectorPlan(*plan, target_, decision_.scalar);
      if (!std::isfinite(priced.cost.total) || !std::isfinite(priced.cost.iteration())) {
        priced = {candidate, Refusal{"the target has no vector form for one of its operations"}};
      }
      plans_.push_back(std::move(plan));
      found = tried.insert(tried.end(), std::move(priced));
    }
    last_tried_ = found - tried.begin();
    return found->refusal ? std::nullopt : std::optional(found->cost);
  }

  // No unrolling helps a loop that is slower than the scalar one even when it never waits.
  bool IsHopeless(const Candidate& candidate) {
    return Try(candidate)->throughput > decision_.scalar.iteration();
  }

  // With so few iterations the tail matters more than the steady state.
  bool IsShort() const {
    if (!loop_.loop().usual_trips.empty()) return loop_.loop().MeanTrips() <= 256;
    return loop_.loop().ragged || (Trips() != 0 && Trips() <= 256);
  }
  // Such a search seldom gets past its first vector.
  bool EndsSoon() const { return loop_.loop().exit_chance > 0 || loop_.loop().scalar_start > 0; }
  // What size counts for against the speed of long runs alone. The more loops a function has, the
  // fewer of them ever run long.
  double BulkForLongRuns(double bulk, double most = HUGE_VAL) const {
    const double rivals = std::min(hints_.rivals, tuning::kMaxRivals);
    return std::pow(bulk, std::min(1 + tuning::kRivalsOfLongRuns * rivals * rivals, most));
  }
  // Such rows pass by a main loop that is longer than they are.
  bool HasRowsWithoutCode(const Candidate& main) const {
    return loop_.loop().block_row && !forced_vf_ && !forced_uf_ && main.vf.isFixed() &&
           main.vf.getFixedValue() >= kUsualRow && main.vf.getFixedValue() * main.uf > kUsualRow &&
           RecipesIn(loop_).size() > tuning::kMaxRowRecipes;
  }
  uint64_t Trips() const {
    if (!loop_.loop().usual_trips.empty()) return loop_.loop().usual_trips.back().trips;
    return loop_.loop().expected_trips ? loop_.loop().expected_trips : loop_.loop().max_trips;
  }
  bool Allows(uint64_t lanes) const {
    return loop_.loop().max_lanes == 0 || lanes <= loop_.loop().max_lanes;
  }

  std::vector<ElementCount> Vfs() const {
    const Machine& machine = target_.machine();
    const bool wants_scalable =
        options_.scalable || (!options_.force_vf && hints_.scalable == true);
    if (forced_vf_) {
      unsigned vf = llvm::bit_floor(forced_vf_);
      while (vf > 2 && !Allows(vf)) vf /= 2;
      if (wants_scalable && machine.scalable_bits)
        return {ElementCount::getScalable(vf), ElementCount::getFixed(vf)};
      return {ElementCount::getFixed(vf)};
    }
    const auto [narrowest, widest] = ElementBits(loop_);
    std::vector<ElementCount> vfs;
    auto add = [&](unsigned register_bits, bool scalable) {
      if (register_bits == 0) return;
      const unsigned least = scalable ? 1 : 2;
      unsigned most = std::max(register_bits / narrowest, least);
      while (most > least && (!Allows(most) || (Trips() != 0 && most >= 2 * Trips()))) most /= 2;
      // The widest registers are not always the fastest.
      unsigned fewest = std::clamp(std::min(register_bits, 256U) / widest / (IsShort() ? 4 : 1),
                                   std::max(least, most / 8), most);
      // Vectors that divide the distance of a dependence load what one store wrote.
      while (fewest > least && loop_.loop().max_lanes % fewest != 0) fewest /= 2;
      for (unsigned vf = fewest; vf <= most; vf *= 2) {
        vfs.push_back(ElementCount::get(vf, scalable));
      }
      // Whole records fill a register with fewer lanes.
      const unsigned records = std::max(2U, llvm::bit_floor(register_bits / RecordBits(loop_)));
      if (!scalable && records < fewest) vfs.insert(vfs.begin(), ElementCount::getFixed(records));
    };
    if (hints_.scalable != false || options_.scalable) add(machine.scalable_bits, true);
    if (!wants_scalable || vfs.empty()) add(machine.vector_bits, false);
    // A vector as long as the distance of a dependence stays in its register.
    const int64_t distance = feedback_ ? feedback_->distance.value_or(0) : 0;
    if (distance > 2 && distance <= machine.vector_bits / widest &&
        !llvm::isPowerOf2_64(distance) && Allows(distance))
      vfs.push_back(ElementCount::getFixed(distance));
    return vfs;
  }

  std::optional<Candidate> ChooseVf() {
    std::optional<Candidate> best;
    double best_score = 0;
    std::vector<ElementCount> vfs = Vfs();
    for (size_t i = 0; i < vfs.size() && !(best && forced_vf_); ++i) {
      const ElementCount vf = vfs[i];
      const Candidate candidate{vf};
      std::optional<PlanCost> cost = Try(candidate);
      if (!cost) continue;
      if (IsShort() && !loop_.loop().ragged && Trips() % vf.getKnownMinValue() != 0) {
        const std::optional<PlanCost> folded = Try({vf, 1, Tail::kFold});
        if (folded && folded->score() < cost->score()) cost = folded;
      }
      // What is computed may be far wider than what is loaded, and then needs too many registers.
      const ElementCount half = vf.divideCoefficientBy(2);
      if (cost->penalties > tuning::kCrowded * cost->throughput && !forced_vf_ && vf.isFixed() &&
          vf.getFixedValue() >= 16 && !llvm::is_contained(vfs, half) &&
          (!best || i + 1 == vfs.size()))
        vfs.push_back(half);
      // Unrolling will hide some of the latency.
      const double steady = std::max(cost->throughput, cost->latency / 2) + cost->penalties;
      const double score =
          IsShort() ? cost->score()
                    : steady * BulkForLongRuns(cost->bulk, tuning::kMaxBulkPowerForLanes);
      if (best && score * tuning::kMinImprovement * tuning::kMinImprovement >= best_score) continue;
      best = candidate;
      best_score = score;
    }
    return best;
  }

  // Whether a store compresses, or a load expands, with no instruction for that.
  bool PacksByTable(ElementCount vf, bool stores) const {
    return llvm::any_of(RecipesIn(loop_), [&](const VPRecipe* recipe) {
      const auto* memory = dyn_cast<VPMemoryRecipe>(recipe);
      return memory && memory->MayWrite() == stores && memory->access() == Access::kCompressed &&
             !target_.Supports(Feature::kCompress,
                               VPType::Vector(memory->data()->scalar_type(), vf));
    });
  }
  // Such a store has a fixed cost, which only a long vector repays.
  bool CompressesByTable(ElementCount vf) const { return PacksByTable(vf, /*stores=*/true); }

  bool HasScan() const {
    return llvm::any_of(loop_.LoopPhis(),
                        [](const VPLoopPhiRecipe* phi) { return phi->role() == Role::kScan; });
  }

  void ChooseUf(Candidate& main) {
    const uint64_t vf = main.vf.getKnownMinValue();
    if (forced_uf_) {
      for (unsigned uf = forced_uf_; uf > 1 && main.uf == 1; uf /= 2) {
        if (Allows(vf * uf) && Try({main.vf, uf})) main.uf = uf;
      }
      return;
    }
    if (hints_.optimize_size || EndsSoon()) return;
    const bool has_fixed_cost = loop_.num_blocks() > 1 || CompressesByTable(main.vf);
    const size_t recipes = RecipesIn(loop_).size();
    const bool diverges = llvm::any_of(
        RecipesIn(loop_), [](const VPRecipe* recipe) { return recipe->Is(Opcode::kAny); });
    // A loop whose latency is close to its throughput has no slack, and reaches neither.
    auto waits = [](const PlanCost& cost) {
      return tuning::kLatencySlack * cost.latency > cost.throughput;
    };
    auto score = [&](const PlanCost& cost) {
      return (std::max(cost.throughput, tuning::kLatencySlack * cost.latency) + cost.penalties) *
             BulkForLongRuns(cost.bulk);
    };
    const double least_gain =
        HasScan() ? tuning::kMinScanImprovement : tuning::kMinUnrollingImprovement;
    const bool expands = !has_fixed_cost && PacksByTable(main.vf, /*stores=*/false);
    PlanCost best = *Try(main);
    for (unsigned uf = 2;
         uf <=
         (!diverges && (has_fixed_cost || waits(best)) ? tuning::kMaxUf : tuning::kMaxPlainUf);
         uf *= 2) {
      if (!Allows(vf * uf) || recipes * uf > tuning::kMaxUnrolledRecipes ||
          (Trips() != 0 && vf * uf > Trips()) || (expands && vf * uf > tuning::kMaxExpandedLanes))
        break;
      if (!has_fixed_cost && !waits(best)) {
        // All that is left to gain is shared counting, and fewer stalls.
        const double least = best.throughput + best.penalties / 2 -
                             tuning::kMaxSharedCycles / target_.ExpectedLanes(main.vf * uf);
        if (least * BulkForLongRuns(BulkWith(1, prepared_, best)) * least_gain >= score(best))
          break;
      }
      const std::optional<PlanCost> cost = Try({main.vf, uf});
      if (!cost || score(*cost) * least_gain >= score(best)) break;
      best = *cost;
      main.uf = uf;
    }
  }

  std::vector<Candidate> Tails(const Candidate& main, Tail tail) const {
    if (tail == Tail::kScalar || tail == Tail::kFold) return {{main.vf, main.uf, tail}};
    const unsigned vf = main.vf.getKnownMinValue();
    const unsigned lanes = vf * main.uf;
    // A loop that leaves a scalar rest does best near the square root of the main loop's lanes. One
    // that leaves none may be wider, but should still serve short loops.
    const unsigned middle = 1U << (llvm::Log2_32(lanes) + 1) / 2;
    if (tail == Tail::kFoldedEpilogue)
      return {{main.vf, main.uf, tail, vf > 32 ? main.vf.divideCoefficientBy(2) : main.vf}};
    if (main.vf.isScalable() && tail == Tail::kOverlap) return {};
    if (tail == Tail::kOverlap) {
      auto of = [&](unsigned width) {
        return Candidate{main.vf, main.uf, tail, ElementCount::getFixed(std::min(vf, width))};
      };
      // The first wins a tie, and the rows of a block are often narrower than 16.
      return loop_.loop().nested ? std::vector{of(8), of(16)} : std::vector{of(16), of(8)};
    }
    const unsigned width = std::min({middle, vf, lanes / 2, loop_.loop().ragged ? 4U : 8U});
    if (width < 2) return {};
    return {{main.vf, main.uf, tail, ElementCount::getFixed(width)}};
  }

  // Vectors that straddle cache lines slow a loop that waits for memory.
  void ConsiderPeeling() {
    const PricedCandidate& chosen = decision_.candidates[decision_.chosen];
    if (!chosen.cost.memory_bound || RecipesIn(loop_).size() > tuning::kMaxPeeledRecipes ||
        IsShort() || !MayBePeeled(loop_) || loop_.num_blocks() > 1 ||
        target_.machine().vector_bits < 256 || chosen.candidate.tail == Tail::kScalar) {
      return;
    }
    // One that may feed itself within a few vectors waits for its own stores.
    if (llvm::any_of(GuardsOf(prepared_), IsGuess)) return;
    Candidate peeled = chosen.candidate;
    peeled.peel = true;
    const double total = chosen.cost.total;
    const std::optional<PlanCost> cost = Try(peeled);
    if (cost && cost->total < total * tuning::kMaxPeelingCost) decision_.chosen = last_tried_;
  }

  void ConsiderRows() {
    if (!loop_.loop().block_row || hints_.optimize_size || loop_.num_blocks() > 1 ||
        RecipesIn(loop_).size() > tuning::kMaxRowRecipes)
      return;
    Candidate with_rows = decision_.candidates[decision_.chosen].candidate;
    if (with_rows.vf.isScalable()) return;
    with_rows.rows = true;
    const double score = decision_.candidates[decision_.chosen].cost.score();
    const std::optional<PlanCost> cost = Try(with_rows);
    if (cost && cost->score() * tuning::kMinImprovement < score) decision_.chosen = last_tried_;
  }

  void ConsiderChannels() {
    if (!feedback_ || feedback_->distance || hints_.optimize_size) return;
    Candidate with_channels = decision_.candidates[decision_.chosen].candidate;
    with_channels.channels = true;
    with_channels.peel = false;
    const double score = decision_.candidates[decision_.chosen].cost.score();
    const std::optional<PlanCost> cost = Try(with_channels);
    if (cost && (forced_vf_ || cost->score() * tuning::kMinImprovement < score))
      decision_.chosen = last_tried_;
  }

  // Whether a bound shows, before `candidate` is built, that its tail cannot win.
  bool CannotWin(const Candidate& candidate) {
    if (!best_score_ || candidate.tail == Tail::kScalar || candidate.tail == Tail::kFold ||
        loop_.loop().scalar_start > 0)
      return false;
    const std::optional<PlanCost> plain = Try({candidate.vf, candidate.uf});
    const auto lanes = static_cast<uint64_t>(target_.ExpectedLanes(candidate.epilogue_vf));
    return plain && LeastScoreWithTail(lanes, candidate.tail != Tail::kEpilogue,
                                       *plans_[last_tried_], *plain, target_, decision_.scalar) *
                            tuning::kMinImprovement >=
                        *best_score_;
  }

  void ChooseTail(const Candidate& main) {
    auto consider = [&](Tail tail) {
      bool any = false;
      for (const Candidate& candidate : Tails(main, tail)) {
        if (!options_.tail && CannotWin(candidate)) continue;
        const std::optional<PlanCost> cost = Try(candidate);
        any |= cost.has_value();
        if (!cost || (best_score_ && cost->score() * tuning::kMinImprovement >= *best_score_))
          continue;
        // Behind an unrolled loop, a scalar tail leaves whole vectors undone. It loses a tie.
        const bool leaves_vectors = tail == Tail::kScalar && main.uf > 1;
        best_score_ = cost->score() * (leaves_vectors ? tuning::kMinImprovement : 1);
        decision_.chosen = last_tried_;
      }
      return any;
    };
    if (options_.tail && consider(*options_.tail)) return;
    // Such a search needs neither a mask nor a second loop.
    if (!options_.tail && MayOverrun(loop_) && consider(Tail::kFold)) return;
    const bool divides = loop_.loop().expected_trips != 0 && !main.vf.isScalable() &&
                         Trips() % (main.vf.getFixedValue() * main.uf) == 0 &&
                         loop_.loop().max_trips == loop_.loop().expected_trips;
    if ((hints_.fold_tail == true || (hints_.optimize_size && !divides)) && !options_.tail &&
        consider(Tail::kFold))
      return;
    consider(Tail::kScalar);
    if (options_.tail || hints_.optimize_size || divides || CompressesByTable(main.vf)) return;
    // A tail cannot rescue a loop that loses in its steady state.
    if (Try(main)->iteration() > decision_.scalar.iteration()) return;
    // Each kind of tail is tried only where it may win, to save compile time.
    const bool has_masks = target_.machine().mask_registers > 0;
    const bool steps_back = consider(Tail::kOverlap);
    if (hints_.fold_tail != false && (has_masks || !steps_back) &&
        (has_masks || ElementBits(loop_).first >= 32)) {
      if (main.uf == 1) consider(Tail::kFold);
      consider(Tail::kFoldedEpilogue);
    }
    if (!steps_back || loop_.loop().ragged) consider(Tail::kEpilogue);
  }

  const VPlan& prepared_;
  const VPRegionBlock& loop_;
  const Hints& hints_;
  PassContext context_;
  const Target& target_;
  const llvm::ArrayRef<Pass> passes_;
  const PlannerOptions& options_;
  Decision& decision_;
  const std::optional<Feedback> feedback_;
  const unsigned forced_vf_;
  const unsigned forced_uf_;
  std::vector<std::unique_ptr<VPlan>> plans_;  // One per candidate.
  size_t last_tried_ = 0;
  std::optional<double> best_score_;
};

}  // namespace

std::unique_ptr<VPlan> SearchCandidates(const VPlan& prepared, const PassContext& context,
                                        llvm::ArrayRef<Pass> passes, const PlannerOptions& options,
                                        Decision& decision) {
  return Search(prepared, context, passes, options, decision).Run();
}

}  // namespace vplan
