#include "vplan/analysis/roles.h"

#include "llvm/ADT/SetVector.h"
#include "vplan/ir/combiner.h"
#include "vplan/ir/pattern.h"

namespace vplan {

llvm::SmallVector<VPLoopPhiRecipe*, 1> Delays(VPLoopPhiRecipe& phi) {
  llvm::SetVector<VPLoopPhiRecipe*> links;
  VPLoopPhiRecipe* link = &phi;
  while (link && link->parent() == phi.parent() && links.insert(link)) {
    link = DefinedBy<VPLoopPhiRecipe>(link->next());
  }
  phi.plan().Spend(links.size());
  return {links.rbegin(), links.rend()};
}

std::optional<Scan> Scan::Of(VPLoopPhiRecipe& phi) {
  Scan scan{Delays(phi)};
  const VPValue* next = scan.phis.front()->next();
  scan.step = next->def();
  const Pattern self = Exactly(phi.result());
  VPValue* inner = nullptr;
  bool matches = false;
  if (phi.role() == Role::kLinear) {
    matches =
        Match(next, Add(As(Bind(inner), Mul(self, Bind(scan.multiplier))), Bind(scan.term))) &&
        (scan.distance() == 1 || !phi.loop().Defines(scan.multiplier));
  } else if (phi.role() == Role::kScan && !phi.HasAttr(Attr::kCombiner)) {
    matches = Match(next, Select(Bind(scan.condition), Bind(scan.term), self));
  } else if (phi.role() == Role::kScan &&
             Match(next, Select(Bind(scan.condition), Bind(scan.fresh), Bind(inner)))) {
    matches = inner->def() && CombinerOf(*inner->def()) == phi.combiner() && scan.distance() == 1 &&
              Match(inner, RecipeOf(inner->def()->opcode(), self, Bind(scan.term)));
  } else if (phi.role() == Role::kScan && scan.step && CombinerOf(*scan.step) == phi.combiner()) {
    const Pattern sum = As(Bind(inner), Add(self, Bind(scan.term)));
    VPValue* floor = nullptr;
    const bool is_clamped =
        Match(next, SMax(sum, Bind(scan.bound))) || Match(next, SMin(sum, Bind(scan.bound))) ||
        Match(next, SMin(As(Bind(floor), SMax(sum, Bind(scan.bound))), Bind(scan.cap)));
    if (floor) scan.floor = floor->def();
    // Sums that may saturate need a constant bound.
    matches = is_clamped ? (!floor || floor->HasOneUse()) && (inner->def()->HasFlags(kNsw) ||
                                                              (AsInteger(scan.bound) && !scan.cap))
                         : Match(next, RecipeOf(scan.step->opcode(), self, Bind(scan.term)));
  }
  if (inner) scan.inner = inner->def();
  return matches ? std::optional(scan) : std::nullopt;
}

VPValue* CountedMask(const VPLoopPhiRecipe& phi) {
  VPValue* mask = nullptr;
  const bool counts = phi.role() == Role::kCounter && phi.result()->bits() == kIndexBits &&
                      Match(phi.next(), AnyOrder(Add(Exactly(phi.result()), ZExt(Bind(mask)))));
  return counts && mask->bits() == 1 ? mask : nullptr;
}

bool IsCompressible(const VPMemoryRecipe& access) {
  return access.IsPacked() || (access.MayWrite() && access.data()->scalar_type()->isIntegerTy() &&
                               access.data()->bits() % 8 == 0);
}

VPLoopPhiRecipe* CounterOf(const VPRecipe& access) {
  VPValue* index = nullptr;
  const bool is_counted = access.Get<Access>(Attr::kAccess) == Access::kCompressed &&
                          Match(access.inputs().back(), Gep(Any(), Bind(index)));
  return is_counted ? DefinedBy<VPLoopPhiRecipe>(index) : nullptr;
}

}  // namespace vplan
