#include "passes/exits/reshape_search.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Intrinsics.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "vplan/analysis/affine.h"
#include "vplan/analysis/exits.h"

namespace vplan {
namespace {

constexpr unsigned kMaxCopies = 16;
constexpr int kMaxDepth = 8;
// No memory holds more elements, and a multiple of it does not overflow.
constexpr int64_t kMaxLimit = int64_t{1} << 56;

VPBuilder InEntry(const Skeleton& skeleton) {
  VPBuilder entry = VPBuilder::AtEnd(skeleton.loop->plan().entry());
  entry.set_origin(skeleton.loop->loop().origin);
  return entry;
}

// Gives the tail `convert` of the index that the loop hands on.
void ConvertIndex(const Skeleton& skeleton,
                  llvm::function_ref<VPValue*(VPValue*, VPBuilder&)> convert) {
  VPValue* index = skeleton.HandedOn(skeleton.loop->canonical_iv())->result();
  const auto uses = llvm::to_vector(index->uses());
  VPBuilder tail = VPBuilder::AtStart(skeleton.tail());
  VPValue* converted = convert(index, tail);
  for (const VPUse& use : uses) use.user->SetOperand(use.index, converted);
}

// The load whose value, perhaps converted, `phi` has in the next iteration, or null.
VPRecipe* CarriedLoad(const VPLoopPhiRecipe& phi, const VPRegionBlock& loop) {
  VPRecipe* load = phi.next()->def();
  if (load && (load->Has(kCast) || load->Is(Opcode::kFreeze))) load = load->operand(0)->def();
  return load && WalkOf(*load, loop) && !load->mask() ? load : nullptr;
}

// What `phi` is after iteration `index`.
VPValue* Reload(const VPLoopPhiRecipe& phi, const VPRecipe& load, VPValue* start, VPValue* index,
                VPBuilder builder) {
  VPValue* step = DefinedBy<VPInductionRecipe>(load.operand(0))->step();
  VPValue* address = builder.From(load).Induction(start, step, index);
  VPRecipe* value = builder.Insert(load.CloneWith(address, load.ResultTypes()));
  if (const VPRecipe* cast = phi.next()->def(); cast != &load) {
    value = builder.Insert(cast->CloneWith(value->result(), cast->ResultTypes()));
  }
  return value->result();
}

void TestFirstIteration(const Skeleton& skeleton) {
  VPRegionBlock& loop = *skeleton.loop;
  VPBuilder guards = skeleton.InGuards();
  llvm::DenseMap<const VPValue*, VPValue*> values = {{loop.canonical_iv(), guards.Index(0)}};
  VPValue* stays = skeleton.guards()->terminator()->operand(0);
  for (const VPRecipe* recipe : ExitTests(loop)) {
    const auto operands = llvm::map_to_vector(
        recipe->operands(), [&](VPValue* value) { return values.lookup_or(value, value); });
    if (const auto* phi = dyn_cast<VPLoopPhiRecipe>(recipe)) {
      values[phi->result()] = skeleton.InitialValue(*phi);
    } else if (recipe->Is(Opcode::kExitIf)) {
      stays = guards.And(stays, guards.Not(operands.front()));
    } else if (!recipe->Is(Opcode::kIterate)) {
      VPValue* mask = guards.And(stays, recipe->mask() ? operands.back() : nullptr);
      VPRecipe* copy = guards.Insert(recipe->CloneWith(operands, recipe->ResultTypes()));
      copy->DropFlags(kSafe);
      if (copy->MayTrap() && !IsOne(mask)) copy->SetMask(mask);
      values[recipe->result()] = copy->result();
    }
  }
  skeleton.Require(stays, "the first iteration does not leave");
}

// From the second iteration on, a phi that carries a loaded value is a load of the element before.
bool PeelFirstIteration(const Skeleton& skeleton) {
  VPRegionBlock& loop = *skeleton.loop;
  const auto phis = loop.LoopPhis();
  auto is_reloadable = [&](const VPLoopPhiRecipe* phi) {
    return CarriedLoad(*phi, loop) && skeleton.HandedOn(phi->result());
  };
  if (phis.empty() || !llvm::all_of(phis, is_reloadable)) return false;
  TestFirstIteration(skeleton);

  VPValue* index = loop.canonical_iv();
  VPValue* handed_on = skeleton.HandedOn(index)->result();
  const auto recipes = RecipesIn(loop);
  ConvertIndex(skeleton, [](VPValue* i, VPBuilder& tail) { return tail.Add(i, tail.Index(1)); });
  for (VPLoopPhiRecipe* phi : phis) {
    const VPRecipe& load = *CarriedLoad(*phi, loop);
    VPValue* start = WalkOf(load, loop)->start();
    skeleton.HandedOn(phi->result())
        ->ReplaceWith(Reload(*phi, load, start, handed_on, VPBuilder::AtStart(skeleton.tail())));
    phi->result()->ReplaceUsesIf(Reload(*phi, load, start, index, VPBuilder::After(loop.iterate())),
                                 [&](const VPUse& use) { return loop.Contains(use.recipe()); });
  }
  VPBuilder guards = skeleton.InGuards();
  for (VPRecipe* recipe : recipes) {
    if (recipe->Has(kTerminator) || !llvm::is_contained(recipe->operands(), index)) continue;
    auto* induction = dyn_cast<VPInductionRecipe>(recipe);
    if (induction && !induction->result()->scalar_type()->isFloatingPointTy() &&
        !loop.Defines(induction->start()) && !loop.Defines(induction->step())) {
      induction->SetOperand(
          0, guards.Induction(induction->start(), induction->step(), guards.Index(1)));
    } else {
      recipe->ReplaceUsesOf(index, VPBuilder::Before(recipe).Add(index, guards.Index(1)));
    }
  }
  if (skeleton.HasLimit()) {
    VPBuilder entry = InEntry(skeleton);
    skeleton.LowerLimit(
        entry.Intrinsic(llvm::Intrinsic::usub_sat, {skeleton.limit(), entry.Index(1)}));
  }
  return true;
}

// Recognizes a body that is several copies of one test, on one element after the other.
class Reroller {
 public:
  explicit Reroller(const Skeleton& skeleton)
      : skeleton_(skeleton), loop_(*skeleton.loop), affine_(loop_) {
    for (VPRecipe* recipe : RecipesIn(loop_)) {
      positions_.try_emplace(recipe, positions_.size());
      if (recipe->Is(Opcode::kExitIf)) exits_.push_back(recipe);
    }
  }

  bool Run() {
    for (copies_ = std::min<size_t>(exits_.size(), kMaxCopies); copies_ > 1; --copies_) {
      if (exits_.size() % copies_ == 0 && AreCopies()) {
        Reroll();
        return true;
      }
    }
    return false;
  }

 private:
  size_t TestsPerCopy() const { return exits_.size() / copies_; }

  bool AreCopies() {
    return llvm::all_of(llvm::enumerate(exits_), [&](const auto& exit) {
      return IsCopy(exits_[exit.index() % TestsPerCopy()]->operand(0), exit.value()->operand(0),
                    exit.index() / TestsPerCopy(), 0);
    });
  }

  // Whether `copy` is what `first` would be for the element that comes `number` later.
  bool IsCopy(VPValue* first, VPValue* copy, int64_t number, int depth) {
    if (!loop_.Defines(first)) return first == copy;
    const VPRecipe* a = first->def();
    const VPRecipe* b = copy->def();
    if (!a || !b || !loop_.Contains(b) || a->opcode() != b->opcode() || a->mask() || b->mask() ||
        first->type() != copy->type() || depth == kMaxDepth) {
      return false;
    }
    if (a->MayRead()) {
      const VPInductionRecipe* walk = WalkOf(*a, loop_);
      const int64_t stride = walk ? AsInteger(walk->step())->getSExtValue() : 0;
      // The source must reach the load whenever it reaches the copy's first test.
      return walk && stride % copies_ == 0 && a->flags() == b->flags() &&
             positions_.at(b) < positions_.at(exits_[number * TestsPerCopy()]) &&
             (affine_.Of(b->operand(0)) - affine_.Of(a->operand(0))).AsConstant() ==
                 number * stride / copies_;
    }
    return a->Has(kElementwise) && a->IsPure() && a->flags() == b->flags() &&
           a->attributes() == b->attributes() &&
           llvm::all_of_zip(a->operands(), b->operands(), [&](VPValue* x, VPValue* y) {
             return IsCopy(x, y, number, depth + 1);
           });
  }

  void Reroll() {
    VPlan& plan = loop_.plan();
    for (VPRecipe* exit : llvm::drop_begin(exits_, TestsPerCopy())) exit->Erase();
    for (VPRecipe* recipe : RecipesIn(loop_)) {
      const VPInductionRecipe* walk = WalkOf(*recipe, loop_);
      if (!walk) continue;
      auto* load = cast<VPMemoryRecipe>(recipe);
      const int64_t step = AsInteger(walk->step())->getSExtValue() / copies_;
      load->SetAddress(
          VPBuilder::Before(load).Induction(walk->start(), plan.GetIndex(step), walk->index()));
      load->Set(Attr::kAlign, llvm::MinAlign(load->Get(Attr::kAlign), step));
      load->set_metadata({});
      load->Remove(Attr::kAliasClass);
    }
    VPValue* copies = plan.GetIndex(copies_);
    ConvertIndex(skeleton_, [&](VPValue* index, VPBuilder& tail) {
      return tail.Binary(Opcode::kUDiv, index, copies);
    });
    loop_.loop().max_trips = 0;
    loop_.loop().expected_trips *= copies_;
    for (TripShare& share : loop_.loop().usual_trips)
      share.trips = std::min<uint64_t>(share.trips * copies_, UINT32_MAX);
    if (!skeleton_.HasLimit()) return;
    VPBuilder entry = InEntry(skeleton_);
    loop_.iterate()->SetOperand(
        1, entry.Mul(entry.Combine(Combiner::kUMin, skeleton_.limit(), entry.Index(kMaxLimit)),
                     copies));
  }

  const Skeleton& skeleton_;
  VPRegionBlock& loop_;
  AffineAnalysis affine_;
  llvm::SmallVector<VPRecipe*> exits_;
  llvm::DenseMap<const VPRecipe*, size_t> positions_;
  int64_t copies_ = 1;
};

}  // namespace

PassResult ReshapeSearch(const Skeleton& skeleton, const PassContext& context) {
  if (!skeleton.HasEarlyExit() || skeleton.loop->num_blocks() > 1 ||
      !skeleton.HandedOn(skeleton.loop->canonical_iv()) ||
      llvm::any_of(RecipesIn(*skeleton.loop), std::mem_fn(&VPRecipe::MayWrite))) {
    return PassResult::Unchanged();
  }
  const bool changed =
      skeleton.loop->LoopPhis().empty() ? Reroller(skeleton).Run() : PeelFirstIteration(skeleton);
  if (changed) (void)RemoveDeadRecipes(skeleton.plan(), context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
