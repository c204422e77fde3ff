// What the generic IR of each recipe costs, on any target.

#include <cmath>

#include "llvm/IR/Intrinsics.h"
#include "vplan/target/pricer.h"

namespace vplan {
namespace {

Price FloatDivision(const Pricer& pricer, const VPRecipe& recipe) {
  const VPValue* result = recipe.result();
  const double bits = result->type().IsVector() ? pricer.BitsIn(result) : 128;
  Price price =
      pricer.Scalar(std::ceil(bits / pricer.RegisterBits(result)), result->bits() > 32 ? 15 : 12);
  const double units = std::max(bits, pricer.family().divider_bits) / 128;
  price.divider = pricer.family().float_division == 0
                      ? std::max(pricer.LlvmCost(recipe), bits / 64)
                      : pricer.family().float_division * units * (result->bits() > 32 ? 1.5 : 1);
  return price;
}

Price IntegerDivision(const Pricer& pricer, const VPRecipe& recipe) {
  const VPValue* result = recipe.result();
  if (pricer.family().integer_division == 0) {
    return pricer.Scalar(1, 12) + Price{.divider = 4 * pricer.LlvmCost(recipe)};
  }
  Price one = pricer.Scalar(4, 16) +
              Price{.divider = pricer.family().integer_division * (result->bits() > 32 ? 1.7 : 1)};
  if (!result->type().IsVector()) return one;
  return (one + pricer.Shuffles(4, result)) * pricer.target().ExpectedLanes(result->type().lanes);
}

Price ElementwisePrice(const Pricer& pricer, const VPRecipe& recipe) {
  const VPValue* result = recipe.result();
  const bool is_vector = result->type().IsVector();
  switch (recipe.opcode()) {
    case Opcode::kFreeze:
    case Opcode::kBitCast:
      return pricer.Scalar(0.1, 0);
    case Opcode::kGep:
      // Addressing modes take most of a scalar address, and of a gather's.
      return is_vector && recipe.operand(0)->type().IsVector()
                 ? pricer.Vector(2 * pricer.Registers(result), result)
                 : pricer.Scalar(0.25, 0);
    case Opcode::kCall:
      return pricer.Scalar(is_vector ? 60 * pricer.Registers(result) : 40, 30);
    case Opcode::kNot:
      return is_vector ? pricer.Vector(0.3 * pricer.Registers(result), result) : pricer.Scalar(0.3);
    case Opcode::kBlend:
      return is_vector ? pricer.Vector(recipe.num_operands() * pricer.Registers(result), result)
                       : pricer.Scalar(recipe.num_operands() / 2.0);
    case Opcode::kFDiv:
      return FloatDivision(pricer, recipe);
    case Opcode::kUDiv:
    case Opcode::kSDiv:
    case Opcode::kURem:
    case Opcode::kSRem:
      if (!AsInteger(recipe.operand(1))) return IntegerDivision(pricer, recipe);
      if (!is_vector) return pricer.Scalar(recipe.Is(Opcode::kUDiv) ? 2 : 4, 5);
      break;
    default:
      break;
  }
  if (recipe.Get(Attr::kIntrinsic) == llvm::Intrinsic::sqrt) return FloatDivision(pricer, recipe);
  if (is_vector && result->bits() == 1 && recipe.operand(0)->bits() == 1)
    return pricer.Vector(pricer.Registers(result), result);

  return pricer.Arithmetic(recipe, pricer.LlvmOperations(recipe));
}

Price PackedPrice(const Pricer& pricer, const VPMemoryRecipe& access) {
  const VPType& type = access.data()->type();
  if (pricer.target().Supports(Feature::kCompress, type)) return pricer.Compression(access);
  // Else LLVM goes lane by lane, which it prices well only beside scalable vectors.
  const bool trusts_llvm = type.lanes.isScalable() || pricer.isa().IsRiscV();
  return pricer.Scalar(trusts_llvm ? pricer.LlvmCost(access) : 4 * pricer.LanesOf(access) + 30);
}

Price MemoryPrice(const Pricer& pricer, const VPMemoryRecipe& recipe) {
  const VPValue* data = recipe.data();
  if (!data->type().IsVector()) return pricer.Accesses(recipe, 1);
  switch (recipe.opcode()) {
    case Opcode::kLoadGroup:
    case Opcode::kStoreGroup:
      return pricer.Group(recipe, kImpossible);
    case Opcode::kGather:
    case Opcode::kScatter: {
      const double per_lane = recipe.MayRead() ? pricer.family().gather : pricer.family().scatter;
      const double cycles =
          per_lane == 0 ? pricer.LlvmCost(recipe) / 2
                        : per_lane * (pricer.target().ExpectedLanes(data->type().lanes) + 1);
      return pricer.Vector(4 * pricer.Registers(data), data, 20) + Price{.memory = cycles};
    }
    case Opcode::kCompressStore:
    case Opcode::kExpandLoad:
      return PackedPrice(pricer, recipe);
    default:
      return pricer.WideAccesses(recipe, pricer.BitsIn(data), recipe.mask());
  }
}

Price OtherPrice(const Pricer& pricer, const VPRecipe& recipe) {
  const VPValue* first = recipe.num_operands() > 0 ? recipe.operand(0) : nullptr;
  const VPValue* result = recipe.num_results() > 0 ? recipe.result() : nullptr;
  switch (recipe.opcode()) {
    case Opcode::kPhi:
    case Opcode::kLoopPhi:
    case Opcode::kPredPhi:
    case Opcode::kResume:
    case Opcode::kCounted:
    case Opcode::kGuard:
    case Opcode::kIterate:
    case Opcode::kLeave:
    case Opcode::kStepVector:
    case Opcode::kConcat:
    case Opcode::kSlice:
      return pricer.Scalar(0.05, 0);
    case Opcode::kInduction:
      // Addresses with constant strides share an index register.
      return pricer.Scalar(
          result->scalar_type()->isPointerTy() && AsInteger(recipe.operand(1)) ? 0.1 : 1, 0);
    case Opcode::kScalarSteps:
      return pricer.Scalar(
                 AsInteger(recipe.operand(1)) && result->scalar_type()->isPointerTy() ? 0.1 : 1) *
             pricer.LanesOf(recipe);
    case Opcode::kWidenInduction:
    case Opcode::kWidenCanonicalIV:
      return pricer.Vector(pricer.Registers(result), result);
    case Opcode::kActiveLaneMask:
      return pricer.target().Supports(Feature::kLaneMask, result->type())
                 ? pricer.Scalar(1)
                 : pricer.Scalar(3) + pricer.Shuffles(2, result);
    case Opcode::kBroadcast:
      return isa<VPConstant>(first)
                 ? pricer.Scalar(1)
                 : pricer.Shuffles(DefinedBy(first, Opcode::kLoad) ? 0.2 : 1.5, result);
    case Opcode::kBuild:
    case Opcode::kPack:
      if (llvm::all_of(recipe.operands(), llvm::IsaPred<VPConstant>)) return pricer.Scalar(1);
      // The lanes of each 128 bits are inserted one after the other.
      return pricer.Shuffles(pricer.LanesOf(recipe), result) +
             Price{.latency = std::min(pricer.LanesOf(recipe), 128.0 / result->bits())};
    case Opcode::kUnpack: {
      if (first->bits() == 1) return pricer.Scalar(2 * recipe.num_operands(), 3);
      // A store takes its lane straight from the vector.
      const bool is_stored = result->HasOneUse() && result->SingleUser()->MayWrite() &&
                             result->uses().front().index == 0;
      return (pricer.Shuffles(0.6, first) + pricer.Vector(is_stored ? 0 : 1, first)) *
             pricer.LanesOf(recipe);
    }
    case Opcode::kExtract:
      if (first->type().IsVector() && AsInteger(recipe.operand(1)))
        return pricer.Shuffles(0.6, first) + pricer.Vector(1, first, 0);
      [[fallthrough]];
    case Opcode::kExtractLast:
    case Opcode::kInsert:
      return first->type().IsLanes() ? pricer.Scalar(0.1, 0) : pricer.Shuffles(2, first);
    case Opcode::kReverse:
    case Opcode::kSplice:
    case Opcode::kShuffle:
      return pricer.Shuffles(pricer.LlvmOperations(recipe), result);
    case Opcode::kSlide:
      return pricer.Scalar(2 * pricer.Registers(result), 15);
    case Opcode::kPermute:
      return pricer.Shuffles(3 * pricer.LanesOf(recipe), result);
    case Opcode::kReinterpret:
      return first->type().IsVector() == result->type().IsVector() ? pricer.Scalar(0.1, 0)
                                                                   : pricer.Vector(1, first, 3);
    case Opcode::kReduce:
      return pricer.Vector(pricer.LlvmCost(recipe) + 1, first, 12);
    case Opcode::kReduceOrdered: {
      const double lanes = pricer.LanesOf(recipe);
      return (pricer.Shuffles(std::isinf(pricer.LlvmCost(recipe)) ? kImpossible : 1, first) +
              pricer.Vector(1, first)) *
                 lanes +
             Price{.latency = lanes * pricer.family().float_latency - 4};
    }
    case Opcode::kAny:
    case Opcode::kCountActive:
    case Opcode::kFirstActiveLane:
    case Opcode::kLastActiveLane:
      return first->type().IsVector() ? pricer.Vector(pricer.Registers(first), first, 3) +
                                            pricer.Scalar(recipe.Is(Opcode::kAny) ? 0.1 : 1)
                                      : pricer.Scalar(0.05, 0);
    case Opcode::kDot:
    case Opcode::kSumAbsDiff: {
      // Two extensions, a product and a sum, at the width of the sums.
      const VPValue* narrow = recipe.operand(1);
      return pricer.Vector(3.5 * result->bits() / narrow->bits(), narrow, 3) *
             pricer.Registers(narrow);
    }
    case Opcode::kMulAddPairs:
      return (pricer.Shuffles(6, result) + pricer.Vector(3, result, 10)) * pricer.Registers(result);
    case Opcode::kBranchOnMask:
      return pricer.Scalar(1.5);
    case Opcode::kBranchOnCount:
      return pricer.Scalar(2);
    case Opcode::kSwitch:
      return pricer.Scalar(2 + std::log2(recipe.num_operands()));
    default:
      return pricer.Scalar(1);
  }
}

}  // namespace

Price GenericPrice(const Pricer& pricer, const VPRecipe& recipe) {
  // No lane is that wide, so each is two scalars, and they soon run out of registers.
  auto is_too_wide = [](const VPValue* value) {
    return value->type().IsVector() && value->bits() > 64;
  };
  if (!recipe.Has(kPhi) &&
      (llvm::any_of(recipe.operands(), is_too_wide) || llvm::any_of(recipe.results(), is_too_wide)))
    return pricer.Scalar(4 * pricer.LanesOf(recipe), 2);
  if (const auto* access = dyn_cast<VPMemoryRecipe>(&recipe)) return MemoryPrice(pricer, *access);
  return recipe.Has(kElementwise) ? ElementwisePrice(pricer, recipe) : OtherPrice(pricer, recipe);
}

}  // namespace vplan
