// The run-time tests that keep two streams of accesses from meeting.

#ifndef PASSES_MEMORY_OVERLAP_TESTS_H_
#define PASSES_MEMORY_OVERLAP_TESTS_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "passes/support/polynomial_expander.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/ranges.h"

namespace vplan {

// Each test adds its guards, with `why` as their note. One that returns false does not apply, or is
// sure to fail. All arithmetic is modulo 2^64, so no test is fooled by addresses that wrap.
class OverlapTests {
 public:
  OverlapTests(const Skeleton& skeleton, AffineAnalysis& affine)
      : skeleton_(skeleton), affine_(affine), expander_(affine, skeleton) {}

  // For simple streams of one constant stride: `later` touches nothing that `earlier` touches in a
  // following iteration of the same vector; or, if `both_ways`, in any iteration of it.
  // Gives the condition, in the section's check block, and adds no guard.
  VPValue* Distance(const Stream& earlier, const Stream& later, bool both_ways);
  // For streams that walk along the rows of one array: a row is longer than a vector, so each lane
  // stays in its columns.
  bool Columns(const Stream& a, const Stream& b, const std::string& why);
  // For streams of one stride: all that one iteration touches lies within the stride.
  bool Footprint(const Stream& a, const Stream& b, const std::string& why);
  // For a compressing store, and a simple stream that comes before it: the store never catches up
  // with what later iterations touch.
  bool Trailing(const Stream& store, const Stream& leader, const std::string& why);
  // The bytes that the two can reach in the whole loop are disjoint.
  bool Extents(const Stream& a, const Stream& b, const std::string& why);

 private:
  // From `low` to `low + span`, both included.
  struct Interval {
    VPValue* low;
    VPValue* span;
  };

  std::optional<Interval> BoundsOfAtom(unsigned id, const Stream& stream);
  std::optional<Interval> BoundsOfChildCounter(const Atom& index);
  // Of an index that is checked, divided, masked or clamped.
  std::optional<Interval> BoundsOfIndex(const Atom& index, const Stream& stream);
  std::optional<Interval> BoundsOf(const Polynomial& polynomial, const Stream& stream);
  std::optional<Interval> ExtentOf(const Stream& stream);
  // The bytes that its extent is sure to hold, counted from the part of its address that is fixed.
  std::pair<int64_t, int64_t> LeastExtentOf(const Stream& stream);
  // For streams that have extents.
  bool AreSureToMeet(const Stream& a, const Stream& b);
  VPValue* Magnitude(VPValue* value);

  const Skeleton& skeleton_;
  AffineAnalysis& affine_;
  PolynomialExpander expander_;
  std::optional<Ranges> ranges_;
  std::map<const Stream*, std::optional<Interval>> extents_;
  std::set<std::tuple<Polynomial, int64_t, int64_t>> row_guards_;
};

}  // namespace vplan

#endif  // PASSES_MEMORY_OVERLAP_TESTS_H_
