#include "passes/lower/divide_in_floats.h"

#include "vplan/ir/builder.h"
#include "vplan/target/probe.h"

namespace vplan {
namespace {

bool Divide(VPRecipe& recipe, const Target& target) {
  const bool is_signed = recipe.Is(Opcode::kSDiv) || recipe.Is(Opcode::kSRem);
  const bool is_remainder = recipe.Is(Opcode::kSRem) || recipe.Is(Opcode::kURem);
  if (!is_signed && !is_remainder && !recipe.Is(Opcode::kUDiv)) return false;
  const VPType type = recipe.result()->type();
  const unsigned bits = BitsOf(type.scalar);
  if (!type.IsVector() || bits > 32 || AsInteger(recipe.operand(1))) return false;

  VPlan& plan = recipe.plan();
  const VPType real = type.With(bits <= 16 ? llvm::Type::getFloatTy(plan.context())
                                           : llvm::Type::getDoubleTy(plan.context()));
  const VPType whole = type.With(plan.IntType(32));
  const bool converts_signed = is_signed || bits < 32;
  const Opcode to_real = converts_signed ? Opcode::kSIToFP : Opcode::kUIToFP;
  const Opcode to_whole = converts_signed ? Opcode::kFPToSI : Opcode::kFPToUI;
  const Price price = Probe(to_real, whole, real).On(target) * 2 +
                      Probe(Opcode::kFDiv, {real, real}, real).On(target) +
                      Probe(to_whole, real, whole).On(target);
  if (price.Throughput() >= target.PriceOf(recipe).Throughput()) return false;

  VPBuilder builder = VPBuilder::Before(&recipe);
  auto convert = [&](VPValue* value) {
    return builder.Cast(to_real, builder.Resize(value, whole.scalar, is_signed), real.scalar);
  };
  VPValue* dividend = convert(recipe.operand(0));
  VPValue* quotient = builder.Binary(Opcode::kFDiv, dividend, convert(recipe.operand(1)));
  quotient = builder.Resize(builder.Cast(to_whole, quotient, whole.scalar), type.scalar, is_signed);
  recipe.ReplaceWith(is_remainder
                         ? builder.Sub(recipe.operand(0), builder.Mul(quotient, recipe.operand(1)))
                         : quotient);
  return true;
}

}  // namespace

PassResult DivideInFloats(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (const VPRegionBlock* loop : plan.VectorLoops()) {
    for (VPRecipe* recipe : RecipesIn(*loop)) changed |= Divide(*recipe, context.target);
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
