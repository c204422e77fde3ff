#include "passes/memory/group_accesses.h"

#include <map>

#include "llvm/ADT/MapVector.h"
#include "passes/memory/access_order.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

class Grouper {
 public:
  Grouper(const VPRegionBlock& loop, const DependenceGraph& graph,
          llvm::ArrayRef<Dependence> dependences)
      : graph_(graph), shapes_(loop), order_(dependences) {}

  bool Run() {
    for (const Stream& stream : graph_.streams()) {
      const std::optional<int64_t> stride =
          stream.affine ? stream.affine->stride.AsConstant() : std::nullopt;
      if (!stride || !IsSmallOffset(*stride)) continue;
      // Members agree in block, mask, direction, size and alignment within the record.
      using Kind = std::tuple<const VPBlock*, const VPValue*, unsigned, int64_t, int64_t>;
      llvm::MapVector<Kind, std::vector<MemoryAccess>> kinds;
      for (const MemoryAccess& access : stream.accesses) {
        const VPMemoryRecipe* recipe = access.recipe;
        const int64_t fields = std::abs(*stride) / access.bytes;
        if (*stride % access.bytes != 0 || fields < 2 || fields > kMaxFields ||
            recipe->HasAttr(Attr::kAccess) || !Walks(*recipe, *stride)) {
          continue;
        }
        kinds[{recipe->parent(), recipe->mask(), recipe->MayWrite(), access.bytes,
               (access.offset - stream.low) % access.bytes}]
            .push_back(access);
      }
      for (auto& [kind, accesses] : kinds) {
        while (!accesses.empty()) TakeGroup(accesses, std::abs(*stride));
      }
    }
    return groups_ > 0;
  }

 private:
  // Whether the address is itself the induction that the stream's polynomial makes of it.
  bool Walks(const VPMemoryRecipe& access, int64_t stride) const {
    const auto* address = DefinedBy<VPInductionRecipe>(access.address());
    return address && AsInteger(address->step()) &&
           AsInteger(address->step())->getSExtValue() == stride &&
           shapes_.Of(access.address()) == Shape::kStrided;
  }

  // Takes a group out of `accesses`, which are in order, from the record of the lowest of them.
  void TakeGroup(std::vector<MemoryAccess>& accesses, int64_t record_bytes) {
    const bool stores = accesses.front().recipe->MayWrite();
    const int64_t low = llvm::min_element(accesses, [](const auto& a, const auto& b) {
                          return a.offset < b.offset;
                        })->offset;
    std::map<int64_t, VPMemoryRecipe*> members;
    std::optional<MemoryAccess> anchor;
    auto try_join = [&](MemoryAccess& access) {
      if (access.offset >= low + record_bytes || members.contains(access.offset)) return;
      if (anchor && !order_.CanJoin(access.recipe, anchor->recipe)) return;
      if (!anchor) anchor = access;
      members[access.offset] = std::exchange(access.recipe, nullptr);
    };
    if (stores) {
      llvm::for_each(llvm::reverse(accesses), try_join);
    } else {
      llvm::for_each(accesses, try_join);
    }
    std::erase_if(accesses, [](const MemoryAccess& access) { return !access.recipe; });

    ++groups_;
    const auto* address = DefinedBy<VPInductionRecipe>(anchor->recipe->address());
    for (auto [offset, member] : members) {
      if (member != anchor->recipe) {
        VPBuilder builder = VPBuilder::Before(anchor->recipe).From(*member);
        VPValue* start = builder.Gep(address->start(), builder.Index(offset - anchor->offset));
        member->SetAddress(builder.Induction(start, address->step(), address->index()));
      }
      member->Set(Attr::kRecordGroup, groups_);
      member->Set(Attr::kFields, record_bytes / anchor->bytes);
      member->Set(Attr::kField, (offset - members.begin()->first) / anchor->bytes);
    }
    for (auto [offset, member] : members) member->MoveBefore(anchor->recipe);
  }

  const DependenceGraph& graph_;
  const Shapes shapes_;
  const AccessOrder order_;
  int64_t groups_ = 0;
};

}  // namespace

PassResult GroupAccesses(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (VPRegionBlock* loop : plan.VectorLoops()) {
    const DependenceGraph graph(*loop);
    const bool has_records = llvm::any_of(graph.accesses(), [&](const MemoryAccess& access) {
      const Stream& stream = graph.streams()[access.stream];
      return stream.affine &&
             stream.affine->stride.AsConstant().value_or(access.bytes) != access.bytes;
    });
    const auto dependences = has_records ? graph.Edges() : std::nullopt;
    if (dependences) changed |= Grouper(*loop, graph, *dependences).Run();
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
