#include "vplan/text/printer.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/LLVMContext.h"
#include "vplan/text/literals.h"
#include "vplan/text/spellings.h"

namespace vplan {
namespace {

using text::Quote;
using text::Spell;
using text::SpellName;

std::string JoinMapped(const auto& range, auto spell) {
  return llvm::join(llvm::map_to_vector<4>(range, spell), ", ");
}

std::string JoinNames(llvm::ArrayRef<VPBlock*> blocks) {
  return JoinMapped(blocks, [](const VPBlock* block) { return SpellName(block->name()); });
}

std::string SpellLiveIn(const LiveIn& live_in) {
  const llvm::StringRef name = live_in.name;
  if (!name.starts_with("%") && !name.starts_with("@")) return "ir<" + Quote(name) + ">";
  return "ir<" + name.take_front().str() + SpellName(name.drop_front()) + ">";
}

std::string SpellOrigin(const Origin& origin) {
  if (origin.line == 0 && origin.column == 0) return "";
  return " at " + std::to_string(origin.line) + ":" + std::to_string(origin.column);
}

// What follows the key of a field.
std::string FieldValue(bool) { return ""; }
std::string FieldValue(unsigned value) { return "=" + std::to_string(value); }
std::string FieldValue(uint64_t value) { return "=" + std::to_string(value); }
std::string FieldValue(std::optional<bool> value) { return value == true ? "=true" : "=false"; }
std::string FieldValue(llvm::ElementCount value) { return "=" + text::SpellCount(value); }
std::string FieldValue(Duty value) { return "=" + Spell(text::kDuties, value); }
std::string FieldValue(LoopKind value) { return "=" + Spell(text::kLoopKinds, value); }
std::string FieldValue(const std::vector<TripShare>& shares) {
  std::string out;
  for (const auto [trips, runs] : shares)
    out += (out.empty() ? "=(" : ", ") + std::to_string(trips) + ":" + std::to_string(runs);
  return out + ")";
}

// The fields that do not have their default values, each after a space.
template <typename Record>
std::string SpellFields(const Record& record) {
  const Record defaults{};
  std::string out;
  text::ForEachField(record, [&](const char* key, auto member) {
    if (record.*member != defaults.*member) out += " " + (key + FieldValue(record.*member));
  });
  return out;
}

bool IsInWidenedLoop(const VPRecipe& recipe) {
  for (const VPBlock* block = recipe.parent(); block; block = block->parent()) {
    const auto* region = dyn_cast<VPRegionBlock>(block);
    if (region && region->loop().widened) return true;
  }
  return false;
}

std::string PrefixOf(const VPRecipe& recipe) {
  if (isa<VPBlendRecipe>(recipe)) return "BLEND";
  if (isa<VPReplicateRecipe>(recipe)) return "REPLICATE";
  if (recipe.form() == Form::kVector) return "WIDEN";
  const bool is_work = recipe.Has(kElementwise) || recipe.AccessesMemory();
  return is_work && IsInWidenedLoop(recipe) ? "CLONE" : "EMIT";
}

std::string SpellOperation(const VPRecipe& recipe) {
  std::string out = InfoOf(recipe.opcode()).spelling.str();
  Flags flags = recipe.flags();
  for (const auto& [group, word] : text::kFlags) {
    if ((flags & group) != group) continue;
    out += " " + word.str();
    flags &= ~group;
  }
  const std::optional<Attr> head = text::HeadAttribute(recipe.opcode());
  if (head && recipe.HasAttr(*head)) out += " " + text::SpellAttribute(*head, recipe.Get(*head));
  return out;
}

std::string SpellAttributes(const VPRecipe& recipe) {
  llvm::SmallVector<std::string, 4> items;
  for (const auto& [key, value] : recipe.attributes()) {
    if (key == text::HeadAttribute(recipe.opcode())) continue;
    items.push_back(InfoOf(key).spelling.str() + "=" + text::SpellAttribute(key, value));
  }
  return items.empty() ? "" : " {" + llvm::join(items, ", ") + "}";
}

std::string SpellMaterialized(const VPRegionBlock& loop) {
  const auto values = loop.loop_values();
  if (llvm::all_of(values, std::mem_fn(&VPLoopValue::IsMaterialized))) return " materialized";
  std::string out;
  for (auto [value, word] : llvm::zip(values, text::kLoopValues)) {
    if (value->IsMaterialized()) out += " materialized=" + word.str();
  }
  return out;
}

}  // namespace

PlanPrinter::PlanPrinter(const VPlan& plan, Numbering numbering) : plan_(plan) {
  llvm::StringMap<unsigned> times_used;
  for (const LiveIn* input : plan.Inputs()) ++times_used[input->name];
  unsigned number = 0;
  for (const VPRecipe* recipe : RecipesIn(plan.root())) {
    for (auto [index, result] : llvm::enumerate(recipe->results())) {
      if (result->name().empty()) {
        std::string name =
            std::to_string(numbering == Numbering::kInOrder ? number++ : recipe->id());
        if (numbering == Numbering::kByRecipeId && index > 0) name += "." + std::to_string(index);
        names_[result] = "vp<%" + name + ">";
        continue;
      }
      const unsigned nth = ++times_used["%" + result->name()];
      names_[result] =
          "ir<%" + SpellName(result->name()) + (nth > 1 ? "#" + std::to_string(nth) : "") + ">";
    }
  }
  for (const VPRegionBlock* loop : LoopsIn(plan.root())) {
    for (auto [value, word] : llvm::zip(loop->loop_values(), text::kLoopValues)) {
      names_[value] = word.str() + "<" + SpellName(loop->name()) + ">";
    }
  }
}

std::string PlanPrinter::NameOf(const VPValue& value) const {
  if (auto found = names_.find(&value); found != names_.end()) return found->second;
  if (const auto* constant = dyn_cast<VPConstant>(&value)) {
    return "ir<" + text::SpellScalarType(value.scalar_type()) + " " +
           text::SpellLiteral(constant->constant()) + ">";
  }
  const auto* live_in = dyn_cast<VPExternalDef>(&value);
  return live_in ? SpellLiveIn(live_in->description()) : "<unknown>";
}

std::string PlanPrinter::NameOf(const LiveIn& input) const { return SpellLiveIn(input); }

std::string PlanPrinter::NameOf(const VPBlock& block) const { return SpellName(block.name()); }

std::string PlanPrinter::Operand(const VPRecipe& recipe, const VPValue& value) const {
  if (const auto* constant = dyn_cast<VPConstant>(&value)) {
    const std::string literal = text::SpellLiteral(constant->constant());
    llvm::Type* type = value.scalar_type();
    if (text::ImpliedType(literal, recipe, recipe.inputs(), type->getContext()) == type) {
      return "ir<" + literal + ">";
    }
  }
  return NameOf(value);
}

std::string PlanPrinter::Recipe(const VPRecipe& recipe) const {
  std::string out = PrefixOf(recipe) + " ";
  if (recipe.num_results() > 0) {
    out += JoinMapped(recipe.results(), [&](const VPValue* value) { return NameOf(*value); });
    out += " = ";
  }
  out += SpellOperation(recipe);
  if (!recipe.inputs().empty()) {
    out += " " + JoinMapped(recipe.inputs(),
                            [&](const VPValue* value) { return Operand(recipe, *value); });
  }
  if (recipe.mask()) out += " if " + Operand(recipe, *recipe.mask());
  if (!recipe.list().empty()) {
    out += " [" + JoinMapped(recipe.list(), [](int item) { return std::to_string(item); }) + "]";
  }
  out += SpellAttributes(recipe);
  if (const auto types = recipe.ResultTypes(); !types.empty()) {
    out += " : " + (llvm::all_equal(types) ? PrintType(types[0]) : JoinMapped(types, PrintType));
  }
  if (!recipe.note().empty()) out += " " + Quote(recipe.note());
  return out;
}

std::string PlanPrinter::Heading(const VPBlock& block) const {
  const std::string name = SpellName(block.name()) + ":";
  const auto* region = dyn_cast<VPRegionBlock>(&block);
  if (!region) return name;
  if (!region->IsLoop()) return "<xVFxUF> " + name;
  return "<x1> " + name + SpellFields(region->loop()) + SpellMaterialized(*region);
}

std::string PlanPrinter::EdgeLabel(const VPRecipe& terminator, unsigned index) const {
  if (!terminator.Is(Opcode::kSwitch)) return index == 0 ? "true" : "false";
  if (index == 0) return "default";
  const auto* constant =
      index < terminator.num_operands() ? dyn_cast<VPConstant>(terminator.operand(index)) : nullptr;
  return constant ? text::SpellLiteral(constant->constant()) : "<unknown>";
}

std::string PlanPrinter::Declarations() const {
  const PlanInfo& info = plan_.info();
  std::string out =
      info.function.empty() ? "plan {\n" : "plan " + SpellName(info.function) + " {\n";
  for (const auto& [member, key] : text::kInfoStrings) {
    if (!(info.*member).empty()) out += "  " + key.str() + " " + Quote(info.*member) + "\n";
  }
  if (info.phase != Phase::kScalar) out += "  phase " + Spell(text::kPhases, info.phase) + "\n";
  if (info.established) {
    out += "  established";
    for (const auto& [property, word] : text::kProperties) {
      if (info.established & property) out += " " + word.str();
    }
    out += "\n";
  }
  if (const std::string hints = SpellFields(info.hints); !hints.empty()) {
    out += "  hints" + hints + "\n";
  }
  for (const LiveIn* input : plan_.Inputs()) {
    out += "  live-in " + SpellLiveIn(*input) + " : " + text::SpellScalarType(input->type);
    out += (input->contents.empty() ? "" : " contents " + Quote(input->contents)) + "\n";
  }
  for (const VectorVariant& variant : info.variants) {
    out += "  variant " + SpellLiveIn(*variant.scalar) + " -> " + SpellLiveIn(*variant.vector) +
           SpellFields(variant) + "\n";
  }
  std::map<std::pair<int64_t, Separation>, std::vector<std::string>> rows;
  for (const auto& [classes, separation] : info.separations) {
    rows[{classes.first, separation}].push_back(std::to_string(classes.second));
  }
  for (const auto& [row, others] : rows) {
    out += "  " + Spell(text::kSeparations, row.second) + " " + std::to_string(row.first) +
           " from " + llvm::join(others, ", ") + "\n";
  }
  return out;
}

void PlanPrinter::AppendBlocks(const VPRegionBlock& region, unsigned depth,
                               std::string& out) const {
  const std::string indent(2 * depth, ' ');
  for (const VPBlock* block : region.blocks()) {
    if (!out.ends_with("{\n")) out += "\n";
    out += indent + Heading(*block);
    if (const auto* inner = dyn_cast<VPRegionBlock>(block)) {
      out += SpellOrigin(inner->loop().origin) + " {\n";
      AppendBlocks(*inner, depth + 1, out);
      out += indent + "}";
      out += (block->successors().empty() ? "" : " -> " + JoinNames(block->successors())) + "\n";
      continue;
    }
    if (block->predecessors().size() > 1) out += " <- " + JoinNames(block->predecessors());
    out += "\n";
    for (const VPRecipe& recipe : *cast<VPBasicBlock>(block)) {
      out += indent + "  " + Recipe(recipe) + SpellOrigin(recipe.origin()) + "\n";
    }
    if (!block->successors().empty())
      out += indent + "  -> " + JoinNames(block->successors()) + "\n";
  }
}

std::string PlanPrinter::Plan() const {
  std::string out = Declarations();
  AppendBlocks(plan_.root(), 1, out);
  return out + "}\n";
}

std::string PrintPlan(const VPlan& plan) { return PlanPrinter(plan).Plan(); }

std::string PrintPlanFile(llvm::ArrayRef<const VPlan*> plans) {
  return JoinPlanFile(
      llvm::map_to_vector(plans, [](const VPlan* plan) { return PrintPlan(*plan); }));
}

std::string JoinPlanFile(llvm::ArrayRef<std::string> printed_plans) {
  std::string out = "vplan " + std::to_string(kPlanTextVersion) + "\n";
  for (const std::string& plan : printed_plans) out += "\n" + plan;
  return out;
}

std::string PrintRecipe(const VPRecipe& recipe) {
  if (recipe.parent()) return PlanPrinter(recipe.plan()).Recipe(recipe);
  llvm::LLVMContext context;
  return PlanPrinter(VPlan(context)).Recipe(recipe);
}

std::string PrintType(const VPType& type) {
  if (type.IsScalar()) return text::SpellScalarType(type.scalar);
  const std::string inside =
      text::SpellCount(type.lanes) + " x " + text::SpellScalarType(type.scalar);
  return type.IsVector() ? "<" + inside + ">" : "[" + inside + "]";
}

}  // namespace vplan
