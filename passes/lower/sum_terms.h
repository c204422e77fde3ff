#ifndef PASSES_LOWER_SUM_TERMS_H_
#define PASSES_LOWER_SUM_TERMS_H_

#include "vplan/ir/builder.h"
#include "vplan/target/target.h"

namespace vplan {

// One term of a sum of vectors: a * b or |a - b|, in the lanes where its masks allow.
struct SumTerm {
  // A narrow vector, or a constant, whose extension gives a wider value.
  struct Source {
    VPValue* value;
    bool is_signed;
  };

  static SumTerm Of(VPValue* value);

  // The width of its factors.
  unsigned bits() const;
  // Settles on an instruction of the target for a term of this type, if there is one.
  bool Fit(const VPType& type, const Target& target);
  // Adds a term of so many lanes to partial sums.
  VPValue* AddTo(VPValue* sums, llvm::ElementCount lanes, VPBuilder& builder) const;

  Opcode opcode;
  Source a;
  Source b;  // Null stands for 1 in a product, and for 0 in a difference.
  llvm::SmallVector<std::pair<VPValue*, bool>, 2> masks;  // Each with the value it must have.
  unsigned least_bits = 8;                                // Narrower factors are extended first.
};

}  // namespace vplan

#endif  // PASSES_LOWER_SUM_TERMS_H_
