#include "passes/widen/skip_short_loops.h"

#include "vplan/ir/builder.h"

namespace vplan {

PassResult SkipShortLoops(VPlan& plan, const PassContext& context) {
  const VPRecipe* branch = plan.entry()->terminator();
  if (context.candidate.min_trips == 0 || !branch || !branch->Is(Opcode::kBranch))
    return PassResult::Unchanged();
  VPRecipe* enough = DefinedBy(branch->operand(0), Opcode::kICmp);
  if (!enough || enough->Get<Predicate>(Attr::kPredicate) != Predicate::kUge)
    return PassResult::Unchanged();
  VPBuilder builder = VPBuilder::Before(enough);
  VPValue* minimum = builder.Combine(Combiner::kUMax, enough->operand(1),
                                     builder.Index(context.candidate.min_trips));
  plan.entry()->terminator()->SetOperand(
      0, builder.Compare(Predicate::kUge, enough->operand(0), minimum));
  return PassResult::Changed();
}

}  // namespace vplan
