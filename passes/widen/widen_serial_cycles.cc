// A true serial cycle stays scalar: it is repeated once per lane, between the vectors that feed it
// and those that it feeds.

#include "llvm/ADT/Sequence.h"
#include "passes/support/rewriting.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/knots.h"

namespace vplan {
namespace {

constexpr unsigned kMaxLanes = 32;

void Repeat(const Knot& knot, Widener& widener) {
  VPBuilder builder = VPBuilder::Before(knot.recipes().back());
  // The value of each member in each lane.
  llvm::DenseMap<const VPValue*, llvm::SmallVector<VPValue*, 8>> values;
  llvm::SmallVector<VPLoopPhiRecipe*, 2> carried;
  for (VPLoopPhiRecipe* phi : knot.phis()) {
    carried.push_back(PhiLike(*phi, phi->start()));
    values[phi->result()].push_back(carried.back()->result());
  }
  const unsigned lanes = widener.lanes().getFixedValue();
  auto in_lane = [&](VPValue* value, unsigned lane) {
    if (knot.Contains(value)) return values[value][lane];
    return widener.IsUniform(value) ? value
                                    : builder.Extract(widener.Vector(value), builder.Index(lane));
  };
  for (unsigned lane = 0; lane < lanes; ++lane) {
    for (const VPRecipe* recipe : knot.recipes()) {
      llvm::SmallVector<VPValue*, 3> operands;
      for (VPValue* operand : recipe->operands()) operands.push_back(in_lane(operand, lane));
      values[recipe->result()].push_back(
          builder.Insert(recipe->CloneWith(operands, recipe->ResultTypes()))->result());
    }
    for (const VPLoopPhiRecipe* phi : knot.phis()) {
      VPValue* next = in_lane(phi->next(), lane);
      values[phi->result()].push_back(next);
    }
  }

  auto gather = [&](const VPRecipe* member) {
    const VPValue* value = member->result();
    widener.Define(value,
                   builder.Value(Opcode::kBuild, llvm::ArrayRef(values[value]).take_front(lanes),
                                 widener.VectorType(value)));
  };
  llvm::for_each(knot.phis(), gather);
  llvm::for_each(knot.recipes(), gather);
  for (const size_t i : llvm::seq(carried.size())) {
    const VPLoopPhiRecipe& phi = *knot.phis()[i];
    carried[i]->SetNext(values[phi.result()].back());
    ReplaceResumes(phi, [&](VPBuilder& after) {
      return widener.loop().loop().folded ? widener.LastIteration(widener.Vector(phi.next()), after)
                                          : ResumeOf(carried[i]->result(), after);
    });
  }
}

}  // namespace

std::optional<Refusal> WidenSerial(VPLoopPhiRecipe& phi, Widener& widener) {
  const Knot knot(phi);
  if (widener.lanes().isScalable() || widener.lanes().getFixedValue() > kMaxLanes) {
    return Refusal{"{0} runs lane after lane, which needs a small, fixed number of them",
                   {Subject::Of(phi)}};
  }
  for (const VPRecipe* member : knot.phis()) widener.Skip(member);
  for (const VPRecipe* member : knot.recipes()) widener.Skip(member);
  widener.Instead(knot.recipes().back(), [knot, &widener] { Repeat(knot, widener); });
  return std::nullopt;
}

}  // namespace vplan
