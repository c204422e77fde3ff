#include "passes/memory/schedule.h"

#include <queue>
#include <set>

#include "llvm/ADT/SetVector.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/knots.h"
#include "vplan/analysis/roles.h"
#include "vplan/analysis/spine.h"

namespace vplan {
namespace {

constexpr uint64_t kUnbounded = ~uint64_t{0};
// No vector has more lanes, so a farther dependence is not worth a move.
constexpr uint64_t kFar = 256;

class Scheduler {
 public:
  Scheduler(VPRegionBlock& loop, std::vector<Dependence> dependences)
      : loop_(loop), recipes_(RecipesIn(loop)), dependences_(std::move(dependences)) {
    for (auto [index, recipe] : llvm::enumerate(recipes_)) {
      positions_[recipe] = index;
      const bool joins =
          index > 0 && !OnSpine(*recipe, loop) && !OnSpine(*recipes_[index - 1], loop);
      leaders_.push_back(joins ? leaders_.back() : index);
    }
    AddFixedEdges();
  }

  PassResult Run(std::optional<uint64_t> horizon) {
    if (!Order(1)) return RefuseRecurrence();
    // The largest number of lanes for which some order exists.
    std::set<uint64_t> distances = {kFar};
    for (const Dependence& dependence : dependences_) {
      if (dependence.distance > 0 && dependence.distance < kFar)
        distances.insert(*dependence.distance);
    }
    const std::vector<uint64_t> choices(distances.begin(), distances.end());
    const uint64_t lanes =
        *std::prev(std::partition_point(choices.begin() + 1, choices.end(),
                                        [&](uint64_t lanes) { return Order(lanes).has_value(); }));
    if (lanes == 1) return RefuseDependence();

    const std::vector<VPRecipe*> order = *Order(lanes);
    const bool moves = !llvm::equal(order, recipes_);
    if (moves) Arrange(order);
    uint64_t cap = horizon.value_or(kUnbounded);
    for (const Dependence& dependence : dependences_) {
      if (IsBackward(dependence)) cap = std::min(cap, *dependence.distance);
    }
    if (cap != kUnbounded) loop_.loop().CapLanes(cap);
    return PassResult::Changed(moves || cap != kUnbounded);
  }

 private:
  using Edge = std::pair<unsigned, unsigned>;

  // The recipes that move as one with that at `position`, which leads them.
  llvm::ArrayRef<VPRecipe*> GroupAt(unsigned position) const {
    const auto end = std::upper_bound(leaders_.begin() + position, leaders_.end(), position);
    return llvm::ArrayRef(recipes_).slice(position, end - leaders_.begin() - position);
  }

  // Child loops stay where they are, and the spine moves between them.
  void Arrange(llvm::ArrayRef<VPRecipe*> order) {
    std::vector<VPBasicBlock*> homes;
    for (const VPRecipe* recipe : recipes_) homes.push_back(recipe->parent());
    VPBasicBlock* block = loop_.entry();
    for (auto [index, recipe] : llvm::enumerate(order)) {
      const unsigned old = std::exchange(positions_[recipe], index);
      if (!OnSpine(*recipe, loop_)) {
        block = homes[old + 1];
      } else if (!recipe->Has(kPhi) && !recipe->Has(kTerminator)) {
        recipe->MoveToEnd(block);
      }
    }
  }

  bool IsBackward(const Dependence& dependence) const {
    return positions_.at(dependence.source) > positions_.at(dependence.sink);
  }

  static bool IsPrevious(const VPRecipe* recipe) {
    return isa<VPLoopPhiRecipe>(recipe) && cast<VPLoopPhiRecipe>(recipe)->role() == Role::kPrevious;
  }

  // The lanes of a scan or a serial cycle are known only when all its steps have their operands.
  void AddKnotEdges() {
    for (VPLoopPhiRecipe* phi : loop_.LoopPhis()) {
      if (!llvm::is_contained({Role::kScan, Role::kLinear, Role::kSerial}, phi->role())) continue;
      const Knot knot(*phi);
      for (const VPRecipe* observer : knot.Observers()) {
        // A phi of this loop takes the value in the next iteration. One of a child starts from it.
        const bool is_own_phi = observer->Has(kPhi) && observer->parent() == loop_.entry();
        if (is_own_phi && !IsPrevious(observer)) continue;
        for (const VPRecipe* step : knot.recipes()) {
          edges_.emplace_back(positions_.at(step), positions_.at(observer));
        }
      }
    }
  }

  void AddFixedEdges() {
    AddKnotEdges();
    std::optional<unsigned> last_exit;
    std::optional<unsigned> last_of_child;
    for (auto [index, recipe] : llvm::enumerate(recipes_)) {
      // The phi of a first-order recurrence stands for the splice that will follow its next value.
      // Any other needs only its start, which for a child loop may be such a splice.
      const bool waits_for_all = !isa<VPLoopPhiRecipe>(recipe) || IsPrevious(recipe);
      for (const VPValue* operand : recipe->operands().drop_back(!waits_for_all)) {
        auto found = positions_.find(operand->def());
        if (found != positions_.end()) edges_.emplace_back(found->second, index);
      }
      // A compressed access needs to know which lanes step.
      if (const VPLoopPhiRecipe* counter = CounterOf(*recipe))
        edges_.emplace_back(positions_.at(counter->next()->def()), index);
      const bool is_of_child = !OnSpine(*recipe, loop_);
      if (is_of_child && last_of_child) edges_.emplace_back(*last_of_child, index);
      if (is_of_child) last_of_child = index;
      const bool waits = recipe->MayTrap() || recipe->Is(Opcode::kExitIf) || is_of_child;
      if (last_exit && waits) edges_.emplace_back(*last_exit, index);
      if (recipe->Is(Opcode::kExitIf)) last_exit = index;
    }
    if (last_exit) WaitForExits(*last_exit);
  }

  // A store waits until it is known that no lane leaves. So does a child loop, and what may trap,
  // unless it decides an exit.
  void WaitForExits(unsigned last_exit) {
    llvm::SetVector<const VPRecipe*> deciding;
    for (const VPRecipe* recipe : recipes_) {
      if (recipe->Is(Opcode::kExitIf)) deciding.insert(recipe);
    }
    for (size_t i = 0; i < deciding.size(); ++i) {
      for (const VPValue* operand : deciding[i]->operands()) {
        if (positions_.contains(operand->def()) && !deciding.contains(operand->def()))
          deciding.insert_range(GroupAt(leaders_[positions_.at(operand->def())]));
      }
    }
    for (auto [index, recipe] : llvm::enumerate(recipes_)) {
      const bool is_risky = recipe->MayTrap() || !OnSpine(*recipe, loop_);
      if (recipe->MayWrite() || (is_risky && !deciding.contains(recipe)))
        edges_.emplace_back(last_exit, index);
    }
  }

  // An order that serves all dependences of fewer than `lanes` iterations.
  std::optional<std::vector<VPRecipe*>> Order(uint64_t lanes) {
    std::vector<llvm::SmallVector<unsigned, 2>> successors(recipes_.size());
    waiting_.assign(recipes_.size(), 0);
    auto add = [&](unsigned from, unsigned to) {
      if (leaders_[from] == leaders_[to] && from < to) return;
      successors[leaders_[from]].push_back(leaders_[to]);
      ++waiting_[leaders_[to]];
    };
    for (auto [from, to] : edges_) add(from, to);
    for (const Dependence& dependence : dependences_) {
      if (dependence.distance.value_or(0) < lanes) {
        add(positions_.at(dependence.source), positions_.at(dependence.sink));
      }
    }
    std::priority_queue<unsigned, std::vector<unsigned>, std::greater<>> ready;
    for (unsigned i = 0; i < recipes_.size(); ++i) {
      if (waiting_[i] == 0 && leaders_[i] == i) ready.push(i);
    }
    std::vector<VPRecipe*> order;
    while (!ready.empty()) {
      const unsigned next = ready.top();
      ready.pop();
      llvm::append_range(order, GroupAt(next));
      for (const unsigned successor : successors[next]) {
        if (--waiting_[successor] == 0) ready.push(successor);
      }
    }
    if (order.size() < recipes_.size()) return std::nullopt;
    // The loop's own phis and its latch stay where they are.
    std::erase_if(order, [&](const VPRecipe* recipe) {
      return (recipe->Has(kPhi) || recipe->Has(kTerminator)) && OnSpine(*recipe, loop_);
    });
    order.insert(order.begin(), recipes_.begin(), recipes_.begin() + loop_.LoopPhis().size());
    order.push_back(recipes_.back());
    return order;
  }

  bool IsStuck(const VPRecipe* recipe) const {
    return waiting_[leaders_[positions_.at(recipe)]] > 0;
  }

  Refusal RefuseRecurrence() const {
    for (const Dependence& dependence : dependences_) {
      if (dependence.distance.value_or(0) == 0 && IsStuck(dependence.source) &&
          dependence.source->MayWrite() && dependence.sink->MayRead()) {
        return {"{0} may feed {1}, which a vector loop would need first",
                {Subject::Of(*dependence.source), Subject::Of(*dependence.sink)},
                Cure::kRestrict};
      }
    }
    const auto culprit = llvm::find_if(recipes_, [&](const VPRecipe* recipe) {
      const auto* phi = dyn_cast<VPLoopPhiRecipe>(recipe);
      if (!phi || phi->role() == Role::kUnknown) return false;
      return IsStuck(phi) || llvm::any_of(phi->result()->users(), [&](const VPRecipe* user) {
               return loop_.Contains(user) && IsStuck(user);
             });
    });
    if (culprit == recipes_.end()) return {"its exits cannot be tested before its other accesses"};
    return {"the next value of {0} cannot be computed before its current value is used",
            {Subject::Of(**culprit)}};
  }

  Refusal RefuseDependence() {
    Order(2);
    const Dependence* culprit = nullptr;
    for (const Dependence& dependence : dependences_) {
      if (dependence.distance != 1 || !IsStuck(dependence.source)) continue;
      if (!culprit || (IsBackward(dependence) && !IsBackward(*culprit))) culprit = &dependence;
    }
    const char* text = culprit->sink->MayRead() ? "{0} feeds {1} one iteration later"
                       : culprit->source->MayRead()
                           ? "{0} must come before {1} of the next iteration"
                           : "{0} is overwritten by {1} one iteration later";
    return {text, {Subject::Of(*culprit->source), Subject::Of(*culprit->sink)}};
  }

  VPRegionBlock& loop_;
  const llvm::SmallVector<VPRecipe*, 0> recipes_;
  const std::vector<Dependence> dependences_;
  llvm::DenseMap<const VPRecipe*, unsigned> positions_;
  // For each position, the first of its group. What lies between two recipes of the spine is one.
  std::vector<unsigned> leaders_;
  std::vector<Edge> edges_;
  // After `Order`, the edges into each group that were not served.
  std::vector<unsigned> waiting_;
};

}  // namespace

PassResult Schedule(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (VPRegionBlock* loop : plan.VectorLoops()) {
    const DependenceGraph graph(*loop);
    std::optional<std::vector<Dependence>> dependences = graph.Edges();
    if (!dependences) return Refusal{"its accesses have more than a million dependences"};
    PassResult result = Scheduler(*loop, std::move(*dependences)).Run(graph.Horizon());
    if (result.refusal()) return result;
    changed |= result.changed();
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
