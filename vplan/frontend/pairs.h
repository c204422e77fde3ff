#ifndef VPLAN_FRONTEND_PAIRS_H_
#define VPLAN_FRONTEND_PAIRS_H_

#include "vplan/frontend/values.h"

namespace vplan {

// The x86-64 calling convention passes two floats, such as a `std::complex<float>`, as one
// `<2 x float>`, and that type outlives inlining. A plan holds such a pair as two values.
bool IsPair(const llvm::Type* type);

// Whether all that `instruction` does with pairs is to move them or their halves.
bool MovesPairs(const llvm::Instruction& instruction);

using Parts = llvm::SmallVector<VPValue*, 2>;

class PairImporter {
 public:
  explicit PairImporter(ValueMap& values) : values_(values) {}

  // The halves of a pair, or else the one value.
  Parts Get(const llvm::Value* value);
  void Set(const llvm::Value* value, Parts parts);

  // For an instruction that `MovesPairs`, but for a phi, a load and a store.
  void Import(const llvm::Instruction& instruction, VPBuilder& builder);

 private:
  ValueMap& values_;
  llvm::DenseMap<const llvm::Value*, Parts> pairs_;
};

}  // namespace vplan

#endif  // VPLAN_FRONTEND_PAIRS_H_
