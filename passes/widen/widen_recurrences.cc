#include "passes/support/rewriting.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/roles.h"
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
                                                         next->type(), {{Attr::kCarried, 1}}));
  });
  widener.Finally([&phi, &widener, wide] { wide->SetNext(widener.Vector(phi.next())); });
  ReplaceResumes(phi, [&](VPBuilder& after) {
    return widener.LastIteration(ResumeOf(wide->result(), after), after);
  });
}

std::optional<Refusal> WidenRecurrence(VPLoopPhiRecipe& phi, Widener& widener) {
  switch (phi.role()) {
    case Role::kPrevious:
      WidenPrevious(phi, widener);
      return std::nullopt;
    case Role::kReduction:
      WidenReduction(phi, widener);
      return std::nullopt;
    case Role::kOrdered:
      WidenOrdered(phi, widener);
      return std::nullopt;
    case Role::kCounter:
      return WidenCounter(phi, widener);
    case Role::kSelected:
      WidenSelection(phi, widener);
      return std::nullopt;
    case Role::kSerial:
      return WidenSerial(phi, widener);
    case Role::kScan:
    case Role::kLinear:
      return WidenScan(*Scan::Of(phi), widener);
    case Role::kUnknown:
      break;
  }
  return Refusal{"{0} is not a known kind of recurrence", {Subject::Of(phi)}};
}

}  // namespace vplan
