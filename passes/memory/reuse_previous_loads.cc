#include "passes/memory/reuse_previous_loads.h"

#include <map>

#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/support/polynomial_expander.h"
#include "vplan/analysis/dependences.h"

namespace vplan {

PassResult ReusePreviousLoads(const Skeleton& skeleton, const PassContext& context) {
  if (skeleton.loop->LoopPhis().empty() || skeleton.HasEarlyExit()) return PassResult::Unchanged();
  DependenceGraph graph(*skeleton.loop);
  AffineAnalysis& affine = graph.affine();
  // The loads that run in each iteration, from memory that the loop does not write.
  std::map<std::pair<Polynomial, llvm::Type*>, VPMemoryRecipe*> loads;
  std::vector<std::pair<VPMemoryRecipe*, Polynomial>> through_phis;
  for (const Stream& stream : graph.streams()) {
    if (!stream.on_spine || llvm::any_of(graph.streams(), [&](const Stream& other) {
          return graph.FindConflict(stream, other, Separation::kDisjoint).has_value();
        })) {
      continue;
    }
    for (const MemoryAccess& access : stream.accesses) {
      if (access.recipe->mask() || access.recipe->MayWrite()) continue;
      const Polynomial address = stream.address + Polynomial(access.offset);
      loads[{address, access.recipe->data()->scalar_type()}] = access.recipe;
      if (!stream.affine) through_phis.emplace_back(access.recipe, address);
    }
  }

  PolynomialExpander expander(affine, skeleton);
  llvm::SmallVector<std::pair<VPRecipe*, VPValue*>> replaced;
  for (const auto& [load, address] : through_phis) {
    const std::vector<unsigned> changing = affine.ChangingAtoms(address);
    if (changing.size() != 1) continue;
    const Atom atom = affine.atom(changing.front());
    const auto* index = DefinedBy<VPLoopPhiRecipe>(atom.value);
    const Polynomial factor = address.CoefficientOf(changing.front());
    if (!index || &index->loop() != skeleton.loop || !affine.ChangingTerms(factor).IsZero())
      continue;
    auto address_at = [&](VPValue* value) {
      return address +
             factor * (affine.Of(value, atom.extension) - Polynomial(1, {changing.front()}));
    };
    auto next = loads.find({address_at(index->next()), load->data()->scalar_type()});
    if (next == loads.end()) continue;

    // The start of the phi is known only within the section.
    const Polynomial first = address_at(index->start());
    const std::optional<unsigned> base = affine.PointerAtom(first);
    if (!base) continue;
    VPBuilder preheader = VPBuilder::AtEnd(skeleton.loop->preheader()).From(*load);
    VPValue* pointer = preheader.Gep(affine.atom(*base).value,
                                     expander.Integer(first - Polynomial(1, {*base}), preheader));
    VPLoopPhiRecipe* previous =
        VPBuilder::AtStart(skeleton.loop->entry())
            .From(*load)
            .LoopPhi(preheader.Insert(load->CloneWith(pointer, load->ResultTypes()))->result());
    previous->SetNext(next->second->result());
    replaced.emplace_back(load, previous->result());
  }
  for (auto [load, previous] : replaced) load->ReplaceWith(previous);
  if (!replaced.empty()) (void)RemoveDeadRecipes(skeleton.plan(), context);
  return PassResult::Changed(!replaced.empty());
}

}  // namespace vplan
