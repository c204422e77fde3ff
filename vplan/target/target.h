#ifndef VPLAN_TARGET_TARGET_H_
#define VPLAN_TARGET_TARGET_H_

#include "vplan/ir/recipe.h"
#include "vplan/target/tuning.h"

namespace vplan {

// The facts about a processor that do not depend on an operation.
struct Machine {
  unsigned vector_bits = 0;    // The preferred width of fixed vectors; 0 if there are none.
  unsigned scalable_bits = 0;  // The width of scalable vectors at vscale 1; 0 if there are none.
  unsigned vscale = 1;         // The value to price them at.
  unsigned vector_registers = 16;
  unsigned scalar_registers = 16;
  unsigned mask_registers = 0;    // 0 if masks are kept in vectors.
  double issue_width = 4;         // Operations per cycle.
  double misprediction = 15;      // Cycles.
  double masking_operations = 0;  // What a mask register adds to an access, per vector register.
  double masked_store_wait = 0;   // Cycles that the loads after a masked store wait for it.
  double masked_page_fault = 0;  // Cycles to expect for lanes that are off and lie before an array.
  double split_store = 0;        // Cycles for a store of 64 bytes that straddles two cache lines.

  // The cycles that a branch is expected to lose, given the chance of its likeliest way. A
  // predictor learns most branches, and misses a small share of even ones.
  double BranchPenalty(double likeliest) const {
    return tuning::kMissedShare * (1 - likeliest) * misprediction;
  }
  // The same for a branch in each lane. A predictor sees those apart, so it learns less.
  double LaneBranchPenalty(double likeliest, double lanes) const {
    return tuning::kLaneBranchMisses * lanes * BranchPenalty(likeliest);
  }
};

// What a target may be able to do in a few instructions, for some vector type.
enum class Feature : uint8_t {
  kVectorType,  // Hold it in registers at all.
  kMaskedLoad,
  kMaskedStore,
  kGather,
  kScatter,
  kLaneMask,    // `active-lane-mask`, as one instruction.
  kDot,         // The type is that of the factors.
  kSumAbsDiff,  // Likewise.
  kPermute,     // The type is that of the table.
  kReadAhead,
  kCompress,     // `compress-store` and `expand-load`.
  kMulAddPairs,  // The type is that of the result.
};

// What one execution of a recipe takes. The first five say for how many cycles it occupies each
// part of the processor.
struct Price {
  double issue = 0;
  double vector = 0;
  double shuffle = 0;
  double memory = 0;
  double divider = 0;
  double latency = 0;  // Cycles from its operands to its result.

  // One after the other.
  Price& operator+=(const Price& other) {
    issue += other.issue;
    vector += other.vector;
    shuffle += other.shuffle;
    memory += other.memory;
    divider += other.divider;
    latency += other.latency;
    return *this;
  }
  friend Price operator+(Price a, const Price& b) { return a += b; }
  // Side by side, so the latency stays.
  Price operator*(double times) const {
    return {issue * times,  vector * times,  shuffle * times,
            memory * times, divider * times, latency};
  }
  // The cycles it takes when nothing has to wait for a result.
  double Throughput() const { return std::max({issue, vector, shuffle, memory, divider}); }
};

// What a machine can do, and what that costs.
class Target {
 public:
  virtual ~Target() = default;

  virtual const Machine& machine() const = 0;
  virtual bool Supports(Feature feature, const VPType& type) const = 0;
  // The price of all the recipe's lanes. Infinite if it cannot be emitted.
  virtual Price PriceOf(const VPRecipe& recipe) const = 0;

  double ExpectedLanes(llvm::ElementCount lanes) const {
    return lanes.getKnownMinValue() * (lanes.isScalable() ? machine().vscale : 1);
  }
};

}  // namespace vplan

#endif  // VPLAN_TARGET_TARGET_H_
