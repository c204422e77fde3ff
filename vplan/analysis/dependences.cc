#include "vplan/analysis/dependences.h"

#include <map>
#include <set>

#include "llvm/Support/MathExtras.h"
#include "vplan/analysis/spine.h"

namespace vplan {
namespace {

constexpr size_t kMaxEdges = 1 << 20;

constexpr size_t kLongStream = 64;
constexpr int64_t kHorizon = 256;

// In a long stream, accesses whose offsets differ by more are at least kHorizon iterations apart.
std::optional<int64_t> ReachOf(const Stream& stream) {
  const std::optional<int64_t> stride = stream.ConstantStride();
  if (!stream.writes || !stride || stream.accesses.size() <= kLongStream) return std::nullopt;
  int64_t widest = 0;
  for (const MemoryAccess& access : stream.accesses) widest = std::max(widest, access.bytes);
  return kHorizon * std::abs(*stride) + widest;
}

llvm::ArrayRef<MemoryAccess> Near(llvm::ArrayRef<MemoryAccess> by_offset, int64_t offset,
                                  int64_t reach) {
  auto from = [&](int64_t least) {
    return llvm::partition_point(by_offset,
                                 [&](const MemoryAccess& access) { return access.offset < least; });
  };
  return {from(offset - reach), from(offset + reach + 1)};
}

// One access for each alias class and direction.
std::vector<VPMemoryRecipe*> Representatives(const Stream& stream) {
  std::vector<VPMemoryRecipe*> found;
  std::set<std::pair<int64_t, bool>> seen;
  for (const MemoryAccess& access : stream.accesses) {
    VPMemoryRecipe* recipe = access.recipe;
    const int64_t alias = recipe->HasAttr(Attr::kAliasClass) ? recipe->Get(Attr::kAliasClass) : -1;
    if (seen.emplace(alias, recipe->MayWrite()).second) found.push_back(recipe);
  }
  return found;
}

bool BytesMeet(const MemoryAccess& a, const MemoryAccess& b) {
  return a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes;
}

}  // namespace

std::optional<int64_t> Stream::ConstantStride() const {
  const std::optional<int64_t> stride = simple ? affine->stride.AsConstant() : std::nullopt;
  return stride && IsSmallOffset(*stride) ? stride : std::nullopt;
}

std::pair<int64_t, int64_t> OverlappingIterations(int64_t a_bytes, int64_t offset, int64_t b_bytes,
                                                  int64_t stride) {
  const int64_t first = llvm::divideCeilSigned(1 - b_bytes - offset, std::abs(stride));
  const int64_t last = llvm::divideFloorSigned(a_bytes - 1 - offset, std::abs(stride));
  return stride > 0 ? std::pair(first, last) : std::pair(-last, -first);
}

DependenceGraph::DependenceGraph(const VPRegionBlock& loop) : loop_(loop), affine_(loop) {
  std::map<Polynomial, unsigned> stream_ids;
  for (VPRecipe* recipe : RecipesIn(loop)) {
    auto* memory = dyn_cast<VPMemoryRecipe>(recipe);
    if (!memory) continue;
    Polynomial address = affine_.Of(memory->address());
    const int64_t offset = IsSmallOffset(address.ConstantTerm()) ? address.ConstantTerm() : 0;
    address = address - Polynomial(offset);
    auto [entry, is_new] = stream_ids.emplace(address, streams_.size());
    if (is_new) {
      Stream& added = streams_.emplace_back(Stream{
          .address = address, .affine = affine_.AsAffine(address), .low = offset, .high = offset});
      added.simple = added.affine && affine_.ChangingTerms(added.affine->base).IsZero();
    }
    const MemoryAccess access{memory, static_cast<unsigned>(accesses_.size()), entry->second,
                              offset, memory->element_bytes()};
    positions_[memory] = access.position;
    accesses_.push_back(access);
    Stream& stream = streams_[access.stream];
    stream.accesses.push_back(access);
    stream.low = std::min(stream.low, offset);
    stream.high = std::max(stream.high, offset + access.bytes);
    stream.writes |= memory->MayWrite();
    stream.on_spine &= OnSpine(*memory, loop);
    stream.simple &= memory->parent()->EnclosingLoop() == &loop;
  }
}

std::optional<Dependence> DependenceGraph::FindConflict(const Stream& a, const Stream& b,
                                                        Separation at_least) const {
  if (!a.writes && !b.writes) return std::nullopt;
  const std::vector<VPMemoryRecipe*> from_b = Representatives(b);
  for (VPMemoryRecipe* x : Representatives(a)) {
    for (VPMemoryRecipe* y : from_b) {
      if ((x->MayWrite() || y->MayWrite()) && loop_.plan().SeparationOf(*x, *y) < at_least) {
        return Dependence{x, y};
      }
    }
  }
  return std::nullopt;
}

bool DependenceGraph::MayOverlap(const MemoryAccess& a, const MemoryAccess& b) const {
  if (loop_.plan().SeparationOf(*a.recipe, *b.recipe) != Separation::kNone) return false;
  return a.stream != b.stream || a.recipe->parent() != b.recipe->parent() || BytesMeet(a, b);
}

void DependenceGraph::AddEdges(const MemoryAccess& first, const MemoryAccess& second,
                               std::vector<Dependence>& edges) const {
  if (loop_.plan().SeparationOf(*first.recipe, *second.recipe) != Separation::kNone) return;
  const std::optional<int64_t> stride = streams_[first.stream].ConstantStride();
  if (first.stream != second.stream || !stride) {
    edges.push_back({first.recipe, second.recipe, std::nullopt});
    return;
  }
  // `second`, k iterations later, meets `first` for each k from `nearest` to `farthest`.
  int64_t nearest = -1;
  int64_t farthest = 1;
  if (*stride != 0) {
    std::tie(nearest, farthest) =
        OverlappingIterations(first.bytes, second.offset - first.offset, second.bytes, *stride);
  } else if (!BytesMeet(first, second)) {
    return;
  }
  if (nearest > farthest) return;
  auto add = [&](const MemoryAccess& source, const MemoryAccess& sink, uint64_t distance) {
    const uint64_t trips = loop_.loop().max_trips;
    if (trips == 0 || distance < trips) edges.push_back({source.recipe, sink.recipe, distance});
  };
  if (farthest >= 0) add(first, second, std::max<int64_t>(nearest, 0));
  if (nearest < 0) add(second, first, -std::min<int64_t>(farthest, -1));
}

std::optional<std::vector<Dependence>> DependenceGraph::Edges() const {
  std::vector<Dependence> edges;
  for (const Stream& written : streams_) {
    if (!written.writes) continue;
    for (const Stream& other : streams_) {
      if (!FindConflict(written, other)) continue;
      const std::optional<int64_t> reach = &written == &other ? ReachOf(other) : std::nullopt;
      std::vector<MemoryAccess> by_offset;
      if (reach) {
        by_offset = other.accesses;
        llvm::sort(by_offset, [](const MemoryAccess& a, const MemoryAccess& b) {
          return std::tie(a.offset, a.position) < std::tie(b.offset, b.position);
        });
      }
      for (const MemoryAccess& store : written.accesses) {
        if (!store.recipe->MayWrite()) continue;
        for (const MemoryAccess& access :
             reach ? Near(by_offset, store.offset, *reach) : llvm::ArrayRef(other.accesses)) {
          if (store.position < access.position) {
            AddEdges(store, access, edges);
          } else if (!access.recipe->MayWrite()) {
            AddEdges(access, store, edges);
          }
        }
        if (edges.size() > kMaxEdges) return std::nullopt;
      }
    }
  }
  return edges;
}

std::optional<uint64_t> DependenceGraph::Horizon() const {
  const bool leaves_out = llvm::any_of(streams_, [](const Stream& stream) {
    const std::optional<int64_t> reach = ReachOf(stream);
    return reach && stream.high - stream.low > *reach;
  });
  return leaves_out ? std::optional<uint64_t>(kHorizon) : std::nullopt;
}

}  // namespace vplan
