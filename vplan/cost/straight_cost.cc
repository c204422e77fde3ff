#include <cmath>

#include "vplan/cost/cost.h"
#include "vplan/cost/loop_cost.h"

namespace vplan {
namespace {

// The stack pointer, and the pointers and strides of a block.
constexpr unsigned kReserved = 5;

// How many steps a move takes that is free between the parts of an unrolled loop, or that a loop
// would make only once.
std::optional<double> StepsOfMove(const VPRecipe& recipe, const Machine& machine) {
  auto is_narrow = [&](const VPValue* vector) {
    return vector->bits() * vector->type().lanes.getKnownMinValue() < machine.vector_bits;
  };
  switch (recipe.opcode()) {
    case Opcode::kConcat:
      return is_narrow(recipe.operand(0)) ? 0.8 * (recipe.num_operands() - 1) : 0;
    case Opcode::kSlice:
      return is_narrow(recipe.result()) && recipe.Get(Attr::kPart) > 0 ? 0.8 : 0;
    case Opcode::kBuild:
      if (llvm::all_of(recipe.operands(), llvm::IsaPred<VPConstant>)) return std::nullopt;
      return llvm::count_if(recipe.operands(), std::not_fn(llvm::IsaPred<VPConstant>)) * 1.5;
    default:
      return std::nullopt;
  }
}

Price PriceIn(const VPRecipe& recipe, const Target& target) {
  const std::optional<double> steps = StepsOfMove(recipe, target.machine());
  if (!steps) return target.PriceOf(recipe);
  return {
      .issue = *steps / target.machine().issue_width, .vector = *steps / 3, .shuffle = *steps / 2};
}

// The stores and loads for the values that do not fit the registers, each time that too many live.
double SpillOperations(llvm::ArrayRef<VPRecipe*> recipes, const Machine& machine) {
  llvm::DenseMap<const VPValue*, size_t> uses_left;
  double live[2] = {};  // In scalar and in vector registers.
  double spills = 0;
  auto is_in_vector = [](const VPValue* value) {
    return value->type().IsVector() || value->scalar_type()->isFloatingPointTy();
  };
  auto registers = [&](const VPValue* value) {
    const double bits = value->bits() * value->type().lanes.getKnownMinValue();
    return value->type().IsVector() ? std::ceil(bits / std::max(machine.vector_bits, 64U)) : 1;
  };
  for (const VPRecipe* recipe : recipes) {
    for (const VPValue* operand : recipe->operands()) {
      const auto left = uses_left.find(operand);
      if (left != uses_left.end() && --left->second == 0)
        live[is_in_vector(operand)] -= registers(operand);
    }
    // Addresses and constants are part of other instructions.
    if (recipe->num_results() != 1 || !recipe->HasUsedResult() || recipe->Is(Opcode::kGep) ||
        llvm::all_of(recipe->operands(), llvm::IsaPred<VPConstant>))
      continue;
    const VPValue* result = recipe->result();
    const bool in_vector = is_in_vector(result);
    uses_left[result] = result->uses().size();
    live[in_vector] += registers(result);
    const double spare =
        (in_vector ? machine.vector_registers : machine.scalar_registers - kReserved) -
        live[in_vector];
    if (spare < 0 && !result->HasOneUse()) spills += 2 * registers(result);
  }
  return spills;
}

}  // namespace

PlanCost PriceStraightPlan(const VPlan& plan, const Target& target) {
  PlanCost cost;
  const auto loops = plan.Loops(LoopKind::kSource);
  if (!loops.empty()) {
    cost = PriceIteration(*loops.front(), target);
    cost.total = cost.iteration();
    return cost;
  }
  Price work;
  // Guards lead to the vector code by their first way.
  for (const VPBlock* block = plan.entry(); block;
       block = block->successors().empty() ? nullptr : block->successors().front()) {
    const auto recipes = RecipesIn(*block);
    work.issue += SpillOperations(recipes, target.machine()) / target.machine().issue_width;
    for (const VPRecipe* recipe : recipes) {
      if (recipe->HasFlags(kExisting)) continue;
      const Price price = PriceIn(*recipe, target);
      work += price;
      cost.recipes[recipe->id()] = price.Throughput();
    }
  }
  const double all = work.issue + work.vector + work.shuffle + work.memory + work.divider;
  cost.total = cost.throughput = std::lerp(work.Throughput(), all, tuning::kContention);
  cost.size = cost.body_size = work.issue * target.machine().issue_width;
  return cost;
}

}  // namespace vplan
