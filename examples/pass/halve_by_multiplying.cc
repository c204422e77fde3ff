// A pass from outside the tree, tried on a plan that is written as text.

#include <llvm/IR/Constants.h>
#include <llvm/IR/LLVMContext.h>
#include <vplan/vplan.h>

// x / 2 becomes x * 0.5, which is exact and much faster.
vplan::PassResult HalveByMultiplying(vplan::VPlan& plan, const vplan::PassContext&) {
  bool changed = false;
  for (const vplan::VPRegionBlock* loop : plan.VectorLoops()) {
    for (vplan::VPRecipe* recipe : vplan::RecipesIn(*loop)) {
      if (!recipe->Is(vplan::Opcode::kFDiv)) continue;
      llvm::Type* type = recipe->result()->scalar_type();
      if (recipe->operand(1) != plan.GetConstant(llvm::ConstantFP::get(type, 2))) continue;
      vplan::VPValue* half = plan.GetConstant(llvm::ConstantFP::get(type, 0.5));
      recipe->ReplaceWith(vplan::VPBuilder::Before(recipe).Binary(
          vplan::Opcode::kFMul, recipe->operand(0), half, recipe->flags()));
      changed = true;
    }
  }
  return vplan::PassResult::Changed(changed);
}

constexpr char kPlan[] = R"(plan halve {
  live-in %a : ptr
  entry:
  <x1> loop: {
    body:
      %i = loop-phi i64 0, %next
      %p = gep inbounds %a, %i {scale=4}
      %x = load %p {align=4} : float
      %y = fdiv %x, 2.0
      store %y, %p {align=4}
      %next = add nuw %i, 1
      %done = icmp eq %next, 1000
      %exit = counted %done, i64 999, true
      loop-until %exit
  }
  exit:
    leave
})";

int main() {
  vplan::Setup setup;
  const absl::Status inserted = vplan::InsertPassAfter(
      setup.pipeline, "simplify", {.name = "halve-by-multiplying", .run = HalveByMultiplying});

  // A compiler would now call vplan::Vectorizer::Create(setup).
  llvm::LLVMContext context;
  const auto plan = vplan::ParsePlan(kPlan, context);
  if (!inserted.ok() || !plan.ok()) return 1;
  const vplan::FakeTarget target;
  if (vplan::RunPasses(setup.pipeline, **plan, {.target = target}, nullptr)) return 1;
  if (vplan::Verify(**plan)) return 1;
  llvm::outs() << vplan::PrintPlan(**plan);
}
