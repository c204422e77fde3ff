// The memory dependences of a predicated, scalar loop.

#ifndef VPLAN_ANALYSIS_DEPENDENCES_H_
#define VPLAN_ANALYSIS_DEPENDENCES_H_

#include <optional>
#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "vplan/analysis/affine.h"
#include "vplan/ir/plan.h"

namespace vplan {

struct MemoryAccess {
  VPMemoryRecipe* recipe;
  unsigned position;  // Among the loop's accesses, in order.
  unsigned stream;
  int64_t offset;  // From the stream's address.
  int64_t bytes;
};

// Accesses whose addresses differ by small constants.
struct Stream {
  Polynomial address;
  std::optional<AffineForm> affine;
  std::vector<MemoryAccess> accesses;  // In order.
  int64_t low = 0;                     // The bytes [low, high) from the address hold all accesses.
  int64_t high = 0;
  bool writes = false;
  // The address moves by the same invariant stride in each iteration, and by nothing else; and no
  // access is in a child loop.
  bool simple = false;
  bool on_spine = true;  // Each access is; see spine.h.

  // The stride, if the stream is simple and that is a small constant.
  std::optional<int64_t> ConstantStride() const;
};

// `sink` may touch a byte that `source` touched before, and one of them writes it.
struct Dependence {
  VPMemoryRecipe* source;
  VPMemoryRecipe* sink;
  // The fewest iterations that lie between the two. If unknown, `source` comes first in the body,
  // and the dependence may run either way.
  std::optional<uint64_t> distance;
};

class DependenceGraph {
 public:
  explicit DependenceGraph(const VPRegionBlock& loop);

  AffineAnalysis& affine() { return affine_; }
  const std::vector<Stream>& streams() const { return streams_; }
  // In order.
  const std::vector<MemoryAccess>& accesses() const { return accesses_; }
  const MemoryAccess& AccessOf(const VPRecipe* recipe) const {
    return accesses_[positions_.at(recipe)];
  }

  // The first pair, one from each stream, that may conflict; `source` is from `a`. A pair that a
  // guard keeps apart counts only if `at_least` asks for more.
  std::optional<Dependence> FindConflict(const Stream& a, const Stream& b,
                                         Separation at_least = Separation::kApart) const;
  // Whether two accesses may touch one byte in the same iteration.
  bool MayOverlap(const MemoryAccess& a, const MemoryAccess& b) const;

  // All dependences between different accesses, but for those that a guard keeps out of lockstep.
  // Null if there are too many.
  std::optional<std::vector<Dependence>> Edges() const;
  // A long stream has too many pairs to list, so `Edges` leaves out those that are at least this
  // many iterations apart, and no more may run in lockstep. Null if it leaves out none.
  std::optional<uint64_t> Horizon() const;

 private:
  void AddEdges(const MemoryAccess& first, const MemoryAccess& second,
                std::vector<Dependence>& edges) const;

  const VPRegionBlock& loop_;
  AffineAnalysis affine_;
  std::vector<Stream> streams_;
  std::vector<MemoryAccess> accesses_;
  llvm::DenseMap<const VPRecipe*, unsigned> positions_;
};

// The range of k for which bytes [0, a_bytes) meet [offset + k * stride, ... + b_bytes). It is
// empty if the first number exceeds the second. The stride is not zero.
std::pair<int64_t, int64_t> OverlappingIterations(int64_t a_bytes, int64_t offset, int64_t b_bytes,
                                                  int64_t stride);

// Offsets and strides up to this size cannot overflow in the arithmetic of dependences and guards.
inline constexpr int64_t kMaxOffset = int64_t{1} << 40;
inline bool IsSmallOffset(int64_t offset) { return -kMaxOffset < offset && offset < kMaxOffset; }

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_DEPENDENCES_H_
