#ifndef VPLAN_TEXT_RECIPE_PARSER_H_
#define VPLAN_TEXT_RECIPE_PARSER_H_

#include <string>
#include <vector>

#include "llvm/ADT/StringMap.h"
#include "vplan/ir/plan.h"
#include "vplan/text/scanner.h"

namespace vplan::text {

// Reads the recipes of one plan, and keeps the names of its values.
class RecipeParser {
 public:
  // A value as it is written: a name, or a literal with or without a type.
  struct Reference {
    Scanner::Position position = 0;
    std::string space;  // "ir", "vp" or one of kLoopValues.
    std::string name;   // In the first two spaces, with its sigil.
    unsigned nth = 1;   // Tells results of one name apart.
    llvm::StringRef literal;
    llvm::Type* type = nullptr;
  };

  RecipeParser(Scanner& scanner, VPlan& plan) : scanner_(scanner), plan_(plan) {}

  Reference ParseReference();
  void Define(const Reference& reference, VPValue* value);
  // Fails if the name is not defined yet.
  VPValue* Require(const Reference& reference);

  // Appends a recipe that has no operands until `ResolveOperands`.
  void ParseRecipe(VPBasicBlock& block);
  void ResolveOperands();
  Scanner::Position PositionOf(const VPRecipe* recipe) const;

 private:
  struct Line {
    Scanner::Position position = 0;
    VPRecipe* recipe = nullptr;
    llvm::SmallVector<Reference, 0> operands;
    bool masked = false;
  };

  void ParseNameOrLiteral(Reference& reference);
  llvm::SmallVector<Reference, 1> ParseResults();
  void ParseFlagsAndHead(VPRecipe& recipe);
  void ParseAttributes(VPRecipe& recipe);
  llvm::SmallVector<VPType, 1> ParseRest(VPRecipe& recipe, Line& line);
  std::optional<VPType> ImpliedResult(const VPRecipe& recipe, const Line& line) const;
  VPValue* ResolveLiteral(const Reference& reference, const VPRecipe& recipe,
                          llvm::ArrayRef<VPValue*> inputs);

  Scanner& scanner_;
  VPlan& plan_;
  llvm::StringMap<VPValue*> values_;
  std::vector<Line> lines_;
};

// "LINE:COLUMN".
Origin ParseOrigin(Scanner& scanner);

}  // namespace vplan::text

#endif  // VPLAN_TEXT_RECIPE_PARSER_H_
