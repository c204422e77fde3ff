#include "vplan/target/common_forms.h"

#include <cmath>

#include "vplan/target/pricer.h"

namespace vplan {

Price PriceOfLookUp(const Pricer& pricer, const MachineForm& form, const VPRecipe& permute) {
  const VPValue* result = permute.result();
  const double pieces = TablePieces(form, SubjectOf(permute));
  return (pricer.Shuffles(pieces, result) + pricer.Vector(2 * (pieces - 1), result, 0)) *
         pricer.Registers(result);
}

bool IsMaskedAndPacked(const VPRecipe& access) {
  const VPType& type = SubjectOf(access);
  return access.mask() && cast<VPMemoryRecipe>(access).IsPacked() && BitsOf(type.scalar) <= 64 &&
         llvm::isPowerOf2_32(type.lanes.getKnownMinValue());
}

bool HasHistory(const VPRecipe& access) {
  return IsMaskedAndPacked(access) && cast<VPMemoryRecipe>(access).history();
}

// A loop over the lanes that are on, whose end is hard to predict.
Price PriceByLanes(const Pricer& pricer, const MachineForm&, const VPRecipe& access) {
  return pricer.Scalar(4 * pricer.LanesOf(access) + 30);
}

Price PriceByTable(const Pricer& pricer, const VPRecipe& access, double piece_bits,
                   double scalar_steps) {
  const auto& memory = cast<VPMemoryRecipe>(access);
  const VPValue* data = memory.data();
  const double pieces =
      std::ceil(std::max(pricer.LanesOf(access) / 8, pricer.BitsIn(data) / piece_bits));
  Price price =
      (pricer.Accesses(memory, 1) + pricer.Shuffles(2, data) + pricer.Scalar(scalar_steps)) *
          pieces +
      pricer.Scalar(3);
  // To save its history, a store waits until the previous one has reached the cache.
  if (access.MayWrite()) price.divider = 18;
  return price;
}

Price PriceOfDot(const Pricer& pricer, const MachineForm&, const VPRecipe& dot) {
  return pricer.Vector(1.5, dot.operand(1), 3) * pricer.Registers(dot.operand(1));
}

Price PriceOfSumAbsDiff(const Pricer& pricer, const MachineForm&, const VPRecipe& sum) {
  const VPValue* bytes = sum.operand(1);
  // Only the final addition is on the chain from one iteration to the next.
  return (pricer.Shuffles(1, bytes) + pricer.Vector(1, bytes)) * pricer.Registers(bytes) +
         Price{.latency = -3};
}

}  // namespace vplan
