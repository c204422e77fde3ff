#include "vplan/interp/program.h"

#include "llvm/IR/Constants.h"

namespace vplan::interp {

Program::Program(const VPlan& plan, unsigned vscale)
    : vscale_(vscale), root_(Translate(plan.root())) {}

Lanes& Program::NewRegister(const VPType& type) {
  return registers_.emplace_back(Count(type.lanes), Lane::Poison(BitsOf(type.scalar)));
}

Lanes& Program::RegisterOf(const VPValue* value) {
  Lanes*& known = values_[value];
  if (known) return *known;
  known = &NewRegister(value->type());
  if (const auto* constant = dyn_cast<VPConstant>(value)) {
    known->front() = LaneOf(*constant);
  } else if (const auto* input = dyn_cast<VPExternalDef>(value)) {
    inputs_.push_back(input);
  }
  return *known;
}

Lanes& Program::ResumeOf(const VPValue* value) {
  Lanes*& known = resumes_[value];
  if (!known) known = &NewRegister(value->type());
  return *known;
}

Step Program::Translate(const VPRecipe& recipe) {
  Step step{&recipe, Operation::Of(recipe), InfoOf(recipe.opcode()).traits, recipe.form()};
  for (const VPValue* operand : recipe.operands()) {
    step.operands.push_back(recipe.Is(Opcode::kResume) ? &ResumeOf(operand) : &RegisterOf(operand));
  }
  for (const VPValue* result : recipe.results()) step.results.push_back(&RegisterOf(result));
  if (recipe.mask()) step.mask = step.operands.back();
  return step;
}

Node Program::Translate(const VPBlock& block) {
  Node node{&block};
  if (const auto* basic = dyn_cast<VPBasicBlock>(&block)) {
    for (const VPRecipe& recipe : *basic) node.steps.push_back(Translate(recipe));
    return node;
  }
  const auto& region = cast<VPRegionBlock>(block);
  llvm::DenseMap<const VPBlock*, size_t> positions;
  for (const VPBlock* inner : region.blocks()) {
    positions[inner] = node.children.size();
    node.children.push_back(Translate(*inner));
  }
  for (Node& child : node.children) {
    for (const VPBlock* to : child.block->successors()) {
      const size_t incoming =
          llvm::find(to->predecessors(), child.block) - to->predecessors().begin();
      child.successors.push_back({positions[to], incoming});
    }
    for (const Step& step : child.steps) node.may_abandon |= step.recipe->Is(Opcode::kExitIf);
  }
  if (!region.IsLoop()) return node;
  for (const VPLoopPhiRecipe* phi : region.LoopPhis()) {
    node.carried.push_back({&RegisterOf(phi->result()), &RegisterOf(phi->start()),
                            &RegisterOf(phi->next()), &ResumeOf(phi->result())});
  }
  RegisterOf(region.vf())[0].bits = Count(region.loop().vf);
  RegisterOf(region.vf_times_uf())[0].bits = Count(region.loop().lanes());
  RegisterOf(region.vf())[0].poison = RegisterOf(region.vf_times_uf())[0].poison = false;
  return node;
}

Lane LaneOf(const VPConstant& constant) {
  if (const auto* integer = dyn_cast<llvm::ConstantInt>(constant.constant())) {
    return {integer->getValue()};
  }
  if (const auto* number = dyn_cast<llvm::ConstantFP>(constant.constant())) {
    return Lane::Float(number->getValueAPF());
  }
  return {llvm::APInt(constant.bits(), 0), constant.IsPoison()};
}

}  // namespace vplan::interp
