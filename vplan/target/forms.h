// A form is a way in which an instruction set performs a recipe, other than the plain LLVM IR that
// serves everywhere. Each instruction set has one table of them, in `forms.cc` of its folder.
// Legality, cost and codegen all go through `SelectForm`, so what is priced is what is emitted.

#ifndef VPLAN_TARGET_FORMS_H_
#define VPLAN_TARGET_FORMS_H_

#include "vplan/target/isa.h"
#include "vplan/target/target.h"

namespace vplan {

class Pricer;

// Which function of vplan/codegen/forms.cc emits a form. A target sees no LLVM instruction, so its
// table names the function and does not hold it.
enum class Emission : uint8_t {
  kGeneric,    // LLVM's backend finds the instruction in the generic IR.
  kIntrinsic,  // One call of the row's `intrinsic` on the recipe's operands.
  kLookUp,     // The row's `intrinsic` for each piece of the table.
  kCompressNatively,
  kCompressByTable,
  kCompressByLanes,
  kLoadAhead,  // As inline assembly.
  kShiftFields,
  kStructures,
  kMaskFromBits,
  kWhileLess,
  kPopulationCount,
  kSumBytes,
  kDotBytes,
  kMultiplyAddBytes,
  kMultiplyAddWords,
  kMultiplyAddPairs,
  kTransposeTiles,
};

enum class Lengths : uint8_t { kFixed, kScalable, kAny };

struct MachineForm {
  // A regular expression for its name in assembly. A test looks for it in the code of each recipe
  // that takes this row.
  llvm::StringRef instruction;
  Opcode operation;
  llvm::StringRef needs;  // Features as LLVM spells them, with commas between. `-` forbids.
  // The type that the operation works on, as `SubjectOf` gives it. 0 stands for any width.
  unsigned element_bits = 0;
  Lengths lengths = Lengths::kFixed;
  bool (*serves)(const VPRecipe&) = nullptr;  // A further condition.
  // Null if LLVM's price for the generic IR is right.
  Price (*price)(const Pricer&, const MachineForm&, const VPRecipe&) = nullptr;
  Emission emission = Emission::kGeneric;

  // What some emissions need to know.
  unsigned register_bits = 0;
  unsigned table_bits = 0;  // Less than a register if each part of it looks at its own copy.
  unsigned intrinsic = 0;
  bool is_portable = false;  // It suits each processor of the architecture that has vectors.
};

llvm::ArrayRef<MachineForm> FormsOf(const Isa& isa);

// The factors of a partial sum, the table of a `permute`, the data of an access, the mask of a
// count, and else the result.
const VPType& SubjectOf(const VPRecipe& recipe);

// The first row that serves `recipe`, but of look-ups the shortest. Null for generic IR.
const MachineForm* SelectForm(const Isa& isa, const VPRecipe& recipe);

// Whether some row may serve `operation` on this subject, depending on the rest of the recipe.
bool HasForm(const Isa& isa, Opcode operation, const VPType& subject);

// How many registers' worth of a table a look-up must go through.
unsigned TablePieces(const MachineForm& look_up, const VPType& table);

}  // namespace vplan

#endif  // VPLAN_TARGET_FORMS_H_
