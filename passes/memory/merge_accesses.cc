#include "passes/memory/merge_accesses.h"

#include "passes/cleanup/remove_dead_recipes.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/masks.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

// How far back to look for an access to the same address.
constexpr int kWindow = 64;

VPValue* Union(VPValue* a, VPValue* b, VPBuilder& builder) {
  if (Implies(b, a)) return a;
  return Implies(a, b) ? b : builder.Or(a, b);
}

class AccessMerger {
 public:
  explicit AccessMerger(const VPRegionBlock& loop) : graph_(loop) {}

  bool Run(VPBasicBlock& block) {
    bool changed = false;
    for (VPRecipe* recipe : RecipesIn(block)) {
      // Nothing moves across an exit.
      if (recipe->Is(Opcode::kExitIf)) earlier_.clear();
      auto* memory = dyn_cast<VPMemoryRecipe>(recipe);
      if (!memory) continue;
      const size_t position = earlier_.size();
      earlier_.push_back(memory);
      changed |= memory->MayRead() ? MergeLoad(position) : MergeStore(position);
      llvm::erase(earlier_, nullptr);
      if (earlier_.size() > kWindow) earlier_.erase(earlier_.begin());
    }
    earlier_.clear();
    return changed;
  }

 private:
  bool SamePlace(const VPMemoryRecipe& a, const VPMemoryRecipe& b) const {
    return a.address() == b.address() && a.data()->type() == b.data()->type();
  }

  bool MayOverlap(const VPRecipe* a, const VPRecipe* b) const {
    return graph_.MayOverlap(graph_.AccessOf(a), graph_.AccessOf(b));
  }

  // One access now stands for both.
  static void Absorb(VPRecipe& kept, const VPRecipe& other) {
    kept.set_metadata(kept.metadata().Meet(other.metadata()));
    kept.Set(Attr::kAlign, std::min(kept.Get(Attr::kAlign), other.Get(Attr::kAlign)));
  }

  static bool SameClass(const VPRecipe& a, const VPRecipe& b) {
    return a.Get(Attr::kAliasClass) == b.Get(Attr::kAliasClass);
  }

  // Moves the load up, past the masked stores that give some of its lanes, to an access that gives
  // the rest.
  bool MergeLoad(size_t position) {
    VPMemoryRecipe* load = earlier_[position];
    llvm::SmallVector<VPMemoryRecipe*> stores;
    VPValue* value = nullptr;
    size_t first_store = position;
    for (size_t i = position; i-- > 0 && !value;) {
      VPMemoryRecipe* other = earlier_[i];
      if (!SamePlace(*load, *other)) {
        if (other->MayWrite() && MayOverlap(load, other)) break;
      } else if (Implies(load->mask(), other->mask())) {
        value = other->data();
      } else if (other->MayWrite()) {
        stores.push_back(other);
        first_store = i;
      } else if (SameClass(*load, *other) && CanLoadAt(*load, *other)) {
        VPBuilder builder = VPBuilder::Before(other);
        other->SetMask(Union(other->mask(), load->mask(), builder));
        Absorb(*other, *load);
        value = other->result();
      }
    }
    if (!value && (stores.empty() || !CanLoadAt(*load, *stores.back()))) return false;

    VPBuilder builder = VPBuilder::Before(load);
    const auto uses = llvm::to_vector(load->result()->uses());
    const bool keeps_load = value == nullptr;
    if (keeps_load) value = load->result();
    for (const VPMemoryRecipe* store : llvm::reverse(stores)) {
      value = builder.Select(store->mask(), store->data(), value);
    }
    for (const VPUse& use : uses) use.user->SetOperand(use.index, value);
    if (keeps_load) {
      load->MoveBefore(stores.back());
      std::rotate(earlier_.begin() + first_store, earlier_.begin() + position, earlier_.end());
    } else {
      earlier_[position] = nullptr;
    }
    return true;
  }

  // Whether the load's mask is known by `position`. A negation is moved up if that is all it takes.
  static bool CanLoadAt(const VPMemoryRecipe& load, VPRecipe& position) {
    auto is_known = [&](const VPValue* value) {
      const VPRecipe* def = value->def();
      if (!def || def->parent() != position.parent()) return true;
      return std::none_of(position.getIterator(), position.parent()->end(),
                          [&](const VPRecipe& later) { return &later == def; });
    };
    if (!load.mask() || is_known(load.mask())) return true;
    VPRecipe* mask = load.mask()->def();
    if (!mask->IsPure() || !llvm::all_of(mask->operands(), is_known)) return false;
    mask->MoveBefore(&position);
    return true;
  }

  // Moves an earlier store down into this one.
  bool MergeStore(size_t position) {
    VPMemoryRecipe* store = earlier_[position];
    for (size_t i = position; i-- > 0;) {
      VPMemoryRecipe* other = earlier_[i];
      if (!other->MayWrite() || !SamePlace(*store, *other) || !SameClass(*store, *other)) {
        if (MayOverlap(store, other)) return false;
        continue;
      }
      if (!Implies(other->mask(), store->mask())) {
        VPBuilder builder = VPBuilder::Before(store);
        store->SetOperand(0, builder.Select(store->mask(), store->data(), other->data()));
        store->SetMask(Union(other->mask(), store->mask(), builder));
      }
      Absorb(*store, *other);
      other->Erase();
      earlier_[i] = nullptr;
      return true;
    }
    return false;
  }

  const DependenceGraph graph_;
  std::vector<VPMemoryRecipe*> earlier_;
};

// A load needs no mask if every iteration accesses its bytes anyway.
bool UnmaskLoads(VPBasicBlock& block) {
  llvm::DenseMap<const VPValue*, const VPMemoryRecipe*> accessed;
  for (VPRecipe& recipe : block) {
    if (recipe.Is(Opcode::kExitIf)) return false;
    const auto* memory = dyn_cast<VPMemoryRecipe>(&recipe);
    if (memory && !memory->mask()) accessed[memory->address()] = memory;
  }
  bool changed = false;
  for (VPRecipe& recipe : block) {
    auto* load = dyn_cast<VPMemoryRecipe>(&recipe);
    if (!load || !load->MayRead() || !load->mask()) continue;
    const VPMemoryRecipe* certain = accessed.lookup(load->address());
    if (!certain || certain->element_bytes() < load->element_bytes()) continue;
    load->SetMask(nullptr);
    load->Set(Attr::kAlign, std::min(load->Get(Attr::kAlign), certain->Get(Attr::kAlign)));
    changed = true;
  }
  return changed;
}

}  // namespace

PassResult MergeAccesses(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (VPRegionBlock* loop : plan.VectorLoops()) {
    AccessMerger merger(*loop);
    for (VPBasicBlock* block : BasicBlocksIn(*loop)) {
      changed |= UnmaskLoads(*block);
      changed |= merger.Run(*block);
    }
  }
  if (changed) (void)RemoveDeadRecipes(plan, context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
