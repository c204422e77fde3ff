// Builds a plan, verifies it, prints it and runs it.

#include <llvm/IR/LLVMContext.h>
#include <vplan/vplan.h>

int main() {
  llvm::LLVMContext context;
  vplan::VPlan plan(context);
  plan.info().function = "square";
  vplan::VPValue* x = plan.GetLiveIn({.type = plan.IntType(32), .name = "%x"});
  auto builder = vplan::VPBuilder::AtEnd(plan.root().AddBasicBlock("entry"));
  builder.Create(vplan::Opcode::kLeave, builder.Mul(x, x));
  if (vplan::Verify(plan)) return 1;

  const vplan::Outcome outcome =
      vplan::Interpreter(plan).Run({.live_ins = {{"%x", vplan::Lane::Int(32, 7)}}});
  llvm::outs() << vplan::PrintPlan(plan) << "gives " << outcome.live_outs[0].AsUnsigned() << '\n';
}
