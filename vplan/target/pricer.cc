#include "vplan/target/pricer.h"

#include <cmath>

#include "llvm/IR/Intrinsics.h"
#include "vplan/target/llvm_costs.h"
#include "vplan/target/tuning.h"

namespace vplan {

double Pricer::LanesOf(const VPRecipe& recipe) const {
  double lanes = 1;
  auto cover = [&](const VPValue* value) {
    lanes = std::max(lanes, target_.ExpectedLanes(value->type().lanes));
  };
  llvm::for_each(recipe.operands(), cover);
  llvm::for_each(recipe.results(), cover);
  return lanes;
}

double Pricer::BitsIn(const VPValue* value) const {
  // A mask without a register of its own takes the width of what was compared.
  const bool is_wide_mask = value->bits() == 1 && !machine().mask_registers;
  const VPRecipe* def = value->def();
  for (int depth = 0; is_wide_mask && depth < 8 && def && def->Has(kElementwise); ++depth) {
    if (def->operand(0)->bits() > 1) return BitsIn(def->operand(0));
    def = def->operand(0)->def();
  }
  return target_.ExpectedLanes(value->type().lanes) * (is_wide_mask ? 8 : value->bits());
}

double Pricer::RegisterBits(const VPValue* value) const {
  return value->type().lanes.isScalable() ? machine().scalable_bits * machine().vscale
                                          : std::max(machine().vector_bits, 64U);
}

double Pricer::Registers(const VPValue* value) const {
  return std::ceil(BitsIn(value) / RegisterBits(value));
}

double Pricer::RecordRegisters(const VPMemoryRecipe& group) const {
  return std::ceil(BitsIn(group.data()) * group.fields() / RegisterBits(group.data()));
}

// LLVM's hooks are slow, and the candidates of a loop ask the same again and again.
double Pricer::LlvmCost(const VPRecipe& recipe) const {
  std::vector<int64_t> key = {static_cast<int64_t>(recipe.opcode()),
                              recipe.Get(Attr::kPredicate),
                              recipe.Get(Attr::kIntrinsic),
                              recipe.Get(Attr::kCombiner),
                              recipe.Get(Attr::kFields),
                              recipe.Get(Attr::kCarried)};
  auto describe = [&](const VPValue* value) {
    key.push_back(reinterpret_cast<intptr_t>(LlvmTypeOf(value->type())));
    const llvm::APInt* constant = AsInteger(value);
    key.push_back(constant ? 1 + constant->isPowerOf2()
                           : 3 + !!DefinedBy(value, Opcode::kBroadcast) +
                                 2 * !!DefinedBy(value, Opcode::kLoad));
  };
  llvm::for_each(recipe.operands(), describe);
  llvm::for_each(recipe.results(), describe);
  llvm::append_range(key, recipe.list());
  auto [entry, is_new] = llvm_costs_.try_emplace(std::move(key));
  if (is_new) entry->second = LlvmCostOf(recipe, tti_);
  return entry->second;
}

Price Pricer::Scalar(double operations, double latency) const {
  return {.issue = operations / family().issue_width, .latency = latency};
}

Price Pricer::Vector(double operations, const VPValue* like, double latency) const {
  const bool is_wide = std::min(BitsIn(like), RegisterBits(like)) > 256;
  Price price = Scalar(operations, latency);
  price.vector = operations / (is_wide ? family().wide_vector_ports : family().vector_ports);
  return price;
}

Price Pricer::Shuffles(double operations, const VPValue* like) const {
  Price price = Vector(operations, like, 3);
  price.shuffle = operations / family().shuffle_ports;
  return price;
}

Price Pricer::Arithmetic(const VPRecipe& recipe, double operations) const {
  const VPValue* result = recipe.result();
  const VPValue* first = recipe.operand(0);
  const bool is_vector = result->type().IsVector();
  const bool is_float = result->scalar_type()->isFloatingPointTy();
  const bool is_move = recipe.Is(Opcode::kSelect) || recipe.Is(Opcode::kFNeg) ||
                       recipe.Get(Attr::kIntrinsic) == llvm::Intrinsic::fabs;
  double latency = is_float && !is_move ? family_.float_latency : 1;
  if (recipe.Is(Opcode::kMul)) latency = !is_vector ? 3 : result->bits() <= 16 ? 5 : 10;
  if (recipe.Is(Opcode::kFCmp)) latency = 3;
  if (!is_vector) {
    const bool uses_vector_unit = is_float || first->scalar_type()->isFloatingPointTy();
    return uses_vector_unit ? Vector(operations, result, latency)
                            : Scalar(operations, latency * std::min(operations, 1.0));
  }
  const bool resizes = recipe.Has(kCast) && first->bits() != result->bits() && first->bits() > 1;
  if (resizes) return Shuffles(std::max(operations, Registers(result)), result);
  // Only some of the vector ports multiply, shift and add floats.
  const bool is_simple = latency == 1 && !recipe.Is(Opcode::kShl) && !recipe.Is(Opcode::kLShr) &&
                         !recipe.Is(Opcode::kAShr);
  Price price = Vector(operations, result->bits() == 1 ? first : result, latency);
  if (!is_simple) price.vector = std::max(price.vector, operations / 2.5);
  return price;
}

Price Pricer::Accesses(const VPMemoryRecipe& recipe, double count) const {
  Price price =
      Scalar(recipe.MayRead() ? 0.7 * count : count, recipe.MayRead() ? tuning::kLoadLatency : 1);
  price.memory = count * (recipe.MayRead() ? family().load : family().store);
  return price;
}

// A vector that is not aligned straddles two cache lines the more often the longer it is.
Price Pricer::WideAccesses(const VPMemoryRecipe& recipe, double bits, bool masked) const {
  const double register_bits = RegisterBits(recipe.data());
  const double count = std::ceil(bits / register_bits);
  Price price = Accesses(recipe, count);
  const double straddling = masked && recipe.MayWrite() ? 3 : 0.9;
  price.memory *= 1 + std::pow(std::min(bits, register_bits) / 512, 2) * straddling;
  if (masked && !machine().mask_registers) {
    price += Vector(2 * count, recipe.data());
    if (recipe.MayWrite()) price.memory = std::max(price.memory, count * family().masked_store);
  } else if (masked) {
    price += Vector(count * machine().masking_operations, recipe.data(), 0);
  }
  return price;
}

Price Pricer::Group(const VPMemoryRecipe& group, double most_shuffles) const {
  const VPValue* data = group.data();
  const bool masked =
      group.mask() || (group.MayWrite() && std::ssize(group.list()) < group.fields());
  const double one_each = group.list().size() * Registers(data);
  const double shuffles = std::clamp(LlvmCost(group) - RecordRegisters(group), one_each / 2,
                                     std::max(most_shuffles, one_each));
  return WideAccesses(group, BitsIn(data) * group.fields(), masked) + Shuffles(shuffles, data);
}

Price Pricer::Compression(const VPMemoryRecipe& access) const {
  const VPValue* data = access.data();
  return WideAccesses(access, BitsIn(data), true) + Shuffles(2 * Registers(data), data) +
         Scalar(3 * Registers(data));
}

}  // namespace vplan
