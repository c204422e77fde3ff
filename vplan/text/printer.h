// Plans as text, in the format of docs/plan-text.md. Invalid plans print too.

#ifndef VPLAN_TEXT_PRINTER_H_
#define VPLAN_TEXT_PRINTER_H_

#include <string>

#include "llvm/ADT/DenseMap.h"
#include "vplan/ir/plan.h"

namespace vplan {

// The version of the format that is printed, and the newest that is parsed.
inline constexpr unsigned kPlanTextVersion = 2;

// One plan, without the version line.
std::string PrintPlan(const VPlan& plan);

// A whole file: the version line, then the plans.
std::string PrintPlanFile(llvm::ArrayRef<const VPlan*> plans);

// The same from the results of `PrintPlan`, for plans that are gone by now.
std::string JoinPlanFile(llvm::ArrayRef<std::string> printed_plans);

// One line, without its end. Takes time in proportion to the plan: for many,
// use a `PlanPrinter`.
std::string PrintRecipe(const VPRecipe& recipe);

std::string PrintType(const VPType& type);

// Names the values of a plan once, and prints its parts. The plan must not
// change meanwhile.
class PlanPrinter {
 public:
  enum class Numbering : uint8_t {
    kInOrder,
    kByRecipeId,  // A value keeps its number from one pass to the next.
  };

  explicit PlanPrinter(const VPlan& plan, Numbering numbering = Numbering::kInOrder);

  // Unique in the plan: "ir<%x>", "vp<%3>", "ir<i32 7>", "iv<main.loop>".
  std::string NameOf(const VPValue& value) const;
  std::string NameOf(const LiveIn& input) const;
  std::string NameOf(const VPBlock& block) const;
  // Without the source position.
  std::string Recipe(const VPRecipe& recipe) const;
  // "entry:", "<xVFxUF> pred.store:", "<x1> main.loop: kind=vector vf=8".
  std::string Heading(const VPBlock& block) const;
  // When `terminator` takes the successor of this index: "true", "false",
  // "default", "7".
  std::string EdgeLabel(const VPRecipe& terminator, unsigned index) const;
  // The lines before the first block.
  std::string Declarations() const;
  std::string Plan() const;

 private:
  std::string Operand(const VPRecipe& recipe, const VPValue& value) const;

  void AppendBlocks(const VPRegionBlock& region, unsigned depth, std::string& out) const;

  const VPlan& plan_;
  llvm::DenseMap<const VPValue*, std::string> names_;
};

}  // namespace vplan

#endif  // VPLAN_TEXT_PRINTER_H_
