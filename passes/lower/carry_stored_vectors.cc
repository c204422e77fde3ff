#include "passes/lower/carry_stored_vectors.h"

#include <numeric>

#include "llvm/ADT/SmallVectorExtras.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/affine.h"
#include "vplan/analysis/exits.h"

namespace vplan {
namespace {

bool IsWholeVector(const VPRecipe& access, Opcode opcode) {
  return access.Is(opcode) && !access.mask() && access.form() == Form::kVector;
}

VPValue* Resized(VPValue* vector, unsigned lanes, VPBuilder& builder) {
  const unsigned present = vector->type().lanes.getFixedValue();
  if (present == lanes) return vector;
  llvm::SmallVector<int> picks(lanes, -1);
  std::iota(picks.begin(), picks.begin() + std::min(present, lanes), 0);
  return builder.Shuffle(vector, picks);
}

// Repeats the arithmetic that leads to `value` on vectors with `lanes` lanes. `padded` has those of
// the inputs that are already known, and the others get lanes of poison.
VPValue* ComputePadded(VPValue* value, unsigned lanes, const VPRegionBlock& loop,
                       llvm::DenseMap<const VPValue*, VPValue*> padded) {
  VPBuilder builder = VPBuilder::AtEnd(loop.exiting());
  auto pad = [&](VPValue* input) {
    if (!input->type().IsVector()) return input;
    VPValue*& known = padded[input];
    if (known) return known;
    const VPRecipe* splat = DefinedBy(input, Opcode::kBroadcast);
    return known = splat ? builder.Broadcast(splat->operand(0), llvm::ElementCount::getFixed(lanes))
                         : Resized(input, lanes, builder);
  };
  for (VPRecipe* recipe : RecipesIn(loop)) {
    if (!recipe->Has(kElementwise) || !recipe->IsPure() || recipe->Is(Opcode::kCall) ||
        !recipe->result()->type().IsVector())
      continue;
    builder.From(*recipe);
    const VPType type =
        VPType::Vector(recipe->result()->scalar_type(), llvm::ElementCount::getFixed(lanes));
    VPRecipe* copy =
        builder.Insert(recipe->CloneWith(llvm::map_to_vector(recipe->operands(), pad), type));
    padded[recipe->result()] = copy->result();
  }
  return pad(value);
}

bool Carry(const VPRegionBlock& loop) {
  const llvm::ElementCount lanes = loop.loop().lanes();
  // Only a dependence limits the lanes.
  if (!loop.loop().widened || loop.loop().uf > 1 || lanes.isScalable() || !loop.iterate() ||
      (loop.loop().max_lanes == 0 && loop.loop().duty != Duty::kChannels) ||
      loop.num_blocks() > 1 || !ExitTests(loop).empty())
    return false;
  const auto recipes = RecipesIn(loop);
  const auto stores = llvm::filter_to_vector(recipes, std::mem_fn(&VPRecipe::MayWrite));
  if (stores.size() != 1 || !IsWholeVector(*stores.front(), Opcode::kStore)) return false;
  auto& store = *cast<VPMemoryRecipe>(stores.front());
  // The store will move to the end.
  if (std::any_of(store.getIterator(), loop.entry()->end(), std::mem_fn(&VPRecipe::MayRead)))
    return false;
  AffineAnalysis affine(loop);
  const Polynomial stored = affine.Of(store.address());
  const std::optional<AffineForm> walk = affine.AsAffine(stored);
  const int64_t stride = walk ? walk->stride.AsConstant().value_or(0) : 0;
  if (stride != store.element_bytes() && stride != -store.element_bytes()) return false;

  for (VPRecipe* load : recipes) {
    if (!IsWholeVector(*load, Opcode::kLoad) || load->result()->type() != store.data()->type() ||
        !IsFunctionOf(load->operand(0), loop.canonical_iv(), loop) ||
        (stored - affine.Of(load->operand(0))).AsConstant() != stride * lanes.getFixedValue())
      continue;
    VPBuilder before = VPBuilder::AtEnd(loop.preheader()).From(*load);
    VPValue* address =
        Substitute(load->operand(0), loop.canonical_iv(), loop.iterate()->start(), loop, before);
    VPRecipe* first = before.Insert(load->CloneWith(address, load->ResultTypes()));
    // LLVM's backend takes a phi apart unless its lanes are a power of two.
    const unsigned exact = lanes.getFixedValue();
    const unsigned padded = llvm::PowerOf2Ceil(exact);
    VPLoopPhiRecipe* phi = VPBuilder::AtStart(loop.entry())
                               .From(*load)
                               .LoopPhi(Resized(first->result(), padded, before));
    phi->SetNext(padded == exact ? store.data()
                                 : ComputePadded(store.data(), padded, loop,
                                                 {{load->result(), phi->result()}}));
    store.MoveToEnd(loop.exiting());
    VPBuilder at_store = VPBuilder::Before(&store);
    store.SetOperand(0, Resized(phi->next(), exact, at_store));
    VPBuilder at_load = VPBuilder::Before(load);
    load->ReplaceWith(Resized(phi->result(), exact, at_load));
    return true;
  }
  return false;
}

}  // namespace

PassResult CarryStoredVectors(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (const VPRegionBlock* loop : plan.VectorLoops()) changed |= Carry(*loop);
  return PassResult::Changed(changed);
}

}  // namespace vplan
