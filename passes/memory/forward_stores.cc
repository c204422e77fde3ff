#include "passes/memory/forward_stores.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/recurrences/scans.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/spine.h"

namespace vplan {
namespace {

// Each iteration of distance takes a phi.
constexpr int64_t kMaxDistance = 16;
// Up to here, splices cost less than a load that waits for two stores.
constexpr int64_t kMaxSplices = 2;

struct Forwarding {
  VPMemoryRecipe* store;
  VPMemoryRecipe* load;
  int64_t distance;
};

// Whether each iteration that starts gets to `access`, on all lanes.
bool AlwaysRuns(const VPRecipe& access, const VPRegionBlock& loop) {
  return !access.mask() && RunsBeforeExits(access, loop);
}

// The one store whose bytes `load` may read, or null.
const MemoryAccess* OnlyWriter(const MemoryAccess& load, const DependenceGraph& graph,
                               int64_t stride) {
  const MemoryAccess* writer = nullptr;
  for (const MemoryAccess& store : graph.accesses()) {
    if (!store.recipe->MayWrite() ||
        load.recipe->plan().SeparationOf(*store.recipe, *load.recipe) >= Separation::kGuarded) {
      continue;
    }
    if (store.stream != load.stream) return nullptr;
    const auto [first, last] =
        OverlappingIterations(store.bytes, load.offset - store.offset, load.bytes, stride);
    if (first > last) continue;
    if (writer || first != last) return nullptr;
    writer = &store;
  }
  return writer;
}

std::vector<Forwarding> FindForwardings(const VPRegionBlock& loop) {
  const DependenceGraph graph(loop);
  std::vector<Forwarding> found;
  for (const MemoryAccess& load : graph.accesses()) {
    const Stream& stream = graph.streams()[load.stream];
    const int64_t stride = stream.ConstantStride().value_or(0);
    const MemoryAccess* store = load.recipe->MayRead() && stream.writes && stride != 0
                                    ? OnlyWriter(load, graph, stride)
                                    : nullptr;
    if (!store || store->recipe->data()->type() != load.recipe->data()->type() ||
        store->recipe->mask() || (store->offset - load.offset) % stride != 0) {
      continue;
    }
    const int64_t distance = (store->offset - load.offset) / stride;
    if (distance < 1 || distance > kMaxDistance || !AlwaysRuns(*load.recipe, loop) ||
        !IsFunctionOf(load.recipe->address(), loop.canonical_iv(), loop)) {
      continue;
    }
    // The first loads move before the loop. Those of later iterations lie between the first
    // iteration's load and its store, so they are in the object if that store runs.
    const bool stores_always =
        distance == 1 ? OnSpine(*store->recipe, loop) : AlwaysRuns(*store->recipe, loop);
    if (stores_always) found.push_back({store->recipe, load.recipe, distance});
  }
  return found;
}

// Else the distance serves as well, as a limit on the lanes.
bool Pays(const Forwarding& forwarding) {
  VPValue* loaded = forwarding.load->result();
  const VPRegionBlock& loop = *forwarding.load->parent()->parent();
  VPLoopPhiRecipe* trial =
      VPBuilder::AtStart(loop.entry()).LoopPhi(loop.plan().GetPoison(loaded->scalar_type()));
  loaded->ReplaceAllUsesWith(trial->result());
  trial->SetNext(forwarding.store->data());
  const Cycle cycle(*trial);
  const bool pays = cycle.empty()
                        ? Knot(*trial).phis().empty() && forwarding.distance <= kMaxSplices
                        : IsScannable(cycle);
  trial->ReplaceWith(loaded);
  return pays;
}

void Forward(const Forwarding& forwarding, const VPRegionBlock& loop) {
  const VPMemoryRecipe& load = *forwarding.load;
  VPBuilder before = VPBuilder::AtEnd(loop.preheader()).From(load);
  VPBuilder header = VPBuilder::AtStart(loop.entry()).From(load);
  VPValue* carried = forwarding.store->data();
  for (int64_t ahead = forwarding.distance - 1; ahead >= 0; --ahead) {
    VPValue* index = before.Add(loop.iterate()->start(), before.Index(ahead));
    VPValue* address = Substitute(load.address(), loop.canonical_iv(), index, loop, before);
    VPValue* start = before.Value(Opcode::kLoad, address, carried->type(),
                                  {{Attr::kAlign, ahead == 0 ? load.Get(Attr::kAlign) : 1}});
    VPLoopPhiRecipe* phi = header.LoopPhi(start);
    phi->set_note("forwarded store");
    phi->SetNext(carried);
    carried = phi->result();
  }
  forwarding.load->ReplaceWith(carried);
}

}  // namespace

PassResult ForwardStores(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (const VPRegionBlock* loop : plan.VectorLoops()) {
    if (plan.info().phase != Phase::kPredicated || !loop->iterate()) continue;
    std::vector<Forwarding> forwardings = FindForwardings(*loop);
    // Once the lanes cannot be limited instead, every load of that store must go.
    llvm::SmallPtrSet<const VPRecipe*, 4> adjacent;
    for (const Forwarding& forwarding : forwardings) {
      if (forwarding.distance == 1) adjacent.insert(forwarding.store);
    }
    for (const Forwarding& forwarding : forwardings) {
      if (!adjacent.contains(forwarding.store) && !Pays(forwarding)) continue;
      Forward(forwarding, *loop);
      changed = true;
    }
  }
  if (changed) (void)RemoveDeadRecipes(plan, context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
