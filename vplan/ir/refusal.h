#ifndef VPLAN_IR_REFUSAL_H_
#define VPLAN_IR_REFUSAL_H_

#include <string>
#include <vector>

#include "vplan/ir/recipe.h"

namespace vplan {

// A load, store, call, variable (a loop phi) or other operation that a refusal names.
struct Subject {
  static Subject Of(const VPRecipe& recipe) {
    return {recipe.opcode(), recipe.origin(), recipe.id(),
            recipe.num_results() > 0 ? recipe.result()->name() : ""};
  }

  Opcode opcode;
  Origin origin;
  unsigned recipe_id = 0;  // 0 if the frontend refused it.
  std::string name;        // Its name in the IR, or empty.
};

// What the author of the loop might change. It is a guess until planning again confirms it.
enum class Cure : uint8_t {
  kNone,
  kRestrict,     // Promise that the subjects do not overlap.
  kReorder,      // Allow floating-point operations to be reordered.
  kNoMathErrno,  // Let math functions leave errno alone.
  kForce,        // Overrule the cost model.
};

// Why a loop stays scalar, for the person who wrote it.
struct Refusal {
  // "{0}" and "{1}" stand for the subjects, as noun phrases: "the store to 'out[i]' (13:14)".
  std::string text;
  std::vector<Subject> subjects;
  Cure cure = Cure::kNone;
};

}  // namespace vplan

#endif  // VPLAN_IR_REFUSAL_H_
