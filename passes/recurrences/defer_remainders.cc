#include "passes/recurrences/defer_remainders.h"

#include <cmath>

#include "passes/support/rewriting.h"
#include "vplan/analysis/ranges.h"
#include "vplan/analysis/spine.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

// A shorter stretch would not repay the final reduction.
constexpr uint64_t kShortestStretch = 256;
constexpr uint64_t kLongestStretch = 1 << 20;

// next = (phi + term) % modulus
struct ModularSum {
  VPLoopPhiRecipe* phi;
  VPRecipe* sum;
  VPValue* term;
  llvm::APInt modulus;
  bool subtracts;  // It takes the modulus off at most once, so no term may be larger.
};

// The m of `sum >= m ? sum - m : sum`, which may compare with or without a sign.
std::optional<llvm::APInt> MatchSubtraction(const VPValue* value, VPValue*& sum) {
  const llvm::APInt* negated = nullptr;
  const llvm::APInt* bound = nullptr;
  auto lowers = Add(Bind(sum), Bind(negated));
  if (Match(value, AnyOrder(UMin(lowers, Any()))))
    return llvm::is_contained(value->def()->operands(), sum) && sum->uses().size() == 2
               ? std::optional(-*negated)
               : std::nullopt;
  const auto* select = DefinedBy<VPSelectRecipe>(value);
  if (!select || !select->condition()->HasOneUse()) return std::nullopt;
  auto tests = [&](Predicate with_sign, Predicate without) {
    return Match(select->condition(), Either(ICmp(with_sign, Exactly(sum), Bind(bound)),
                                             ICmp(without, Exactly(sum), Bind(bound))));
  };
  const bool matches = (Match(select->if_true(), lowers) && select->if_false() == sum &&
                        tests(Predicate::kSgt, Predicate::kUgt) && *bound + 1 == -*negated) ||
                       (Match(select->if_false(), lowers) && select->if_true() == sum &&
                        tests(Predicate::kSlt, Predicate::kUlt) && *bound == -*negated);
  return matches && sum->uses().size() == 3 ? std::optional(-*negated) : std::nullopt;
}

std::optional<ModularSum> AsModularSum(VPLoopPhiRecipe& phi) {
  VPValue* sum = nullptr;
  VPValue* term = nullptr;
  const llvm::APInt* divisor = nullptr;
  const bool divides =
      Match(phi.next(), RecipeOf(Opcode::kURem, Bind(sum), Bind(divisor))) && sum->HasOneUse();
  const std::optional<llvm::APInt> modulus = divides ? *divisor : MatchSubtraction(phi.next(), sum);
  if (!modulus || modulus->isZero() || sum->bits() > kIndexBits ||
      !Match(sum, AnyOrder(Add(Exactly(phi.result()), Bind(term)))))
    return std::nullopt;
  // Only the remainder may see the sum, which must stay clear of the sign if it is compared.
  auto is_private = [&](const VPRecipe* user) {
    return user == phi.next()->def() || (user->num_results() == 1 && user->result()->HasOneUse());
  };
  if (!llvm::all_of(sum->users(), is_private) || (!divides && !modulus->isIntN(sum->bits() - 2)))
    return std::nullopt;
  return ModularSum{&phi, sum->def(), term, *modulus, !divides};
}

// Whether nothing but the sums themselves sees their running values.
bool AreUnobserved(llvm::ArrayRef<ModularSum> sums, const Skeleton& skeleton) {
  auto belongs = [&](const VPRecipe* user) {
    return user->Is(Opcode::kResume) || llvm::any_of(sums, [&](const ModularSum& sum) {
             return user == sum.phi || user == sum.sum;
           });
  };
  return llvm::all_of(sums, [&](const ModularSum& sum) {
    return skeleton.HandedOn(sum.phi->result()) &&
           llvm::all_of(sum.phi->result()->users(), belongs) &&
           llvm::all_of(sum.phi->next()->users(), belongs);
  });
}

// Whether no sum overflows in so many iterations. A sum of sums comes after the one that it adds
// up.
bool Fit(llvm::ArrayRef<ModularSum> sums, uint64_t iterations, const Ranges& ranges) {
  llvm::DenseMap<const VPValue*, const ModularSum*> sources;
  llvm::DenseMap<const ModularSum*, double> largest;
  for (const ModularSum& sum : sums) sources[sum.phi->result()] = sources[sum.phi->next()] = &sum;
  for (const ModularSum& sum : sums) {
    const ModularSum* source = sources.lookup(sum.term);
    if (source && (!largest.contains(source) || source->modulus != sum.modulus)) return false;
    if (sum.subtracts && !source && ranges.Of(sum.term).getUnsignedMax().ugt(sum.modulus))
      return false;
    const double term =
        source ? largest[source] : ranges.Of(sum.term).getUnsignedMax().roundToDouble();
    const double total = sum.modulus.roundToDouble() + term * static_cast<double>(iterations);
    if (total >= 0.99 * std::ldexp(1, sum.term->bits())) return false;
    largest[&sum] = total;
  }
  return true;
}

}  // namespace

PassResult DeferRemainders(const Skeleton& skeleton, const PassContext& context) {
  if (!skeleton.loop->loop().resumes) return PassResult::Unchanged();
  llvm::SmallVector<ModularSum> sums;
  for (const VPRecipe* recipe : RecipesIn(*skeleton.loop)) {
    if (!recipe->Has(kElementwise)) continue;
    for (VPRecipe* user : recipe->result()->users()) {
      auto* phi = dyn_cast<VPLoopPhiRecipe>(user);
      if (!phi || &phi->loop() != skeleton.loop || !StaysOnSpine(*phi)) continue;
      if (const std::optional<ModularSum> sum = AsModularSum(*phi)) sums.push_back(*sum);
    }
  }
  if (sums.empty() || !AreUnobserved(sums, skeleton)) return PassResult::Unchanged();
  const Ranges ranges(skeleton.plan());
  uint64_t stretch = kLongestStretch;
  while (stretch >= kShortestStretch && !Fit(sums, stretch, ranges)) stretch /= 2;
  if (stretch < kShortestStretch) return PassResult::Unchanged();

  skeleton.LowerLimit(skeleton.plan().GetIndex(stretch));
  for (const ModularSum& sum : sums) {
    VPValue* modulus = skeleton.plan().GetInt(sum.modulus);
    skeleton.Require(
        skeleton.InGuards().Compare(Predicate::kUlt, skeleton.InitialValue(*sum.phi), modulus),
        "a checksum starts below its modulus");
    VPValue* total = skeleton.HandedOn(sum.phi->result())->result();
    const auto uses = llvm::to_vector(total->uses());
    VPValue* remainder =
        VPBuilder::AtStart(skeleton.tail()).From(*sum.sum).Binary(Opcode::kURem, total, modulus);
    for (const VPUse& use : uses) use.user->SetOperand(use.index, remainder);
    sum.sum->DropFlags(kPoisonFlags);
    sum.phi->next()->def()->ReplaceWith(sum.sum->result());
  }
  EraseLeftovers(*skeleton.loop);
  return PassResult::Changed();
}

}  // namespace vplan
