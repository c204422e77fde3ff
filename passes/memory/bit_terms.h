#ifndef PASSES_MEMORY_BIT_TERMS_H_
#define PASSES_MEMORY_BIT_TERMS_H_

#include <optional>

#include "vplan/analysis/affine.h"
#include "vplan/analysis/ranges.h"

namespace vplan {

// An address of `base + bytes * ((first + iteration) >> shift)`.
struct Division {
  Polynomial base;
  Polynomial first;
  unsigned shift;

  int64_t divisor() const { return int64_t{1} << shift; }
};

// What an iteration does to its own bit of a word.
enum class BitAction : uint8_t { kKeep, kSet, kClear };

// Finds out what a value means for a bitmap by trying each position in the word. That serves any
// spelling. A value may depend on one `flag` beside the position, which is null until one is met.
// Position `p` owns bit number `p ^ order`.
class BitTerms {
 public:
  BitTerms(const Division& division, AffineAnalysis& affine, const Ranges& ranges)
      : division_(division), affine_(affine), ranges_(ranges) {}

  // Whether `term` is the flag, or 1, in the iteration's bit.
  bool PlacesBit(VPValue* term, int64_t order, VPValue*& flag);

  // What `word` does to the word that `loads` give, if the flag `is_set`. Only bitwise steps may
  // lead from those to it. Nothing if it changes another bit.
  std::optional<BitAction> ActionOf(VPValue* word, llvm::ArrayRef<VPMemoryRecipe*> loads,
                                    int64_t order, bool is_set, VPValue*& flag);

 private:
  struct Case {
    int64_t position;
    bool is_set;
    VPValue*& flag;
    llvm::DenseMap<const VPValue*, VPValue*> known{0};
  };

  std::optional<AffineForm> AsResidue(const VPValue* value);
  VPValue* Evaluate(VPValue* value, Case& given, int depth = 0);
  VPValue* Compute(VPValue* value, Case& given, int depth);

  const Division& division_;
  AffineAnalysis& affine_;
  const Ranges& ranges_;
};

}  // namespace vplan

#endif  // PASSES_MEMORY_BIT_TERMS_H_
