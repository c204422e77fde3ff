#include "passes/lower/form_partial_sums.h"

#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/lower/sum_terms.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

class SumRewriter {
 public:
  SumRewriter(VPLoopPhiRecipe& phi, const Target& target)
      : phi_(phi), target_(target), loop_(*phi.parent()->parent()), type_(phi.result()->type()) {}

  bool Run() {
    if (!IsOnlySummed()) return false;
    VPRecipe* next = phi_.next()->def();
    llvm::SmallVector<SumTerm> terms;
    llvm::SmallVector<VPValue*> pending = {next->operand(next->operand(0) == phi_.result())};
    unsigned ratio = ~0U;
    while (!pending.empty()) {
      VPValue* value = pending.pop_back_val();
      if (DefinedBy(value, Opcode::kAdd) && value->HasOneUse()) {
        llvm::append_range(pending, value->def()->operands());
        continue;
      }
      SumTerm& term = terms.emplace_back(SumTerm::Of(value));
      if (!term.Fit(VPType::Vector(type_.scalar, loop_.loop().vf), target_)) return false;
      ratio = std::min(ratio, BitsOf(type_.scalar) / term.bits());
    }
    const llvm::ElementCount vf = loop_.loop().vf;
    if (!vf.isKnownMultipleOf(2 * ratio)) return false;

    const VPType sums_type = VPType::Vector(type_.scalar, type_.lanes.divideCoefficientBy(ratio));
    VPLoopPhiRecipe* sums = VPBuilder::Before(&phi_).LoopPhi(
        VPBuilder::AtEnd(loop_.preheader())
            .Broadcast(phi_.plan().GetInt(type_.scalar, 0), sums_type.lanes));
    sums->result()->set_name(phi_.result()->name());
    VPBuilder builder = VPBuilder::Before(next);
    VPValue* total = sums->result();
    for (const SumTerm& term : terms) total = term.AddTo(total, type_.lanes, builder);
    sums->SetNext(total);
    for (VPRecipe* user : llvm::to_vector(phi_.result()->users())) {
      if (!user->Is(Opcode::kResume)) continue;
      user->ReplaceWith(VPBuilder::Before(user).Value(Opcode::kResume, sums->result(), sums_type));
    }
    return true;
  }

 private:
  // Whether nothing but the total of all lanes is ever seen, so that terms may go to any lane.
  bool IsOnlySummed() const {
    auto totals = [](const VPRecipe* user) {
      return user->Is(Opcode::kReduce) && user->Get<Combiner>(Attr::kCombiner) == Combiner::kAdd;
    };
    auto looks_at_lanes = [&](const VPRecipe* user) {
      return !user->Is(Opcode::kResume) || !llvm::all_of(user->result()->users(), totals);
    };
    return IsZero(phi_.start()) &&
           Match(phi_.next(), AnyOrder(Add(Exactly(phi_.result()), Any()))) &&
           phi_.next()->HasOneUse() && llvm::count_if(phi_.result()->users(), looks_at_lanes) == 1;
  }

  VPLoopPhiRecipe& phi_;
  const Target& target_;
  VPRegionBlock& loop_;
  const VPType type_;
};

}  // namespace

PassResult FormPartialSums(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (const VPRegionBlock* loop : plan.VectorLoops()) {
    for (VPLoopPhiRecipe* phi : loop->LoopPhis()) {
      if (phi->role() == Role::kReduction && phi->combiner() == Combiner::kAdd &&
          phi->result()->type() ==
              VPType::Vector(phi->result()->scalar_type(), loop->loop().lanes())) {
        changed |= SumRewriter(*phi, context.target).Run();
      }
    }
  }
  if (changed) (void)RemoveDeadRecipes(plan, context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
