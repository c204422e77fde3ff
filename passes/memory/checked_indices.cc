#include "passes/memory/checked_indices.h"

#include "llvm/IR/InstrTypes.h"
#include "vplan/analysis/masks.h"
#include "vplan/ir/combiner.h"

namespace vplan {
namespace {

using llvm::CmpInst;

// Whether the loop has left before `access`, unless `passed` holds.
bool HasLeftUnless(Condition passed, const VPRecipe& access, const VPRegionBlock& loop) {
  const auto recipes = RecipesIn(loop);
  return std::any_of(recipes.begin(), llvm::find(recipes, &access), [&](const VPRecipe* exit) {
    if (!exit->Is(Opcode::kExitIf)) return false;
    Condition stays = {exit->operand(0), false};
    while (DefinedBy(stays.value, Opcode::kFreeze) || DefinedBy(stays.value, Opcode::kNot))
      stays = {stays.value->def()->operand(0),
               stays.holds_if != stays.value->def()->Is(Opcode::kNot)};
    return stays == passed;
  });
}

bool HoldsFor(Condition passed, const VPRecipe& access, const VPRegionBlock& loop) {
  return (access.mask() && Condition::Of(access.mask()).Implies(passed)) ||
         HasLeftUnless(passed, access, loop);
}

VPValue* SizeFrom(const VPUse& use, const Stream& stream, const VPRegionBlock& loop) {
  const VPRecipe& test = *use.recipe();
  if (!test.Is(Opcode::kICmp) || !loop.Contains(&test)) return nullptr;
  VPValue* size = test.operand(1 - use.index);
  auto predicate = test.Get<CmpInst::Predicate>(Attr::kPredicate);
  if (use.index == 1) predicate = CmpInst::getSwappedPredicate(predicate);
  if (loop.Defines(size) || size->bits() > kIndexBits ||
      (predicate != CmpInst::ICMP_ULT && predicate != CmpInst::ICMP_UGE))
    return nullptr;
  const Condition passed = {test.result(), predicate == CmpInst::ICMP_ULT};
  return llvm::all_of(
             stream.accesses,
             [&](const MemoryAccess& access) { return HoldsFor(passed, *access.recipe, loop); })
             ? size
             : nullptr;
}

class LimitFinder {
 public:
  LimitFinder(bool is_upper, const VPRegionBlock& loop) : is_upper_(is_upper), loop_(loop) {}

  llvm::SmallVector<Limit> Of(VPValue* value, int depth = 3) {
    if (!loop_.Defines(value)) return {{value}};
    for (const auto& [tested, limit] : facts_) {
      if (tested == value) return {limit};
    }
    if (depth == 0 || !value->def()) return {};
    if (const auto* select = DefinedBy<VPSelectRecipe>(value)) {
      return Both(OfArm(select->if_true(), Condition{select->condition(), true}, depth - 1),
                  OfArm(select->if_false(), Condition{select->condition(), false}, depth - 1));
    }
    const std::optional<Combiner> combiner = CombinerOf(*value->def());
    if (combiner != Combiner::kSMin && combiner != Combiner::kSMax) return {};
    const llvm::SmallVector<Limit> a = Of(value->def()->operand(0), depth - 1);
    const llvm::SmallVector<Limit> b = Of(value->def()->operand(1), depth - 1);
    if ((combiner == Combiner::kSMax) == is_upper_) return Both(a, b);
    return b.empty() ? a : b;
  }

 private:
  static llvm::SmallVector<Limit> Both(llvm::SmallVector<Limit> a, llvm::ArrayRef<Limit> b) {
    if (a.empty() || b.empty()) return {};
    llvm::append_range(a, b);
    return a;
  }

  llvm::SmallVector<Limit> OfArm(VPValue* arm, Condition taken, int depth) {
    const size_t known = facts_.size();
    if (const VPRecipe* test = DefinedBy(taken.value, Opcode::kICmp)) {
      const unsigned side = loop_.Defines(test->operand(1));
      auto predicate = test->Get<CmpInst::Predicate>(Attr::kPredicate);
      if (side == 1) predicate = CmpInst::getSwappedPredicate(predicate);
      if (!taken.holds_if) predicate = CmpInst::getInversePredicate(predicate);
      VPValue* bound = test->operand(1 - side);
      const int inward = is_upper_ ? -1 : 1;
      if (!loop_.Defines(bound) && CmpInst::getStrictPredicate(predicate) ==
                                       (is_upper_ ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT)) {
        facts_.emplace_back(test->operand(side),
                            Limit{bound, CmpInst::isStrictPredicate(predicate) ? inward : 0});
      }
    }
    llvm::SmallVector<Limit> limits = Of(arm, depth);
    facts_.truncate(known);
    return limits;
  }

  bool is_upper_;
  const VPRegionBlock& loop_;
  llvm::SmallVector<std::pair<const VPValue*, Limit>> facts_;  // From the choices on the way here.
};

}  // namespace

llvm::SmallVector<Limit> ClampLimits(VPValue* index, bool is_upper, const VPRegionBlock& loop) {
  return LimitFinder(is_upper, loop).Of(index);
}

VPValue* CheckedSize(VPValue* index, const Stream& stream, const VPRegionBlock& loop) {
  llvm::SmallVector<VPUse> uses(index->uses());
  for (const VPRecipe* user : index->users()) {
    if (user->Has(kCast) && IsExtension(user->result()))
      llvm::append_range(uses, user->result()->uses());
  }
  for (const VPUse& use : uses) {
    if (VPValue* size = SizeFrom(use, stream, loop)) return size;
  }
  return nullptr;
}

}  // namespace vplan
