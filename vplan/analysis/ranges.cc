#include "vplan/analysis/ranges.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace vplan {

using llvm::ConstantRange;

Ranges::Ranges(const VPlan& plan) {
  for (const VPRegionBlock* loop : LoopsIn(plan.root())) {
    if (const uint64_t trips = loop->loop().max_trips) {
      Set(loop->canonical_iv(), {llvm::APInt(kIndexBits, 0), llvm::APInt(kIndexBits, trips)});
    }
  }
  for (const VPRecipe* recipe : RecipesIn(plan.root())) Update(*recipe);
}

void Ranges::Update(const VPRecipe& recipe) {
  if (recipe.num_results() != 1 || !recipe.result()->scalar_type()->isIntegerTy()) return;
  const ConstantRange range = Compute(recipe);
  if (!range.isFullSet() && !range.isEmptySet()) Set(recipe.result(), range);
}

ConstantRange Ranges::Of(const VPValue* value) const {
  if (const llvm::APInt* constant = AsInteger(value)) return *constant;
  auto found = ranges_.find(value);
  return found == ranges_.end() ? ConstantRange::getFull(value->bits()) : found->second;
}

// Flags are no evidence, since passes drop them; nor does a range pass through `freeze`.
ConstantRange Ranges::Compute(const VPRecipe& recipe) const {
  const unsigned bits = recipe.result()->bits();
  auto in = [&](unsigned index) { return Of(recipe.operand(index)); };
  const bool shifts =
      recipe.Is(Opcode::kShl) || recipe.Is(Opcode::kLShr) || recipe.Is(Opcode::kAShr);
  if (shifts && in(1).getUnsignedMax().uge(bits)) return ConstantRange::getFull(bits);
  switch (recipe.opcode()) {
      // clang-format off
    case Opcode::kAdd: return in(0).add(in(1));
    case Opcode::kSub: return in(0).sub(in(1));
    case Opcode::kMul: return in(0).multiply(in(1));
    case Opcode::kUDiv: return in(0).udiv(in(1));
    case Opcode::kSDiv: return in(0).sdiv(in(1));
    case Opcode::kURem: return in(0).urem(in(1));
    case Opcode::kSRem: return in(0).srem(in(1));
    case Opcode::kShl: return in(0).multiply(ConstantRange(llvm::APInt(bits, 1)).shl(in(1)));
    case Opcode::kLShr: return in(0).lshr(in(1));
    case Opcode::kAShr: return in(0).ashr(in(1));
    case Opcode::kAnd: return in(0).binaryAnd(in(1));
    case Opcode::kOr: return in(0).binaryOr(in(1));
    case Opcode::kXor: return in(0).binaryXor(in(1));
    case Opcode::kTrunc: return in(0).truncate(bits);
    case Opcode::kZExt: return in(0).zeroExtend(bits);
    case Opcode::kSExt: return in(0).signExtend(bits);
    case Opcode::kSelect: return in(1).unionWith(in(2));
    case Opcode::kInduction: return in(0).add(in(1).multiply(in(2).zextOrTrunc(bits)));
    // clang-format on
    case Opcode::kBroadcast:
    case Opcode::kBuild:
    case Opcode::kConcat:
    case Opcode::kShuffle:
    case Opcode::kSlice: {
      ConstantRange any_lane = ConstantRange::getEmpty(bits);
      for (const VPValue* operand : recipe.operands()) {
        if (!IsPoison(operand)) any_lane = any_lane.unionWith(Of(operand), ConstantRange::Signed);
      }
      return any_lane;
    }
    case Opcode::kIntrinsic: {
      const auto id = recipe.Get<llvm::Intrinsic::ID>(Attr::kIntrinsic);
      if (!ConstantRange::isIntrinsicSupported(id)) break;
      return ConstantRange::intrinsic(
          id, llvm::map_to_vector<2>(recipe.inputs(), [&](VPValue* input) { return Of(input); }));
    }
    default:
      break;
  }
  return ConstantRange::getFull(bits);
}

}  // namespace vplan
