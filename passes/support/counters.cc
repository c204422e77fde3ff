#include "passes/support/counters.h"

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

}  // namespace vplan
