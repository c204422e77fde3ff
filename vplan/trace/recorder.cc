#include "vplan/trace/recorder.h"

#include "vplan/text/printer.h"

namespace vplan::trace {
namespace {

template <typename T>
unsigned Intern(T item, std::map<T, unsigned>& known, std::vector<T>& pool) {
  const auto [entry, is_new] = known.try_emplace(std::move(item), pool.size());
  if (is_new) pool.push_back(entry->first);
  return entry->second;
}

bool IsMaskOperand(const VPRecipe& recipe, size_t index) {
  return index >= recipe.inputs().size() || recipe.Is(Opcode::kBranchOnMask) ||
         (recipe.Is(Opcode::kBlend) && index % 2 == 1) ||
         (recipe.Is(Opcode::kSelect) && index == 0 && !recipe.operand(0)->type().IsScalar());
}

Recipe Describe(const VPRecipe& recipe, const PlanPrinter& printer) {
  Recipe out{.id = recipe.id(),
             .from = recipe.source_id(),
             .opcode = InfoOf(recipe.opcode()).spelling.str(),
             .text = printer.Recipe(recipe)};
  for (const VPValue* result : recipe.results()) out.defines.push_back(printer.NameOf(*result));
  for (auto [index, operand] : llvm::enumerate(recipe.operands())) {
    if (isa<VPConstant>(operand)) continue;
    (IsMaskOperand(recipe, index) ? out.masks : out.uses).push_back(printer.NameOf(*operand));
  }
  return out;
}

Block Describe(const VPBlock& block, const PlanPrinter& printer) {
  Block out{.name = printer.NameOf(block), .heading = printer.Heading(block)};
  const auto* basic = dyn_cast<VPBasicBlock>(&block);
  if (!basic) {
    out.kind = block.kind() == VPBlock::Kind::kLoop ? Block::Kind::kLoop : Block::Kind::kReplicate;
  }
  const VPBlock* outermost = &block;
  for (; outermost->parent()->parent(); ++out.depth) outermost = outermost->parent();
  const auto* region = dyn_cast<VPRegionBlock>(outermost);
  out.remainder = region && region->loop().kind == LoopKind::kRemainder;

  if (block.predecessors().size() > 1) {
    for (const VPBlock* from : block.predecessors())
      out.predecessors.push_back(printer.NameOf(*from));
  }
  for (auto [index, to] : llvm::enumerate(block.successors())) {
    out.successors.push_back(printer.NameOf(*to));
    if (basic && basic->terminator()) {
      out.labels.push_back(printer.EdgeLabel(*basic->terminator(), index));
    }
  }
  return out;
}

}  // namespace

StepRecorder::StepRecorder(Loop& loop, Locate locate) : loop_(loop), locate_(std::move(locate)) {
  if (!locate_) locate_ = [](const Origin& origin) { return Place{origin.line, origin.column}; };
}

void StepRecorder::Record(std::string pass, const VPlan& plan) {
  const PlanPrinter printer(plan, PlanPrinter::Numbering::kByRecipeId);
  Declarations declarations{.text = printer.Declarations()};
  for (const vplan::LiveIn* input : plan.Inputs()) {
    declarations.live_ins.push_back(
        {printer.NameOf(*input), PrintType(VPType::Scalar(input->type))});
  }
  Plan snapshot{Intern(std::move(declarations), declarations_, loop_.declarations)};

  const llvm::SmallVector<VPBlock*> blocks = BlocksIn(plan.root());
  for (const VPBlock* block : llvm::drop_begin(blocks)) {
    Block described = Describe(*block, printer);
    if (const auto* region = dyn_cast<VPRegionBlock>(block)) {
      described.place = locate_(region->loop().origin);
    } else {
      for (const VPRecipe& recipe : *cast<VPBasicBlock>(block)) {
        Recipe version = Describe(recipe, printer);
        version.place = locate_(recipe.origin());
        described.recipes.push_back(Intern(std::move(version), recipes_, loop_.recipes));
      }
    }
    snapshot.blocks.push_back(Intern(std::move(described), blocks_, loop_.blocks));
  }
  loop_.steps.push_back({std::move(pass), Intern(std::move(snapshot), plans_, loop_.plans)});
}

}  // namespace vplan::trace
