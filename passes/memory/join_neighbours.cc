#include "passes/memory/join_neighbours.h"

#include "llvm/ADT/MapVector.h"
#include "passes/memory/access_order.h"
#include "passes/support/records.h"
#include "vplan/analysis/access_forms.h"
#include "vplan/analysis/quotients.h"

namespace vplan {
namespace {

using Accesses = std::vector<MemoryAccess>;

constexpr int64_t kWidestBytes = 8;
// A table of no more entries is looked up in registers.
constexpr uint64_t kSmallTable = 64;

class Joiner {
 public:
  Joiner(const VPRegionBlock& loop, const Target& target)
      : loop_(loop), target_(target), graph_(loop) {}

  bool Run() {
    std::vector<Accesses> kinds;
    for (const Stream& stream : graph_.streams()) {
      if (stream.accesses.size() > 1) llvm::append_range(kinds, ScatteredKinds(stream));
    }
    const auto dependences = kinds.empty() ? std::nullopt : graph_.Edges();
    if (!dependences) return false;
    const AccessOrder order(*dependences);
    for (const Accesses& kind : kinds) {
      for (llvm::ArrayRef<MemoryAccess> rest = kind; !rest.empty();)
        rest = rest.drop_front(TakeRecord(rest, order));
    }
    for (const auto& [fields, position] : records_) JoinAccesses(fields, position);
    return !records_.empty();
  }

 private:
  // The accesses that agree in block, mask and direction, sorted by their offsets.
  std::vector<Accesses> ScatteredKinds(const Stream& stream) {
    llvm::MapVector<std::tuple<const VPBlock*, const VPValue*, unsigned>, Accesses> kinds;
    for (const MemoryAccess& access : stream.accesses) {
      const VPMemoryRecipe& recipe = *access.recipe;
      if (!recipe.access() && recipe.IsPacked() && access.bytes < kWidestBytes &&
          !recipe.data()->scalar_type()->isPointerTy())
        kinds[{recipe.parent(), recipe.mask(), recipe.MayWrite()}].push_back(access);
    }
    std::vector<Accesses> scattered;
    for (Accesses& kind : llvm::make_second_range(kinds)) {
      std::ranges::sort(kind, {}, &MemoryAccess::offset);
      if (kind.size() > 1 && GoesByLanes(stream, kind)) scattered.push_back(std::move(kind));
    }
    return scattered;
  }

  bool GoesByLanes(const Stream& stream, const Accesses& kind) {
    if (!stream.affine) return !IsShuffled(stream, kind);
    const MemoryAccess& first = kind.front();
    const std::optional<int64_t> stride = stream.affine->stride.AsConstant();
    if (!stride || !IsSmallOffset(*stride) || std::abs(*stride) > kMaxFields * first.bytes)
      return true;
    int64_t covered = 0;
    for (const MemoryAccess& access : kind) covered += access.bytes;
    const bool stores = first.recipe->MayWrite();
    const VPValue* mask = first.recipe->mask();
    const bool needs_mask = (mask && !graph_.affine().shapes().IsUniform(mask)) ||
                            (stores && covered < std::abs(*stride));
    const VPType vector =
        VPType::Vector(first.recipe->data()->scalar_type(), llvm::ElementCount::getFixed(16));
    return needs_mask && covered <= std::abs(*stride) &&
           !target_.Supports(stores ? Feature::kMaskedStore : Feature::kMaskedLoad, vector);
  }

  // Whether the lanes will be picked from a few vectors.
  bool IsShuffled(const Stream& stream, const Accesses& kind) {
    AffineAnalysis& affine = graph_.affine();
    auto is_quotient = [&](unsigned id) {
      return Quotient::Of(affine.atom(id).value, affine).has_value();
    };
    auto is_small = [&](const MemoryAccess& access) {
      const std::optional<TableLookup> lookup = TableLookup::Of(*access.recipe);
      if (lookup && !ranges_) ranges_.emplace(loop_.plan());
      return lookup && lookup->EntriesNeeded(*ranges_) <= kSmallTable;
    };
    return llvm::any_of(affine.ChangingAtoms(stream.address), is_quotient) ||
           llvm::any_of(kind, is_small);
  }

  // Brings together the widest record that starts with the first access. Returns its fields.
  size_t TakeRecord(llvm::ArrayRef<MemoryAccess> accesses, const AccessOrder& order) {
    size_t count = 1;
    int64_t bytes = accesses.front().bytes;
    for (; count < accesses.size() && accesses[count].offset == accesses.front().offset + bytes &&
           bytes + accesses[count].bytes <= kWidestBytes;
         ++count)
      bytes += accesses[count].bytes;
    for (; count > 1; bytes -= accesses[--count].bytes) {
      if (llvm::isPowerOf2_64(bytes) && Gather(accesses.take_front(count), order)) break;
    }
    return count;
  }

  bool Gather(llvm::ArrayRef<MemoryAccess> fields, const AccessOrder& order) {
    const auto [first, last] = std::ranges::minmax(fields, {}, &MemoryAccess::position);
    const MemoryAccess anchor = first.recipe->MayWrite() ? last : first;
    auto can_join = [&](const MemoryAccess& field) {
      return order.CanJoin(field.recipe, anchor.recipe);
    };
    if (!llvm::all_of(fields, can_join)) return false;
    for (const MemoryAccess& field : fields) field.recipe->MoveBefore(anchor.recipe);
    records_.emplace_back(fields.vec(), anchor);
    return true;
  }

  const VPRegionBlock& loop_;
  const Target& target_;
  DependenceGraph graph_;
  std::optional<Ranges> ranges_;
  std::vector<std::pair<Accesses, MemoryAccess>> records_;  // With the position of each.
};

}  // namespace

PassResult JoinNeighbours(VPlan& plan, const PassContext& context) {
  // Scalable vectors have no lanes to fall back on, should a record not be aligned.
  if (context.target.machine().scalable_bits > 0) return PassResult::Unchanged();
  bool changed = false;
  for (const VPRegionBlock* loop : plan.VectorLoops())
    changed |= Joiner(*loop, context.target).Run();
  return PassResult::Changed(changed);
}

}  // namespace vplan
