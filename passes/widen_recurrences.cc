#include "passes/rewriting.h"
#include "passes/scans.h"
#include "passes/widener.h"
#include "vplan/ir/combiner.h"

namespace vplan {
namespace {

VPLoopPhiRecipe* WidePhi(VPLoopPhiRecipe& phi, VPValue* start, Widener& widener) {
  // A builder would walk past all the other phis first.
  start = widener.Vector(start);
  auto* wide = cast<VPLoopPhiRecipe>(phi.parent()->Insert(
      phi.getIterator(),
      std::make_unique<VPRecipe>(Opcode::kLoopPhi, llvm::ArrayRef({start, start}), start->type())));
  wide->set_origin(phi.origin());
  wide->set_source_id(phi.id());
  wide->result()->set_name(phi.result()->name());
  wide->Set(Attr::kRole, phi.role());
  return wide;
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
  ReplaceResumes(phi, [&](VPBuilder& after) {
    VPValue* total = after.Reduce(combiner, ResumeOf(wide->result(), after), flags);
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
  ReplaceResumes(phi, [&](VPBuilder& after) { return ResumeOf(sum->result(), after); });
}

}  // namespace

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
  ReplaceResumes(phi, [&](VPBuilder& after) {
    return widener.LastIteration(ResumeOf(wide->result(), after), after);
  });
}

std::optional<Refusal> WidenRecurrence(VPLoopPhiRecipe& phi, Widener& widener) {
  const bool has_cycle =
      phi.next()->def() && llvm::is_contained(phi.next()->def()->operands(), phi.result());
  if (phi.role() == Role::kPrevious) {
    WidenPrevious(phi, widener);
  } else if (phi.role() == Role::kReduction && has_cycle) {
    WidenReduction(phi, widener);
  } else if (phi.role() == Role::kOrdered && has_cycle) {
    WidenOrdered(phi, widener);
  } else if (WidenCounter(phi, widener)) {
    return std::nullopt;
  } else if (phi.role() == Role::kSerial) {
    return WidenSerial(phi, widener);
  } else if (const std::optional<Scan> scan = Scan::Of(phi)) {
    return WidenScan(*scan, widener);
  } else if (phi.role() != Role::kSelected || !WidenSelection(phi, widener)) {
    return Refusal{"{0} is not a known kind of recurrence", {Subject::Of(phi)}};
  }
  return std::nullopt;
}

}  // namespace vplan
