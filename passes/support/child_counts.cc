#include "passes/support/child_counts.h"

#include <array>

#include "llvm/IR/InstrTypes.h"
#include "passes/support/polynomial_expander.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/masks.h"

namespace vplan {
namespace {

constexpr const char* kNoWrap = "an inner loop's counter does not wrap";

// A bound that is reloaded has no count in the source, but may be taken to be invariant by now.
// The iteration is only a guess. The guard that the loop leaves in it makes it a bound.
VPValue* SolveLatch(const VPRegionBlock& child, AffineAnalysis& affine, const Skeleton& skeleton) {
  const Condition leaves = Condition::Of(child.exiting()->terminator()->operand(0));
  const VPRecipe* test = DefinedBy(leaves.value, Opcode::kICmp);
  if (!test || test->operand(0)->bits() > kIndexBits) return nullptr;
  const Polynomial index = affine.Of(child.canonical_iv());
  const unsigned id = affine.ChangingAtoms(index).front();
  std::array<Polynomial, 2> starts;
  std::array<int64_t, 2> steps{};
  for (const unsigned side : {0, 1}) {
    const Polynomial value = affine.Of(test->operand(side));
    steps[side] = value.CoefficientOf(id).ConstantTerm();
    starts[side] = value - index * Polynomial(steps[side]);
    if (!IsSmallOffset(steps[side]) || !affine.ChangingTerms(starts[side]).IsZero()) return nullptr;
  }
  if (steps[0] == steps[1]) return nullptr;

  PolynomialExpander expander(affine, skeleton);
  VPBuilder guards = skeleton.InGuards();
  llvm::Type* type = guards.plan().IntType(test->operand(0)->bits());
  auto predicate = test->Get<llvm::CmpInst::Predicate>(Attr::kPredicate);
  if (!leaves.holds_if) predicate = llvm::CmpInst::getInversePredicate(predicate);
  const int64_t step = std::abs(steps[0] - steps[1]);
  const Polynomial gap = (starts[1] - starts[0]) * Polynomial(steps[0] > steps[1] ? 1 : -1) +
                         Polynomial(step - llvm::CmpInst::isTrueWhenEqual(predicate));
  VPValue* distance = guards.Resize(guards.Resize(expander.Invariant(gap), type, false),
                                    guards.plan().index_type(), false);
  VPValue* last = guards.Binary(Opcode::kUDiv, distance, guards.Index(step));
  std::array<VPValue*, 2> ends{};
  for (const unsigned side : {0, 1}) {
    VPValue* way = guards.Mul(last, guards.Index(steps[side]));
    ends[side] = guards.Resize(guards.Add(expander.Invariant(starts[side]), way), type, false);
  }
  skeleton.Require(guards.Compare(static_cast<Predicate>(predicate), ends[0], ends[1]), kNoWrap);
  return last;
}

}  // namespace

VPValue* LastIterationOf(const VPRegionBlock& child, AffineAnalysis& affine,
                         const Skeleton& skeleton) {
  for (const VPRecipe* recipe : RecipesIn(child)) {
    const auto* exit = dyn_cast<VPCountedRecipe>(recipe);
    if (!exit || exit->parent()->EnclosingLoop() != &child) continue;
    skeleton.Require(exit->valid(), kNoWrap);
    return exit->count();
  }
  return SolveLatch(child, affine, skeleton);
}

llvm::SmallVector<Stride> TakeStrides(Polynomial& source, const VPRecipe& recipe,
                                      AffineAnalysis& affine) {
  llvm::SmallVector<Stride> strides;
  for (const VPRegionBlock* loop = recipe.parent()->EnclosingLoop(); loop;
       loop = loop->EnclosingLoop()) {
    const Polynomial index = affine.Of(loop->canonical_iv());
    const Polynomial step = source.CoefficientOf(affine.ChangingAtoms(index).front());
    source = source - step * index;
    if (!step.IsZero()) strides.push_back({loop, step});
  }
  return strides;
}

}  // namespace vplan
