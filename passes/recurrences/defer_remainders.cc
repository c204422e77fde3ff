#include "passes/recurrences/defer_remainders.h"

#include <cmath>

#include "vplan/analysis/ranges.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

// A shorter stretch would not repay the final reduction.
constexpr uint64_t kShortestStretch = 256;
constexpr uint64_t kLongestStretch = 1 << 20;

// next = urem (add phi, term), modulus
struct ModularSum {
  VPLoopPhiRecipe* phi;
  VPRecipe* sum;
  VPValue* term;
  const llvm::APInt* modulus;
};

std::optional<ModularSum> AsModularSum(VPLoopPhiRecipe& phi) {
  ModularSum found{&phi};
  VPValue* sum = nullptr;
  if (!Match(phi.next(),
             RecipeOf(Opcode::kURem,
                      As(Bind(sum), AnyOrder(Add(Exactly(phi.result()), Bind(found.term)))),
                      Bind(found.modulus))) ||
      !sum->HasOneUse() || found.modulus->isZero() || sum->bits() > kIndexBits) {
    return std::nullopt;
  }
  found.sum = sum->def();
  return found;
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
    if (source && (!largest.contains(source) || *source->modulus != *sum.modulus)) return false;
    const double term =
        source ? largest[source] : ranges.Of(sum.term).getUnsignedMax().roundToDouble();
    const double total = sum.modulus->roundToDouble() + term * static_cast<double>(iterations);
    if (total >= 0.99 * std::ldexp(1, sum.term->bits())) return false;
    largest[&sum] = total;
  }
  return true;
}

}  // namespace

PassResult DeferRemainders(const Skeleton& skeleton, const PassContext& context) {
  if (!skeleton.loop->loop().resumes) return PassResult::Unchanged();
  llvm::SmallVector<ModularSum> sums;
  for (const VPRecipe& recipe : *skeleton.loop->entry()) {
    if (!recipe.Is(Opcode::kURem)) continue;
    for (VPRecipe* user : recipe.result()->users()) {
      auto* phi = dyn_cast<VPLoopPhiRecipe>(user);
      if (const std::optional<ModularSum> sum = phi ? AsModularSum(*phi) : std::nullopt)
        sums.push_back(*sum);
    }
  }
  if (sums.empty() || !AreUnobserved(sums, skeleton)) return PassResult::Unchanged();
  const Ranges ranges(skeleton.plan());
  uint64_t stretch = kLongestStretch;
  while (stretch >= kShortestStretch && !Fit(sums, stretch, ranges)) stretch /= 2;
  if (stretch < kShortestStretch) return PassResult::Unchanged();

  skeleton.LowerLimit(skeleton.plan().GetIndex(stretch));
  for (const ModularSum& sum : sums) {
    VPValue* modulus = skeleton.plan().GetInt(*sum.modulus);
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
  return PassResult::Changed();
}

}  // namespace vplan
