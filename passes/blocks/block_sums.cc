#include "passes/blocks/block_sums.h"

#include "llvm/ADT/MapVector.h"
#include "passes/blocks/block_view.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/lower/sum_terms.h"
#include "vplan/analysis/ranges.h"
#include "vplan/ir/combiner.h"
#include "vplan/target/probe.h"

namespace vplan {
namespace {

// The values that `value` combines, through the steps that nothing else uses.
llvm::SmallVector<VPValue*> TermsOf(VPValue* value, Combiner combiner, const BlockView& view) {
  llvm::SmallVector<VPValue*> terms;
  llvm::SmallVector<VPValue*> pending = {value};
  while (!pending.empty()) {
    VPValue* term = pending.pop_back_val();
    const VPRecipe* def = view.DefOf(term);
    if (def && CombinerOf(*def) == combiner && (term == value || term->HasOneUse())) {
      llvm::append_range(pending, llvm::reverse(def->operands()));
    } else {
      terms.push_back(term);
    }
  }
  return terms;
}

// Without an instruction for bytes, a dot product extends them to words, and then adds its sums
// in pairs. A dot product of words skips that, and shares the extensions with others.
void ExtendIfCheaper(SumTerm& term, const VPType& type, const Target& target) {
  if (term.opcode != Opcode::kDot || term.bits() != 8 || BitsOf(type.scalar) != 32 ||
      !term.b.value || term.a.is_signed != term.b.is_signed || isa<VPConstant>(term.b.value) ||
      type.lanes.getKnownMinValue() < 8)
    return;
  auto price = [&](unsigned bits, Flags flags) {
    const VPType factors = VPType::Vector(type.scalar->getWithNewBitWidth(bits), type.lanes);
    const VPType sums = VPType::Vector(type.scalar, type.lanes.divideCoefficientBy(32 / bits));
    Probe dot(Opcode::kDot, {sums, factors, factors}, sums);
    dot.recipe().set_flags(flags);
    return dot.On(target).Throughput();
  };
  constexpr Flags kSigned = kSignedA | kSignedB;
  if (price(16, kSigned) < price(8, term.a.is_signed ? kSigned : 0) / 2) term.least_bits = 16;
}

bool FormSums(VPRecipe& reduce, const BlockView& view, const Ranges& ranges, const Target& target) {
  const VPType type = reduce.operand(0)->type();
  const unsigned lanes = type.lanes.getKnownMinValue();
  llvm::MapVector<unsigned, VPValue*> sums;  // By their lanes.
  VPBuilder end = VPBuilder::Before(&reduce);
  bool changed = false;
  for (VPValue* value : TermsOf(reduce.operand(0), Combiner::kAdd, view)) {
    SumTerm term = SumTerm::Of(value);
    // Words are summed in pairs only if they are signed.
    if (!term.b.value && term.bits() == 16 && ranges.Of(term.a.value).isAllNonNegative())
      term.a.is_signed = term.b.is_signed = true;
    ExtendIfCheaper(term, type, target);
    if (!term.Fit(type, target) || lanes < 2 * BitsOf(type.scalar) / term.bits()) {
      sums[lanes] = sums[lanes] ? end.Add(sums[lanes], value) : value;
      continue;
    }
    const unsigned fewer = lanes * term.bits() / BitsOf(type.scalar);
    VPValue*& sum = sums[fewer];
    if (!sum) sum = end.Broadcast(end.Int(value, 0), llvm::ElementCount::getFixed(fewer));
    sum = term.AddTo(sum, type.lanes, end);
    changed = true;
  }
  if (!changed) return false;
  VPValue* total = end.Int(reduce.result(), 0);
  for (VPValue* sum : llvm::make_second_range(sums))
    total = end.Add(total, end.Reduce(Combiner::kAdd, sum));
  reduce.result()->ReplaceAllUsesWith(total);
  return true;
}

bool Carry(VPLoopPhiRecipe& phi, const BlockView& view) {
  VPValue* next = phi.next();
  const std::optional<Combiner> combiner =
      view.DefOf(next) ? CombinerOf(*next->def()) : std::nullopt;
  auto is_after = [&](const VPUse& use) { return use.recipe()->parent() != view.body; };
  if (!combiner || !next->type().IsScalar() || !next->scalar_type()->isIntegerTy() ||
      !phi.result()->HasOneUse() || llvm::count_if(next->uses(), std::not_fn(is_after)) != 1)
    return false;
  const auto terms = TermsOf(next, *combiner, view);
  auto is_reduced = [&](const VPValue* term) {
    const VPRecipe* reduce = DefinedBy(term, Opcode::kReduce);
    return reduce && view.DefOf(term) && reduce->Get<Combiner>(Attr::kCombiner) == combiner;
  };
  if (!llvm::is_contained(terms, phi.result()) || llvm::none_of(terms, is_reduced)) return false;

  VPBuilder inside = VPBuilder::Before(next->def());
  VPBuilder after = VPBuilder::AtStart(view.loop->exit_block()).From(phi);
  VPValue* rest = phi.result();
  for (VPValue* term : terms) {
    if (term != phi.result() && !is_reduced(term)) rest = inside.Combine(*combiner, rest, term);
  }
  VPValue* total = rest;
  const auto users = llvm::to_vector(llvm::make_filter_range(next->uses(), is_after));
  for (const VPValue* term : llvm::make_filter_range(terms, is_reduced)) {
    VPValue* vector = term->def()->operand(0);
    VPValue* identity = IdentityOf(*combiner, vector->scalar_type(), 0, view.plan());
    VPLoopPhiRecipe* carried = inside.LoopPhi(
        VPBuilder::AtEnd(view.loop->preheader()).Broadcast(identity, vector->type().lanes));
    carried->SetNext(inside.Combine(*combiner, carried->result(), vector));
    total = after.Combine(*combiner, total, after.Reduce(*combiner, carried->next()));
  }
  for (const VPUse& use : users) use.user->SetOperand(use.index, total);
  phi.SetNext(rest);
  return true;
}

}  // namespace

PassResult FormBlockSums(VPlan& plan, const PassContext& context) {
  const std::optional<BlockView> view = BlockView::Of(plan);
  if (!view) return PassResult::Unchanged();
  std::optional<Ranges> ranges;
  bool changed = false;
  for (VPRecipe* recipe : RecipesIn(*view->body)) {
    if (!recipe->Is(Opcode::kReduce) || recipe->Get<Combiner>(Attr::kCombiner) != Combiner::kAdd ||
        !recipe->HasUsedResult() || recipe->operand(0)->type().lanes.isScalable())
      continue;
    if (!ranges) ranges.emplace(plan);
    changed |= FormSums(*recipe, *view, *ranges, context.target);
  }
  return PassResult::Changed(RemoveDeadRecipes(plan, context).changed() || changed);
}

PassResult CarrySums(VPlan& plan, const PassContext& context) {
  const std::optional<BlockView> view = BlockView::Of(plan);
  if (!view || !view->loop) return PassResult::Unchanged();
  bool changed = false;
  for (VPLoopPhiRecipe* phi : view->loop->LoopPhis()) changed |= Carry(*phi, *view);
  return PassResult::Changed(changed);
}

}  // namespace vplan
