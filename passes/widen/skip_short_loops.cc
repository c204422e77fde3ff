#include "passes/widen/skip_short_loops.h"

#include "vplan/ir/builder.h"

namespace vplan {

PassResult SkipShortLoops(VPlan& plan, const PassContext& context) {
  VPRecipe* branch = plan.entry()->terminator();
  if (context.candidate.min_trips == 0 || !branch || !branch->Is(Opcode::kBranch))
    return PassResult::Unchanged();
  // Rows of some lengths enter however short they are.
  VPRecipe* user = branch;
  while (VPRecipe* either = DefinedBy(user->operand(0), Opcode::kOr)) user = either;
  VPRecipe* enough = DefinedBy(user->operand(0), Opcode::kICmp);
  if (!enough || enough->Get<Predicate>(Attr::kPredicate) != Predicate::kUge)
    return PassResult::Unchanged();
  VPBuilder builder = VPBuilder::Before(enough);
  VPValue* minimum = builder.Combine(Combiner::kUMax, enough->operand(1),
                                     builder.Index(context.candidate.min_trips));
  user->SetOperand(0, builder.Compare(Predicate::kUge, enough->operand(0), minimum));
  return PassResult::Changed();
}

}  // namespace vplan
