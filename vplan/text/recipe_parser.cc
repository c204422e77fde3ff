#include "vplan/text/recipe_parser.h"

#include <climits>

#include "llvm/ADT/bit.h"
#include "vplan/text/literals.h"
#include "vplan/text/parser.h"
#include "vplan/text/spellings.h"
#include "vplan/text/version1.h"

namespace vplan::text {
namespace {

using Reference = RecipeParser::Reference;

std::string KeyOf(const Reference& reference) {
  return reference.space + std::to_string(reference.nth) + "<" + reference.name;
}

std::string Describe(const Reference& reference) {
  const std::string nth = reference.nth > 1 ? "#" + std::to_string(reference.nth) : "";
  return Cite(reference.space + "<" + reference.name + nth + ">");
}

void SetDefaultAttributes(VPRecipe& recipe) {
  if (recipe.Is(Opcode::kGep) && !recipe.HasAttr(Attr::kScale)) recipe.Set(Attr::kScale, 1);
  const auto* access = dyn_cast<VPMemoryRecipe>(&recipe);
  const bool has_data = recipe.MayWrite() ? recipe.num_operands() > 0 : recipe.num_results() > 0;
  if (access && has_data && !recipe.HasAttr(Attr::kAlign)) {
    recipe.Set(Attr::kAlign, 1 << llvm::countr_zero<uint64_t>(access->element_bytes()));
  }
}

}  // namespace

Origin ParseOrigin(Scanner& scanner) {
  Origin origin;
  origin.line = scanner.Unsigned(UINT32_MAX);
  scanner.Expect(":");
  origin.column = scanner.Unsigned(UINT32_MAX);
  return origin;
}

void RecipeParser::ParseNameOrLiteral(Reference& reference) {
  for (const char* sigil : {"%", "@"}) {
    if (!scanner_.Accept(sigil)) continue;
    reference.name = sigil + scanner_.Name();
    if (scanner_.Accept("#")) reference.nth = scanner_.Integer(1, INT_MAX);
    return;
  }
  reference.type = AcceptScalarType(scanner_, plan_.context());
  if (!IsLiteral(scanner_.PeekWord())) return scanner_.Expected("a value");
  reference.literal = scanner_.Word("a value");
}

Reference RecipeParser::ParseReference() {
  Reference reference{.position = scanner_.Here(), .space = "ir"};
  const llvm::StringRef word = scanner_.PeekWord();
  const bool is_loop_value = llvm::is_contained(kLoopValues, word);
  if (word != "ir" && word != "vp" && !is_loop_value) {
    ParseNameOrLiteral(reference);
    return reference;
  }
  reference.space = scanner_.Word("a value");
  scanner_.Expect("<");
  if (is_loop_value || scanner_.At("\"")) {
    reference.name = scanner_.Name();
  } else {
    ParseNameOrLiteral(reference);
  }
  scanner_.Expect(">");
  return reference;
}

void RecipeParser::Define(const Reference& reference, VPValue* value) {
  if (!values_.try_emplace(KeyOf(reference), value).second) {
    scanner_.Fail(reference.position, Describe(reference) + " is defined twice");
  }
}

VPValue* RecipeParser::Require(const Reference& reference) {
  VPValue* value = values_.lookup(KeyOf(reference));
  if (!value) scanner_.Fail(reference.position, Describe(reference) + " is not defined");
  return value;
}

llvm::SmallVector<Reference, 1> RecipeParser::ParseResults() {
  llvm::SmallVector<Reference, 1> results;
  if (!scanner_.At("%") && scanner_.PeekWord() != "ir" && scanner_.PeekWord() != "vp") return {};
  do {
    const Reference& result = results.emplace_back(ParseReference());
    if (!result.name.starts_with("%") || llvm::is_contained(kLoopValues, result.space)) {
      scanner_.Fail(result.position, "the name of a result must start with '%'");
    }
  } while (scanner_.Accept(","));
  scanner_.Expect("=");
  return results;
}

void RecipeParser::ParseFlagsAndHead(VPRecipe& recipe) {
  const std::optional<Attr> head = HeadAttribute(recipe.opcode());
  for (llvm::StringRef word; !(word = scanner_.PeekWord()).empty(); scanner_.Accept(word)) {
    if (const std::optional<Flags> flags = Lookup(kFlags, word)) {
      recipe.set_flags(recipe.flags() | *flags);
      continue;
    }
    if (!head || recipe.HasAttr(*head)) return;
    const std::optional<int64_t> value = LookupAttribute(recipe.opcode(), *head, word);
    if (!value) return scanner_.Expected("the " + InfoOf(*head).spelling);
    recipe.Set(*head, *value);
  }
}

void RecipeParser::ParseAttributes(VPRecipe& recipe) {
  llvm::SmallVector<VPRecipe::Attribute> attributes;
  do {
    const std::optional<Attr> key = ParseAttribute(scanner_.PeekWord());
    if (!key) return scanner_.Expected("an attribute");
    const llvm::StringRef name = scanner_.Word("an attribute");
    scanner_.Expect("=");
    const std::optional<int64_t> value =
        LookupAttribute(recipe.opcode(), *key, scanner_.PeekWord());
    if (!value) return scanner_.Expected("a value for " + Cite(name));
    scanner_.Word("a value");
    attributes.emplace_back(*key, *value);
  } while (scanner_.Accept(","));
  SetAttributes(recipe, attributes);
  scanner_.Expect("}");
}

// Reads what follows the flags, and returns the result types that it names.
llvm::SmallVector<VPType, 1> RecipeParser::ParseRest(VPRecipe& recipe, Line& line) {
  const llvm::StringRef word = scanner_.PeekWord();
  if (scanner_.At("%") || scanner_.At("@") || (!word.empty() && word != "if" && word != "at")) {
    do {
      line.operands.push_back(ParseReference());
    } while (scanner_.Accept(","));
  }
  llvm::SmallVector<VPType, 1> types;
  while (!scanner_.AtLineEnd()) {
    if (!line.masked && scanner_.AcceptWord("if")) {
      line.masked = true;
      line.operands.push_back(ParseReference());
    } else if (scanner_.Accept("[")) {
      llvm::SmallVector<int> list;
      do {
        list.push_back(scanner_.Integer(-1, INT_MAX));
      } while (scanner_.Accept(","));
      scanner_.Expect("]");
      recipe.set_list(list);
    } else if (scanner_.Accept("{")) {
      ParseAttributes(recipe);
    } else if (types.empty() && scanner_.Accept(":")) {
      do {
        types.push_back(ParseType(scanner_, plan_.context()));
      } while (scanner_.Accept(","));
    } else if (scanner_.At("\"")) {
      recipe.set_note(scanner_.String());
    } else if (scanner_.AcceptWord("at")) {
      recipe.set_origin(ParseOrigin(scanner_));
    } else {
      scanner_.ExpectLineEnd();
    }
  }
  return types;
}

// The type that follows from the operands that are defined so far, where it
// does.
std::optional<VPType> RecipeParser::ImpliedResult(const VPRecipe& recipe, const Line& line) const {
  const TypeRule rule = InfoOf(recipe.opcode()).type_rule;
  const bool follows = recipe.Has(kElementwise)
                           ? !recipe.Has(kCast) && !recipe.Is(Opcode::kCall)
                           : rule == TypeRule::kSame || rule == TypeRule::kMask ||
                                 recipe.Is(Opcode::kInduction) || recipe.Is(Opcode::kCounted);
  if (!follows) return std::nullopt;
  VPType type = VPType::Scalar(rule == TypeRule::kCompare ? plan_.mask_type() : nullptr);
  for (auto [index, operand] : llvm::enumerate(line.operands)) {
    const VPValue* value = values_.lookup(KeyOf(operand));
    if (value && !value->type().IsScalar()) type = value->type().With(type.scalar);
    const bool is_condition = (rule == TypeRule::kSelect && index == 0) ||
                              (recipe.Is(Opcode::kBlend) && index % 2 == 1) ||
                              (line.masked && index + 1 == line.operands.size());
    if (!type.scalar && !is_condition) type.scalar = value ? value->scalar_type() : operand.type;
  }
  return type.scalar ? std::optional(type) : std::nullopt;
}

void RecipeParser::ParseRecipe(VPBasicBlock& block) {
  Line line{.position = scanner_.Here()};
  if (lines_.size() == kMaxPlanRecipes) {
    return scanner_.Fail(line.position,
                         "a plan may have at most " + llvm::Twine(kMaxPlanRecipes) + " recipes");
  }
  if (llvm::is_contained(kPrefixes, scanner_.PeekWord())) scanner_.Word("a prefix");
  const llvm::SmallVector<Reference, 1> results = ParseResults();
  const std::optional<Opcode> opcode = ParseOpcode(scanner_.PeekWord());
  if (!opcode) return scanner_.Expected("an opcode");
  scanner_.Word("an opcode");

  // The result types come last, and a recipe cannot be made without them.
  VPRecipe draft(*opcode, {}, {});
  ParseFlagsAndHead(draft);
  llvm::SmallVector<VPType, 1> types = ParseRest(draft, line);
  if (types.empty() && !results.empty()) {
    const std::optional<VPType> implied = ImpliedResult(draft, line);
    if (!implied) return scanner_.Expected("':' and the type of the result");
    types.push_back(*implied);
  }
  if (types.size() == 1 && results.size() > 1) types.resize(results.size(), VPType(types.front()));
  if (types.size() != results.size()) {
    return scanner_.Fail(line.position, "a recipe needs one type, or one for each named result");
  }

  line.recipe = block.Insert(block.end(), draft.CloneWith({}, types));
  for (auto [reference, result] : llvm::zip(results, line.recipe->results())) {
    if (reference.space == "ir") result->set_name(llvm::StringRef(reference.name).substr(1).str());
    Define(reference, result);
  }
  lines_.push_back(std::move(line));
}

VPValue* RecipeParser::ResolveLiteral(const Reference& reference, const VPRecipe& recipe,
                                      llvm::ArrayRef<VPValue*> inputs) {
  llvm::Type* type = reference.type;
  if (!type) type = ImpliedType(reference.literal, recipe, inputs, plan_.context());
  llvm::Constant* constant = type ? MakeConstant(reference.literal, type) : nullptr;
  if (constant) return plan_.GetConstant(constant);
  scanner_.Fail(reference.position,
                Cite(reference.literal) + (type ? " is not a value of type " + SpellScalarType(type)
                                                : " needs a type here, as in ir<i32 7>"));
  return nullptr;
}

void RecipeParser::ResolveOperands() {
  for (const Line& line : lines_) {
    llvm::SmallVector<VPValue*> values;
    for (const Reference& operand : line.operands) {
      values.push_back(operand.literal.empty() ? Require(operand) : nullptr);
    }
    const auto inputs = llvm::ArrayRef(values).drop_back(line.masked);
    for (auto [operand, value] : llvm::zip(line.operands, values)) {
      if (!operand.literal.empty()) value = ResolveLiteral(operand, *line.recipe, inputs);
    }
    if (!scanner_.ok()) return;
    for (VPValue* input : inputs) line.recipe->AddOperand(input);
    if (line.masked) line.recipe->SetMask(values.back());
    SetDefaultAttributes(*line.recipe);
  }
}

Scanner::Position RecipeParser::PositionOf(const VPRecipe* recipe) const {
  return llvm::find_if(lines_, [&](const Line& line) { return line.recipe == recipe; })->position;
}

}  // namespace vplan::text
