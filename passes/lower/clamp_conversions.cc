#include "passes/lower/clamp_conversions.h"

#include <cmath>

#include "llvm/IR/Constants.h"
#include "vplan/ir/pattern.h"
#include "vplan/target/probe.h"

namespace vplan {
namespace {

// The comparisons and selects around the conversion, each about as costly as an addition.
constexpr int kClampOperations = 5;

bool Clamp(VPRecipe& recipe, const Target& target) {
  if (recipe.num_results() != 1 || recipe.form() != Form::kVector) return false;
  const bool is_signed = Match(recipe.result(), IntrinsicOf(llvm::Intrinsic::fptosi_sat));
  if (!is_signed && !Match(recipe.result(), IntrinsicOf(llvm::Intrinsic::fptoui_sat))) return false;
  VPValue* x = recipe.operand(0);
  const VPType real = x->type();
  const int bits = static_cast<int>(recipe.result()->bits());
  if (!(real.scalar->isFloatTy() || real.scalar->isDoubleTy()) || bits > 64) return false;

  VPlan& plan = recipe.plan();
  const VPType whole = real.With(plan.IntType(std::max(bits, 32)));
  const Opcode convert = is_signed || bits < 32 ? Opcode::kFPToSI : Opcode::kFPToUI;
  const Price price = Probe(convert, real, whole).On(target) +
                      Probe(Opcode::kFAdd, {real, real}, real).On(target) * kClampOperations;
  if (price.Throughput() >= target.PriceOf(recipe).Throughput()) return false;

  VPBuilder builder = VPBuilder::Before(&recipe);
  auto number = [&](double value) {
    return plan.GetConstant(llvm::ConstantFP::get(real.scalar, value));
  };
  auto keep_if = [&](Predicate predicate, double bound) {
    x = builder.Select(builder.Compare(predicate, x, number(bound)), x, number(bound));
  };
  const int digits = bits - is_signed;
  const double past_max = std::ldexp(1, digits);
  const bool max_is_exact = digits <= real.scalar->getFPMantissaWidth();
  if (is_signed) keep_if(Predicate::kOrd, 0);
  keep_if(Predicate::kOgt, is_signed ? -past_max : 0);
  if (max_is_exact) keep_if(Predicate::kOlt, past_max - 1);
  llvm::Type* type = recipe.result()->scalar_type();
  VPValue* result = builder.Resize(builder.Cast(convert, x, whole.scalar), type, is_signed);
  if (!max_is_exact) {
    const llvm::APInt max = llvm::APInt::getLowBitsSet(bits, digits);
    result = builder.Select(builder.Compare(Predicate::kOlt, x, number(past_max)), result,
                            plan.GetConstant(llvm::ConstantInt::get(type, max)));
  }
  recipe.ReplaceWith(result);
  return true;
}

}  // namespace

PassResult ClampConversions(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (const VPRegionBlock* loop : plan.VectorLoops()) {
    for (VPRecipe* recipe : RecipesIn(*loop)) changed |= Clamp(*recipe, context.target);
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
