#include "vplan/target/forms.h"

#include "llvm/ADT/StringExtras.h"
#include "vplan/target/aarch64/aarch64.h"
#include "vplan/target/riscv/riscv.h"
#include "vplan/target/x86/x86.h"

namespace vplan {
namespace {

bool Fits(const MachineForm& form, const Isa& isa, Opcode operation, const VPType& subject) {
  if (form.operation != operation || !subject.IsVector()) return false;
  // A look-up can move an element as several narrower ones.
  const unsigned bits = BitsOf(subject.scalar);
  const bool fits_width = form.emission == Emission::kLookUp
                              ? form.element_bits <= bits
                              : form.element_bits == 0 || form.element_bits == bits;
  const Lengths lengths = subject.lanes.isScalable() ? Lengths::kScalable : Lengths::kFixed;
  auto is_there = [&](llvm::StringRef feature) {
    if (feature.consume_front("-")) return !isa.Targets(feature);
    return feature.empty() || (form.is_portable ? isa.Targets(feature) : isa.Has(feature));
  };
  return fits_width && (form.lengths == Lengths::kAny || form.lengths == lengths) &&
         llvm::all_of(llvm::split(form.needs, ','), is_there);
}

// The instructions that a look-up takes, or nothing if it cannot serve.
std::optional<unsigned> LookUpLength(const MachineForm& form, const VPRecipe& permute) {
  constexpr unsigned kMaxPieces = 16;  // A larger table is cheaper to read from memory.
  const VPType& table = SubjectOf(permute);
  const unsigned bits = BitsOf(table.scalar);
  const unsigned result_bits = bits * permute.result()->type().lanes.getFixedValue();
  const unsigned pieces = TablePieces(form, table);
  // The plan's own width tells whether the widest registers are welcome.
  if (table.scalar->isPointerTy() || !llvm::isPowerOf2_32(bits) || bits > 64 ||
      pieces > kMaxPieces ||
      !llvm::isUIntN(form.element_bits,
                     bits * table.lanes.getFixedValue() / form.element_bits - 1) ||
      (form.register_bits == 512 && result_bits < 512)) {
    return std::nullopt;
  }
  // A look-up per piece, a compare and a blend between pieces, and the spreading of the indices.
  return llvm::divideCeil(result_bits, form.register_bits) *
         (3 * pieces - 2 + (form.element_bits < bits ? 2 : 0));
}

}  // namespace

llvm::ArrayRef<MachineForm> FormsOf(const Isa& isa) {
  if (isa.IsX86()) return X86Forms();
  if (isa.IsArm()) return AArch64Forms();
  return isa.IsRiscV() ? RiscVForms() : llvm::ArrayRef<MachineForm>();
}

const VPType& SubjectOf(const VPRecipe& recipe) {
  if (const auto* access = dyn_cast<VPMemoryRecipe>(&recipe)) return access->data()->type();
  if (InfoOf(recipe.opcode()).type_rule == TypeRule::kPartialSum) return recipe.operand(1)->type();
  const bool is_first =
      recipe.Is(Opcode::kPermute) || recipe.Is(Opcode::kCountActive) || recipe.num_results() == 0;
  return (is_first ? recipe.operand(0) : recipe.result())->type();
}

const MachineForm* SelectForm(const Isa& isa, const VPRecipe& recipe) {
  const MachineForm* shortest = nullptr;
  unsigned least = 0;
  for (const MachineForm& form : FormsOf(isa)) {
    if (!recipe.Is(form.operation) || !Fits(form, isa, recipe.opcode(), SubjectOf(recipe)) ||
        (form.serves && !form.serves(recipe))) {
      continue;
    }
    if (form.emission != Emission::kLookUp) return &form;
    const std::optional<unsigned> length = LookUpLength(form, recipe);
    if (!length || (shortest && *length >= least)) continue;
    shortest = &form;
    least = *length;
  }
  return shortest;
}

bool HasForm(const Isa& isa, Opcode operation, const VPType& subject) {
  return llvm::any_of(FormsOf(isa),
                      [&](const MachineForm& form) { return Fits(form, isa, operation, subject); });
}

unsigned TablePieces(const MachineForm& look_up, const VPType& table) {
  return llvm::divideCeil(BitsOf(table.scalar) * table.lanes.getFixedValue(), look_up.table_bits);
}

}  // namespace vplan
