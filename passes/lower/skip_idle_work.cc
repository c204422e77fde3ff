#include "passes/lower/skip_idle_work.h"

#include <cmath>

#include "llvm/ADT/SetVector.h"
#include "vplan/analysis/masks.h"
#include "vplan/ir/builder.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

// This bounds the time spent on one block.
constexpr size_t kMaxConditions = 16;
// Of fewer lanes, even a frequent condition often holds in none.
constexpr unsigned kLanesToSkip = 4;

// Where a use counts, if not everywhere.
std::optional<Condition> ConditionOf(const VPUse& use) {
  const VPRecipe& user = *use.recipe();
  if (use.index == 0 || !(user.Is(Opcode::kSelect) || user.Is(Opcode::kLogicalAnd)))
    return std::nullopt;
  return Condition::Of(user.operand(0), use.index == 1);
}

// The masks of a tail and of a child loop's live lanes always have a lane on.
bool MayBeIdle(Condition condition, const VPBasicBlock& block) {
  const VPRecipe* def = condition.value->def();
  if (condition.value->type().IsScalar()) return !isa<VPConstant>(condition.value);
  const bool counts_lanes =
      def->Is(Opcode::kActiveLaneMask) ||
      (def->Is(Opcode::kICmp) && DefinedBy(def->operand(0), Opcode::kWidenCanonicalIV));
  return condition.value->type().IsVector() && def->parent()->parent() == block.parent() &&
         !def->Has(kPhi) && !counts_lanes;
}

llvm::SmallVector<Condition> ConditionsIn(const VPBasicBlock& block) {
  llvm::SmallVector<Condition> conditions;
  for (const VPRecipe& recipe : block) {
    if (conditions.size() >= kMaxConditions) break;
    if (recipe.MayWrite() && recipe.mask()) Condition::Of(recipe.mask()).CollectImplied(conditions);
    if (!recipe.Is(Opcode::kSelect)) continue;
    for (const bool arm : {true, false})
      Condition::Of(recipe.operand(0), arm).CollectImplied(conditions);
  }
  llvm::erase_if(conditions, [&](Condition condition) { return !MayBeIdle(condition, block); });
  return conditions;
}

bool KeepsOrder(const VPRecipe& a, const VPRecipe& b) {
  return a.AccessesMemory() && b.AccessesMemory() && (a.MayWrite() || b.MayWrite()) &&
         a.plan().SeparationOf(a, b) < Separation::kApart;
}

// The recipes of a block that serve only lanes in which a condition holds. They can all sink to the
// last of them.
class IdleWork {
 public:
  IdleWork(VPBasicBlock& block, Condition condition) : block_(&block), condition_(condition) {
    llvm::SmallVector<const VPRecipe*> passed;
    for (VPRecipe& recipe : llvm::reverse(llvm::make_range(block.begin(), block.end()))) {
      auto keeps_order = [&](const VPRecipe* later) { return KeepsOrder(recipe, *later); };
      if (recipe.Has(kPinned) && end_) break;
      if (IsIdle(recipe) && (!recipe.AccessesMemory() || llvm::none_of(passed, keeps_order))) {
        members_.insert(&recipe);
      } else if (end_ && recipe.AccessesMemory()) {
        passed.push_back(&recipe);
      }
      if (!end_ && (!members_.empty() || &recipe == condition.value->def())) end_ = &recipe;
    }
    if (!members_.empty() && !FindFollowers()) members_.clear();
  }

  // What a branch would save each time, beyond what it may cost. It pays if this is positive.
  double Saving(const Target& target) const {
    Price price;
    for (const VPRecipe* member : members_) {
      // A masked store is slow on some processors, but a branch on the data is on all.
      const bool is_masked_store = !IsUniform() && !ChanceOfWork() && member->Is(Opcode::kStore) &&
                                   member->form() == Form::kVector;
      if (!IsInvariant(*member) && !is_masked_store) price += target.PriceOf(*member);
    }
    if (const std::optional<double> busy = ChanceOfWork()) {
      return (1 - *busy) * price.Throughput() - tuning::kUniformBranchCycles -
             2 * std::min(*busy, 1 - *busy) * target.machine().misprediction;
    }
    // A branch around the stores of single lanes misses no more often than the source's did.
    auto stores_lanes = [](const VPRecipe* member) {
      return member->MayWrite() && member->form() == Form::kLanes &&
             member->mask()->type().lanes.getKnownMinValue() >= kLanesToSkip;
    };
    const bool is_cheap = IsUniform() || llvm::any_of(members_, stores_lanes);
    return price.Throughput() -
           (is_cheap ? tuning::kUniformBranchCycles : target.machine().misprediction);
  }

  // Gives the block after the branch.
  VPBasicBlock* Enclose() const {
    VPBasicBlock* join = block_->SplitAt(std::next(end_->getIterator()), "idle.end");
    VPBasicBlock* work = block_->parent()->AddBasicBlock("idle.work", block_);
    for (VPRecipe* follower : llvm::reverse(followers_))
      join->Insert(join->begin(), block_->Remove(follower));
    for (VPRecipe* member : llvm::reverse(members_)) member->MoveToEnd(work);

    VPBuilder builder = VPBuilder::AtEnd(block_).From(*members_.back());
    VPValue* mask = condition_.holds_if ? condition_.value : builder.Not(condition_.value);
    VPRecipe* branch = builder.Create(Opcode::kBranch, builder.Any(builder.Freeze(mask)));
    if (const std::optional<double> busy = ChanceOfWork()) {
      branch->Set(Attr::kLikelihood, std::lround(1000 * *busy));
    } else if (!IsUniform()) {
      branch->Set(Attr::kLikelihood, tuning::kNearlyAlways);
    }
    block_->AddSuccessor(work);
    work->AddSuccessor(join);
    block_->AddSuccessor(join);

    auto is_later = [&](const VPUse& use) { return use.recipe()->parent() != work; };
    for (VPRecipe& member : *work) {
      if (IsUniform() && member.AccessesMemory() && member.mask() && IsSetBy(member.mask()))
        member.SetMask(nullptr);
      for (VPValue* value : member.results()) {
        if (llvm::none_of(value->uses(), is_later)) continue;
        VPValue* poison = builder.plan().GetPoison(value->scalar_type());
        if (value->type().IsVector())
          poison = VPBuilder::Before(branch).Broadcast(poison, value->type().lanes);
        VPValue* phi = VPBuilder::AtStart(join).From(member).Phi({poison, poison});
        value->ReplaceUsesIf(phi, is_later);
        phi->def()->SetOperand(0, value);
      }
    }
    return join;
  }

 private:
  bool IsUniform() const { return condition_.value->type().IsScalar(); }
  // That the condition holds in some lane, if a profile or a hint says that it seldom does.
  std::optional<double> ChanceOfWork() const {
    const VPRecipe* test = condition_.value->def();
    if (IsUniform() || !test || !test->HasAttr(Attr::kLikelihood)) return std::nullopt;
    const double holds = static_cast<double>(test->Get(Attr::kLikelihood)) / 1000;
    const double idle = std::pow(condition_.holds_if ? 1 - holds : holds,
                                 condition_.value->type().lanes.getKnownMinValue());
    return idle > 0.5 ? std::optional(1 - idle) : std::nullopt;
  }
  bool IsSetBy(VPValue* mask) const { return Condition::Of(mask) == condition_; }
  bool IsInvariant(const VPRecipe& recipe) const {
    return recipe.IsPure() && llvm::none_of(recipe.operands(), [&](const VPValue* operand) {
             return block_->parent()->Defines(operand);
           });
  }

  bool IsIdle(const VPRecipe& recipe) const {
    // A filter keeps some lane of nearly every vector.
    if (recipe.Is(Opcode::kCompressStore) || recipe.Is(Opcode::kExpandLoad)) return false;
    if (recipe.MayWrite()) return recipe.mask() && Condition::Of(recipe.mask()).Implies(condition_);
    if (recipe.HasSideEffects() || recipe.Has(kPinned) || !recipe.HasUsedResult()) return false;
    return llvm::all_of(recipe.results(), [&](const VPValue* result) {
      return result != condition_.value && llvm::all_of(result->uses(), [&](const VPUse& use) {
               if (members_.contains(use.recipe())) return true;
               const std::optional<Condition> counts = ConditionOf(use);
               // No phi carries lanes.
               return counts && !result->type().IsLanes() && counts->Implies(condition_);
             });
    });
  }

  // What uses a member before the last one must sink too. False if it cannot.
  bool FindFollowers() {
    for (VPRecipe& recipe :
         llvm::make_range(members_.back()->getIterator(), std::next(end_->getIterator()))) {
      auto uses = [&](const llvm::SetVector<VPRecipe*>& recipes) {
        return llvm::any_of(recipe.operands(),
                            [&](const VPValue* value) { return recipes.contains(value->def()); });
      };
      if (members_.contains(&recipe)) {
        if (uses(followers_)) return false;
      } else if (uses(members_) || uses(followers_)) {
        if (!recipe.IsPure() || &recipe == condition_.value->def()) return false;
        followers_.insert(&recipe);
      }
    }
    return true;
  }

  VPBasicBlock* block_;
  Condition condition_;
  VPRecipe* end_ = nullptr;             // The last member, or the condition if that is later.
  llvm::SetVector<VPRecipe*> members_;  // From last to first.
  llvm::SetVector<VPRecipe*> followers_;
};

// Gives the block after the new branch, or null if none pays.
VPBasicBlock* SkipCostliest(VPBasicBlock& block, const Target& target) {
  std::optional<IdleWork> best;
  double most = 0;
  const size_t size = std::distance(block.begin(), block.end());
  for (const Condition condition : ConditionsIn(block)) {
    if (block.plan().OutOfBudget()) return nullptr;
    block.plan().Spend(size);
    IdleWork work(block, condition);
    const double saving = work.Saving(target);
    if (saving <= most) continue;
    most = saving;
    best = std::move(work);
  }
  return best ? best->Enclose() : nullptr;
}

}  // namespace

PassResult SkipIdleWork(VPlan& plan, const PassContext& context) {
  if (plan.info().phase != Phase::kVector || plan.info().hints.optimize_size)
    return PassResult::Unchanged();
  bool changed = false;
  for (const VPRegionBlock* loop : plan.VectorLoops()) {
    llvm::SmallVector<VPBasicBlock*> pending = BasicBlocksIn(*loop);
    while (!pending.empty()) {
      VPBasicBlock* block = pending.pop_back_val();
      if (block->parent()->IsReplicate()) continue;
      if (VPBasicBlock* join = SkipCostliest(*block, context.target)) {
        pending.append({block, join});
        changed = true;
      }
    }
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
