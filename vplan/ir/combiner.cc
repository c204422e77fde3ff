#include "vplan/ir/combiner.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Intrinsics.h"
#include "vplan/ir/plan.h"

namespace vplan {
namespace {

// In the order of `Combiner`.
constexpr CombinerInfo kCombiners[] = {
    {"add", Opcode::kAdd, 0, false},
    {"mul", Opcode::kMul, 0, false},
    {"and", Opcode::kAnd, 0, true},
    {"or", Opcode::kOr, 0, true},
    {"xor", Opcode::kXor, 0, false},
    {"smin", Opcode::kIntrinsic, llvm::Intrinsic::smin, true},
    {"smax", Opcode::kIntrinsic, llvm::Intrinsic::smax, true},
    {"umin", Opcode::kIntrinsic, llvm::Intrinsic::umin, true},
    {"umax", Opcode::kIntrinsic, llvm::Intrinsic::umax, true},
    {"fadd", Opcode::kFAdd, 0, false},
    {"fmul", Opcode::kFMul, 0, false},
    {"minnum", Opcode::kIntrinsic, llvm::Intrinsic::minnum, true},
    {"maxnum", Opcode::kIntrinsic, llvm::Intrinsic::maxnum, true},
    {"minimum", Opcode::kIntrinsic, llvm::Intrinsic::minimum, true},
    {"maximum", Opcode::kIntrinsic, llvm::Intrinsic::maximum, true},
    {"minimumnum", Opcode::kIntrinsic, llvm::Intrinsic::minimumnum, true},
    {"maximumnum", Opcode::kIntrinsic, llvm::Intrinsic::maximumnum, true},
};

std::optional<Combiner> FindCombiner(llvm::function_ref<bool(const CombinerInfo&)> matches) {
  const CombinerInfo* found = llvm::find_if(kCombiners, matches);
  if (found == std::end(kCombiners)) return std::nullopt;
  return static_cast<Combiner>(found - kCombiners);
}

llvm::APFloat FloatIdentity(Combiner combiner, const llvm::fltSemantics& format, Flags flags) {
  if (combiner == Combiner::kFAdd) return llvm::APFloat::getZero(format, !(flags & kNoSignedZeros));
  if (combiner == Combiner::kFMul) return llvm::APFloat::getOne(format);
  const bool skips_nans = combiner != Combiner::kMinimum && combiner != Combiner::kMaximum;
  if (skips_nans && !(flags & kNoNaNs)) return llvm::APFloat::getQNaN(format);
  const bool is_max = combiner == Combiner::kMaxNum || combiner == Combiner::kMaximum ||
                      combiner == Combiner::kMaximumNum;
  return flags & kNoInfs ? llvm::APFloat::getLargest(format, is_max)
                         : llvm::APFloat::getInf(format, is_max);
}

}  // namespace

const CombinerInfo& InfoOf(Combiner combiner) { return kCombiners[static_cast<size_t>(combiner)]; }

std::optional<Combiner> ParseCombiner(llvm::StringRef spelling) {
  return FindCombiner([&](const CombinerInfo& info) { return info.spelling == spelling; });
}

std::optional<Combiner> CombinerOf(const VPRecipe& recipe) {
  return FindCombiner([&](const CombinerInfo& info) {
    return recipe.Is(info.opcode) && recipe.Get(Attr::kIntrinsic) == info.intrinsic;
  });
}

VPValue* IdentityOf(Combiner combiner, llvm::Type* type, Flags flags, VPlan& plan) {
  switch (combiner) {
    case Combiner::kAdd:
    case Combiner::kOr:
    case Combiner::kXor:
    case Combiner::kUMax:
      return plan.GetInt(type, 0);
    case Combiner::kMul:
      return plan.GetInt(type, 1);
    case Combiner::kAnd:
    case Combiner::kUMin:
      return plan.GetInt(type, -1);
    case Combiner::kSMin:
      return plan.GetInt(llvm::APInt::getSignedMaxValue(BitsOf(type)));
    case Combiner::kSMax:
      return plan.GetInt(llvm::APInt::getSignedMinValue(BitsOf(type)));
    default:
      return plan.GetConstant(
          llvm::ConstantFP::get(type, FloatIdentity(combiner, type->getFltSemantics(), flags)));
  }
}

}  // namespace vplan
