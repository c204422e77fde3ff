#include "passes/counters.h"

namespace vplan {

VPLoopPhiRecipe* AddCounter(VPRegionBlock& loop, VPValue* start, VPValue* mask,
                            const VPRecipe& source, std::string idiom) {
  VPLoopPhiRecipe* counter = VPBuilder::AtStart(loop.entry()).From(source).LoopPhi(start);
  counter->Set(Attr::kRole, Role::kCounter);
  counter->set_note(std::move(idiom));
  counter->result()->set_name("count");
  VPBuilder end = VPBuilder::AtEnd(loop.exiting()).From(source);
  counter->SetNext(end.Add(counter->result(), end.Cast(Opcode::kZExt, mask, start->scalar_type())));
  return counter;
}

VPValue* CountedMask(const VPLoopPhiRecipe& phi) {
  const VPRecipe* next = DefinedBy(phi.next(), Opcode::kAdd);
  if (phi.role() != Role::kCounter || phi.result()->bits() != kIndexBits || !next ||
      !llvm::is_contained(next->operands(), phi.result())) {
    return nullptr;
  }
  const VPRecipe* step = DefinedBy(next->operand(next->operand(0) == phi.result()), Opcode::kZExt);
  return step && step->operand(0)->bits() == 1 ? step->operand(0) : nullptr;
}

VPLoopPhiRecipe* CounterOf(const VPRecipe& access) {
  if (access.Get<Access>(Attr::kAccess) != Access::kCompressed) return nullptr;
  const VPRecipe* address = DefinedBy(access.inputs().back(), Opcode::kGep);
  return address ? DefinedBy<VPLoopPhiRecipe>(address->operand(1)) : nullptr;
}

}  // namespace vplan
