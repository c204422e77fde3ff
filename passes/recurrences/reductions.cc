#include "passes/recurrences/reductions.h"

#include "passes/recurrences/elements.h"
#include "vplan/ir/combiner.h"

namespace vplan {
namespace {

constexpr Flags kPlainNumbers = kNoNaNs | kNoSignedZeros;

std::optional<Combiner> AsMinMax(const VPSelectRecipe& select) {
  const VPRecipe* compare = DefinedBy(select.condition(), Opcode::kFCmp);
  if (!compare || ((select.flags() | compare->flags()) & kPlainNumbers) != kPlainNumbers) {
    return std::nullopt;
  }
  const std::array arms = {select.if_true(), select.if_false()};
  const bool straight = llvm::equal(compare->operands(), arms);
  if (!straight && !llvm::equal(compare->operands(), llvm::reverse(arms))) return std::nullopt;
  // A floating-point predicate has a bit for each of "greater" and "less".
  const int64_t order = compare->Get(Attr::kPredicate) & static_cast<int64_t>(Predicate::kOne);
  const bool greater = order == static_cast<int64_t>(Predicate::kOgt);
  if (!greater && order != static_cast<int64_t>(Predicate::kOlt)) return std::nullopt;
  return greater == straight ? Combiner::kMaxNum : Combiner::kMinNum;
}

}  // namespace

void FormMinMax(VPLoopPhiRecipe& phi) {
  if (!phi.result()->scalar_type()->isFloatingPointTy()) return;
  const Cycle cycle(phi);
  for (VPRecipe* recipe : cycle.recipes()) {
    auto* select = dyn_cast<VPSelectRecipe>(recipe);
    const std::optional<Combiner> combiner = select ? AsMinMax(*select) : std::nullopt;
    if (!combiner) continue;
    VPRecipe* compare = select->condition()->def();
    select->ReplaceWith(VPBuilder::Before(select).Combine(
        *combiner, select->if_true(), select->if_false(), select->flags() | kPlainNumbers));
    if (!compare->HasUsedResult()) compare->Erase();
  }
}

VPValue* BuildStep(const VPLoopPhiRecipe& phi, const Accumulation& accumulation, VPValue* term) {
  const CombinerInfo& info = InfoOf(accumulation.combiner);
  VPRecipe* step =
      VPBuilder::Before(phi.next()->def()).Create(info.opcode, {phi.result(), term}, term->type());
  if (info.intrinsic) step->Set(Attr::kIntrinsic, info.intrinsic);
  step->set_flags(accumulation.flags);
  return step->result();
}

bool FormReduction(const Cycle& cycle) {
  VPLoopPhiRecipe& phi = cycle.phi();
  std::optional<Accumulation> accumulation = MatchAccumulation(cycle);
  if (!accumulation || cycle.FindObserver()) return false;
  const Combiner combiner = accumulation->combiner;
  const bool reorders = !accumulation->Rounds() || (accumulation->flags & kReassoc) ||
                        phi.plan().info().hints.reorder;
  // Adding -0.0 is exact, so one addition may be conditional.
  if (!reorders &&
      (combiner != Combiner::kFAdd || accumulation->steps > 1 || accumulation->fused)) {
    return false;
  }
  // What the flags promise holds only where the step's result was chosen.
  if (accumulation->steps != cycle.recipes().size() && !reorders) accumulation->flags = 0;
  if (reorders && phi.result()->scalar_type()->isFloatingPointTy()) accumulation->flags |= kReassoc;
  if (accumulation->fused) accumulation->flags |= kContract;

  VPValue* next = BuildStep(phi, *accumulation, BuildSegment(cycle, *accumulation).term);
  next->def()->result()->set_name(phi.next()->def()->result()->name());
  phi.SetNext(next);
  phi.Set(Attr::kRole, reorders ? Role::kReduction : Role::kOrdered);
  phi.Set(Attr::kCombiner, combiner);
  return true;
}

}  // namespace vplan
