#include "vplan/cost/packing.h"

#include <map>

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "vplan/analysis/affine.h"
#include "vplan/ir/overlays.h"

namespace vplan {
namespace {

using Bundle = llvm::SmallVector<VPValue*, 8>;

// Fewer lanes gain too little to count on.
constexpr size_t kMinLanes = 4;
constexpr int kMaxDepth = 12;

class Packer {
 public:
  Packer(const VPRegionBlock& loop, const Machine& machine)
      : loop_(loop), machine_(machine), affine_(loop) {}

  Shares Run() {
    std::map<std::tuple<const VPBlock*, Polynomial>, std::map<int64_t, VPMemoryRecipe*>> rows;
    for (VPRecipe* recipe : RecipesIn(loop_)) {
      auto* store = dyn_cast<VPMemoryRecipe>(recipe);
      if (!store || !store->MayWrite()) continue;
      const Polynomial address = affine_.Of(store->address());
      rows[{store->parent(), address.WithoutConstant()}][address.ConstantTerm()] = store;
    }
    // In the loop's order, since the first tree to take a recipe keeps it.
    llvm::SmallVector<llvm::SmallVector<VPMemoryRecipe*>> seeds;
    for (const auto& [start, row] : rows) {
      std::optional<int64_t> end;
      for (const auto& [offset, store] : row) {
        if (offset != end || seeds.back().front()->data()->type() != store->data()->type())
          seeds.emplace_back();
        seeds.back().push_back(store);
        end = static_cast<uint64_t>(offset) + store->element_bytes();
      }
    }
    llvm::sort(seeds,
               [](const auto& a, const auto& b) { return a.front()->id() < b.front()->id(); });
    for (llvm::ArrayRef<VPMemoryRecipe*> stores : seeds) {
      const size_t lanes = std::min<size_t>(llvm::bit_floor(stores.size()),
                                            machine_.vector_bits / stores.front()->data()->bits());
      for (; lanes >= kMinLanes && stores.size() >= lanes; stores = stores.drop_front(lanes))
        PackTree(stores.take_front(lanes));
    }
    return std::move(shares_);
  }

 private:
  void PackTree(llvm::ArrayRef<VPMemoryRecipe*> stores) {
    tree_.clear();
    inserts_ = 0;
    tree_.insert_range(stores);
    Pack(llvm::map_to_vector<8>(stores, [](const VPMemoryRecipe* store) { return store->data(); }),
         0);
    // The lanes that come from scalars are inserted one by one.
    const double share = 1.0 / static_cast<double>(stores.size()) +
                         static_cast<double>(inserts_) / static_cast<double>(tree_.size());
    if (share >= 1) return;
    for (const VPRecipe* recipe : tree_) shares_.try_emplace(recipe, share);
  }

  bool AreAlike(const Bundle& bundle) const {
    const VPRecipe* first = bundle.front()->def();
    return llvm::all_of(bundle, [&](const VPValue* value) {
      const VPRecipe* def = value->def();
      return def && loop_.Contains(def) && def->opcode() == first->opcode() &&
             def->parent() == first->parent() &&
             def->Get(Attr::kIntrinsic) == first->Get(Attr::kIntrinsic) &&
             def->num_operands() == first->num_operands() &&
             (def->Is(Opcode::kLoad) || def->Has(kPhi) ||
              (def->Has(kElementwise) && def->IsPure()));
    });
  }

  // A shuffle puts loads in any order, if they are close together.
  bool AreNeighbours(const Bundle& loads) {
    const auto& first = *cast<VPMemoryRecipe>(loads.front()->def());
    return llvm::all_of(loads, [&](const VPValue* load) {
      const auto distance =
          (affine_.Of(load->def()->operand(0)) - affine_.Of(first.address())).AsConstant();
      const int64_t reach = first.element_bytes() * static_cast<int64_t>(loads.size());
      return distance && -reach < *distance && *distance < reach;
    });
  }

  void Pack(const Bundle& bundle, int depth) {
    auto is_invariant = [&](const VPValue* value) { return !loop_.Defines(value); };
    if (llvm::all_of(bundle, is_invariant) || llvm::all_equal(bundle)) return;
    if (depth == kMaxDepth || !AreAlike(bundle) ||
        (bundle.front()->def()->MayRead() && !AreNeighbours(bundle))) {
      inserts_ += bundle.size();
      return;
    }
    bool is_new = false;
    for (const VPValue* value : bundle) is_new |= tree_.insert(value->def());
    const VPRecipe& first = *bundle.front()->def();
    if (!is_new || first.MayRead()) return;
    llvm::SmallVector<Bundle, 3> operands(first.num_operands());
    for (const VPValue* value : bundle) {
      const VPRecipe& def = *value->def();
      const bool swaps =
          def.Has(kCommutative) &&
          Likeness(def.operand(1), first.operand(0)) + Likeness(def.operand(0), first.operand(1)) >
              Likeness(def.operand(0), first.operand(0)) +
                  Likeness(def.operand(1), first.operand(1));
      for (const auto [index, operand] : llvm::enumerate(def.operands()))
        operands[swaps ? 1 - index : index].push_back(operand);
    }
    for (const Bundle& operand : operands) Pack(operand, depth + 1);
  }

  static int Likeness(const VPValue* a, const VPValue* b) {
    return (a == b) +
           (a->def() && b->def() ? a->def()->opcode() == b->def()->opcode() : a->def() == b->def());
  }

  const VPRegionBlock& loop_;
  const Machine& machine_;
  AffineAnalysis affine_;
  Shares shares_;
  llvm::SetVector<const VPRecipe*> tree_;
  size_t inserts_ = 0;
};

}  // namespace

Shares SharesAfterPacking(const VPRegionBlock& loop, const Machine& machine) {
  const bool has_seeds = llvm::count_if(RecipesIn(loop), std::mem_fn(&VPRecipe::MayWrite)) >=
                         static_cast<ptrdiff_t>(kMinLanes);
  return has_seeds ? Packer(loop, machine).Run() : Shares();
}

}  // namespace vplan
