#include "passes/widener.h"
#include "vplan/ir/combiner.h"

namespace vplan {
namespace {

VPLoopPhiRecipe* WidePhi(VPLoopPhiRecipe& phi, VPValue* start, Widener& widener) {
  VPLoopPhiRecipe* wide = VPBuilder::Before(&phi).LoopPhi(widener.Vector(start));
  wide->result()->set_name(phi.result()->name());
  wide->Set(Attr::kRole, phi.role());
  return wide;
}

VPValue* ResumeOf(const VPLoopPhiRecipe& phi, VPBuilder& after) {
  return after.Value(Opcode::kResume, phi.result(), phi.result()->type());
}

// Each lane reduces its own iterations, and the lanes are combined after the loop.
void WidenReduction(VPLoopPhiRecipe& phi, Widener& widener) {
  const Combiner combiner = phi.combiner();
  const Flags flags = phi.next()->def()->flags();
  const bool repeats_start = InfoOf(combiner).idempotent;
  VPLoopPhiRecipe* wide =
      WidePhi(phi,
              repeats_start ? phi.start()
                            : IdentityOf(combiner, phi.result()->scalar_type(), flags, phi.plan()),
              widener);
  wide->Set(Attr::kCombiner, combiner);
  widener.Define(phi.result(), wide->result());
  widener.Finally([&phi, &widener, wide] { wide->SetNext(widener.Vector(phi.next())); });
  widener.Resume(phi, [&](VPBuilder& after) {
    VPValue* total = after.Reduce(combiner, ResumeOf(*wide, after), flags);
    return repeats_start ? total : after.Combine(combiner, phi.start(), total, flags);
  });
}

void WidenOrdered(VPLoopPhiRecipe& phi, Widener& widener) {
  VPLoopPhiRecipe* sum = VPBuilder::Before(&phi).LoopPhi(phi.start());
  sum->result()->set_name(phi.result()->name());
  VPRecipe* next = phi.next()->def();
  widener.Instead(next, [&phi, &widener, sum, next] {
    VPValue* terms = widener.Vector(next->operand(next->operand(0) == phi.result()));
    sum->SetNext(VPBuilder::Before(next).Value(Opcode::kReduceOrdered, {sum->result(), terms},
                                               sum->result()->type()));
  });
  widener.Resume(phi, [&](VPBuilder& after) { return ResumeOf(*sum, after); });
}

// The phi holds the last vector of next values; its last lane goes in front of the new ones.
void WidenPrevious(VPLoopPhiRecipe& phi, Widener& widener) {
  VPLoopPhiRecipe* wide = WidePhi(phi, phi.start(), widener);
  widener.OnDemand(phi.result(), [&phi, &widener, wide] {
    VPValue* next = widener.Vector(phi.next());
    VPBuilder builder =
        widener.loop().Defines(next) ? VPBuilder::After(next->def()) : VPBuilder::After(wide);
    widener.Define(phi.result(), builder.From(phi).Value(Opcode::kSplice, {wide->result(), next},
                                                         next->type(), {{Attr::kOffset, 1}}));
  });
  widener.Finally([&phi, &widener, wide] { wide->SetNext(widener.Vector(phi.next())); });
  widener.Resume(
      phi, [&](VPBuilder& after) { return widener.LastIteration(ResumeOf(*wide, after), after); });
}

// Each lane keeps its last chosen value and the number of the iteration that chose it.
void WidenSelected(VPLoopPhiRecipe& phi, Widener& widener) {
  VPlan& plan = phi.plan();
  const uint64_t trips = widener.loop().loop().max_trips;
  llvm::Type* stamp_type = plan.IntType(trips != 0 && llvm::isUInt<32>(trips) ? 32 : kIndexBits);
  VPValue* one = plan.GetInt(stamp_type, 1);
  VPLoopPhiRecipe* values = WidePhi(phi, phi.start(), widener);
  VPLoopPhiRecipe* stamps = WidePhi(phi, plan.GetInt(stamp_type, 0), widener);
  stamps->result()->set_name("when");
  auto* next = cast<VPSelectRecipe>(phi.next()->def());
  widener.Instead(next, [&phi, &widener, values, stamps, next, one] {
    const bool if_true = next->if_false() == phi.result();
    VPValue* value = widener.Vector(if_true ? next->if_true() : next->if_false());
    VPValue* chosen = widener.Vector(next->condition());
    VPBuilder builder = VPBuilder::Before(next);
    chosen = builder.Freeze(if_true ? chosen : builder.Not(chosen));
    VPValue* now = builder.Value(Opcode::kWidenInduction, {one, one, widener.loop().canonical_iv()},
                                 stamps->result()->type());
    values->SetNext(builder.Select(chosen, value, values->result()));
    stamps->SetNext(builder.Select(chosen, now, stamps->result()));
  });
  widener.Resume(phi, [&](VPBuilder& after) {
    VPValue* when = ResumeOf(*stamps, after);
    VPValue* is_last = after.Compare(Predicate::kEq, when, after.Reduce(Combiner::kUMax, when));
    VPValue* lane =
        after.Value(Opcode::kFirstActiveLane, is_last, VPType::Scalar(plan.index_type()));
    return after.Extract(ResumeOf(*values, after), lane);
  });
}

}  // namespace

std::optional<Refusal> WidenRecurrence(VPLoopPhiRecipe& phi, Widener& widener) {
  const bool has_cycle =
      phi.next()->def() && llvm::is_contained(phi.next()->def()->operands(), phi.result());
  if (phi.role() == Role::kPrevious) {
    WidenPrevious(phi, widener);
  } else if (phi.role() == Role::kReduction && has_cycle) {
    WidenReduction(phi, widener);
  } else if (phi.role() == Role::kOrdered && has_cycle) {
    WidenOrdered(phi, widener);
  } else if (phi.role() == Role::kSelected && has_cycle && isa<VPSelectRecipe>(phi.next()->def())) {
    WidenSelected(phi, widener);
  } else {
    return Refusal{"{0} is not a known kind of recurrence", {Subject::Of(phi)}};
  }
  return std::nullopt;
}

}  // namespace vplan
