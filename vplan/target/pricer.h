#ifndef VPLAN_TARGET_PRICER_H_
#define VPLAN_TARGET_PRICER_H_

#include <limits>
#include <map>
#include <vector>

#include "vplan/ir/overlays.h"
#include "vplan/target/cpu_families.h"
#include "vplan/target/isa.h"
#include "vplan/target/target.h"

namespace llvm {
class TargetTransformInfo;
}  // namespace llvm

namespace vplan {

inline constexpr double kImpossible = std::numeric_limits<double>::infinity();

// The units in which prices are stated: what so many operations of a kind take on one processor,
// and how values fit its registers.
class Pricer {
 public:
  // The arguments must outlive it.
  Pricer(const Target& target, const Isa& isa, const CpuFamily& family,
         const llvm::TargetTransformInfo& tti)
      : target_(target), isa_(isa), family_(family), tti_(tti) {}

  const Target& target() const { return target_; }
  const Machine& machine() const { return target_.machine(); }
  const Isa& isa() const { return isa_; }
  const CpuFamily& family() const { return family_; }

  double LanesOf(const VPRecipe& recipe) const;
  double BitsIn(const VPValue* value) const;
  double RegisterBits(const VPValue* value) const;
  double Registers(const VPValue* value) const;
  double RecordRegisters(const VPMemoryRecipe& group) const;

  // The operations that LLVM's tables count for the generic IR of a recipe; the second is never 0.
  double LlvmCost(const VPRecipe& recipe) const;
  double LlvmOperations(const VPRecipe& recipe) const { return std::max(LlvmCost(recipe), 0.1); }

  Price Scalar(double operations, double latency = 1) const;
  // On registers of the width that `like` needs.
  Price Vector(double operations, const VPValue* like, double latency = 1) const;
  Price Shuffles(double operations, const VPValue* like) const;
  // An element-wise recipe that takes so many operations.
  Price Arithmetic(const VPRecipe& recipe, double operations) const;

  Price Accesses(const VPMemoryRecipe& recipe, double count) const;
  Price WideAccesses(const VPMemoryRecipe& recipe, double bits, bool masked) const;
  Price Group(const VPMemoryRecipe& group, double most_shuffles) const;
  // By an instruction of the target.
  Price Compression(const VPMemoryRecipe& access) const;

 private:
  const Target& target_;
  const Isa& isa_;
  const CpuFamily& family_;
  const llvm::TargetTransformInfo& tti_;
  mutable std::map<std::vector<int64_t>, double> llvm_costs_;
};

// The price of the generic IR for a scalar or a vector, or for one lane of element-wise work or of
// an access in lanes form.
Price GenericPrice(const Pricer& pricer, const VPRecipe& recipe);

}  // namespace vplan

#endif  // VPLAN_TARGET_PRICER_H_
