// Builds a plan, takes it through its text, and runs it on memory.

#include <llvm/IR/DerivedTypes.h>
#include <llvm/IR/LLVMContext.h>
#include <vplan/vplan.h>

int Fail(const std::string& message) {
  llvm::errs() << message << '\n';
  return 1;
}

int main() {
  llvm::LLVMContext context;
  vplan::VPlan plan(context);
  llvm::Type* i32 = plan.IntType(32);
  vplan::VPValue* p = plan.GetLiveIn({.type = llvm::PointerType::getUnqual(context), .name = "%p"});
  auto builder = vplan::VPBuilder::AtEnd(plan.root().AddBasicBlock("entry"));
  vplan::VPValue* x = builder.Value(vplan::Opcode::kLoad, p, vplan::VPType::Scalar(i32),
                                    {{vplan::Attr::kAlign, 4}});
  builder.Create(vplan::Opcode::kStore, {builder.Mul(x, x), p}, {}, {{vplan::Attr::kAlign, 4}});
  builder.Create(vplan::Opcode::kLeave, x);
  if (const auto error = vplan::Verify(plan)) return Fail(error->message);

  const std::string text = vplan::PrintPlan(plan);
  const auto copy = vplan::ParsePlan(text, context);
  if (!copy.ok()) return Fail(copy.status().ToString());

  const uint64_t address = vplan::Memory::kArenaBytes;
  vplan::Inputs inputs = {.live_ins = {{"%p", vplan::Lane::Int(64, address)}}};
  inputs.memory.SetObject({.begin = address, .end = address + 4});
  inputs.memory.Store(address, vplan::Lane::Int(32, 7));

  const vplan::Outcome outcome = vplan::Interpreter(**copy).Run(inputs);
  if (outcome.end != vplan::Outcome::End::kLeft) return Fail(outcome.problem);
  llvm::outs() << text << outcome.live_outs[0].AsUnsigned() << " became "
               << outcome.memory.Load(address, 32).AsUnsigned() << '\n';
}
