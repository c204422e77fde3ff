#ifndef VPLAN_TARGET_FAKE_TARGET_H_
#define VPLAN_TARGET_FAKE_TARGET_H_

#include "vplan/target/target.h"

namespace vplan {

// A machine with 256-bit vectors, masked and gathered accesses, and one price for every operation.
// It serves plans that name no target, so tests of passes do not depend on LLVM's cost tables.
class FakeTarget final : public Target {
 public:
  const Machine& machine() const override { return machine_; }

  bool Supports(Feature feature, const VPType& type) const override {
    return feature != Feature::kLaneMask || type.lanes.isScalable();
  }

  Price PriceOf(const VPRecipe& recipe) const override {
    const bool per_lane = recipe.form() == Form::kLanes || recipe.Is(Opcode::kPack) ||
                          recipe.Is(Opcode::kGather) || recipe.Is(Opcode::kScatter);
    double count = 1;
    auto cover = [&](const VPValue* value) {
      const double share =
          per_lane ? 1.0 : static_cast<double>(value->bits()) / machine_.vector_bits;
      count = std::max(count, ExpectedLanes(value->type().lanes) * share);
    };
    llvm::for_each(recipe.operands(), cover);
    llvm::for_each(recipe.results(), cover);
    return Price{.issue = 1 / machine_.issue_width, .latency = 1} * count;
  }

 private:
  Machine machine_{.vector_bits = 256, .masked_store_wait = 1.5, .masked_page_fault = 100};
};

}  // namespace vplan

#endif  // VPLAN_TARGET_FAKE_TARGET_H_
