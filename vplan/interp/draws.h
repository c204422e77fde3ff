// Random values of the kinds that find bugs.

#ifndef VPLAN_INTERP_DRAWS_H_
#define VPLAN_INTERP_DRAWS_H_

#include <cstdint>
#include <initializer_list>

#include "vplan/interp/lane.h"
#include "vplan/interp/survey.h"

namespace vplan::interp {

// The same numbers on every host, and cheap to seed.
class Random {
 public:
  explicit Random(uint64_t seed) : seed_(seed) {}

  uint64_t Next() { return Mix(seed_, ++count_); }
  uint64_t Below(uint64_t limit) { return Next() % limit; }
  int64_t Between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(Below(high - low + 1));
  }
  bool OneIn(uint64_t chances) { return Below(chances) == 0; }
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }
  template <typename T>
  const T& Pick(const std::vector<T>& choices) {
    return choices[Below(choices.size())];
  }

 private:
  uint64_t seed_;
  uint64_t count_ = 0;
};

// How much risk of an undefined run is taken.
enum class Temper : uint8_t { kTame, kVaried, kWild };

enum class Style : uint8_t {
  kSmall,
  kPositive,
  kSigned,
  kByte,
  kBoolean,
  kRare,          // Nearly always zero, so that whole masks are false.
  kUnit,          // Nearly always 1 or -1, so that products stay exact.
  kNearConstant,  // One of the plan's constants, or a neighbour.
  kRising,        // With the iteration, as the starts of rows do.
  kStride,        // Often 1; else small, or near the number of lanes or iterations.
  kNearTrips,
  kAny,
  kEdge,         // NaN, signed zero, the integer limits.
  kAlternating,  // Huge, and of alternating sign: a sum overflows only in another order.
};

// What a draw may refer to.
struct DrawContext {
  const Survey& survey;
  uint64_t lanes;
  uint64_t trips;
  uint64_t iteration = 0;
};

// A style that suits what `value`, a live-in or a loaded value, is used for.
Style ChooseStyle(const Survey& survey, const VPValue* value, Temper temper, Random& random);

// An integer or a floating-point number.
Lane Draw(Style style, const llvm::Type* type, const DrawContext& context, Random& random);

}  // namespace vplan::interp

#endif  // VPLAN_INTERP_DRAWS_H_
