// Rows, conditions and prices that the tables of several instruction sets share.

#ifndef VPLAN_TARGET_COMMON_FORMS_H_
#define VPLAN_TARGET_COMMON_FORMS_H_

#include "vplan/target/forms.h"

namespace vplan {

Price PriceOfLookUp(const Pricer& pricer, const MachineForm& form, const VPRecipe& permute);

// An instruction that takes `table_bits` of a table, and then a register of indices.
constexpr MachineForm LookUp(llvm::StringRef instruction, llvm::StringRef needs,
                             unsigned element_bits, unsigned register_bits, unsigned table_bits,
                             unsigned intrinsic) {
  return {.instruction = instruction,
          .operation = Opcode::kPermute,
          .needs = needs,
          .element_bits = element_bits,
          .price = PriceOfLookUp,
          .emission = Emission::kLookUp,
          .register_bits = register_bits,
          .table_bits = table_bits,
          .intrinsic = intrinsic};
}

// For `compress-store` and `expand-load`.
bool IsMaskedAndPacked(const VPRecipe& access);
bool HasHistory(const VPRecipe& access);  // And is the above.
Price PriceByLanes(const Pricer& pricer, const MachineForm& form, const VPRecipe& access);
// `scalar_steps` find the row of the table for each piece of `piece_bits`.
Price PriceByTable(const Pricer& pricer, const VPRecipe& access, double piece_bits,
                   double scalar_steps);

// For partial sums.
Price PriceOfDot(const Pricer& pricer, const MachineForm& form, const VPRecipe& dot);
Price PriceOfSumAbsDiff(const Pricer& pricer, const MachineForm& form, const VPRecipe& sum);

}  // namespace vplan

#endif  // VPLAN_TARGET_COMMON_FORMS_H_
