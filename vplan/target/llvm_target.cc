#include "vplan/target/llvm_target.h"

#include <cmath>
#include <map>

#include "llvm/Analysis/TargetTransformInfo.h"
#include "vplan/target/llvm_costs.h"
#include "vplan/target/llvm_machine.h"

namespace vplan {
namespace {

using TTI = llvm::TargetTransformInfo;

constexpr double kLoadLatency = 5;

class LlvmTarget final : public LlvmMachine {
 public:
  using LlvmMachine::LlvmMachine;

  Price PriceOf(const VPRecipe& recipe) const override {
    for (const VPValue* result : recipe.results()) {
      if (result->type().IsVector() && !Supports(Feature::kVectorType, result->type())) {
        return {.issue = kImpossible};
      }
    }
    if (recipe.Has(kElementwise) || recipe.AccessesMemory()) {
      const auto* memory = dyn_cast<VPMemoryRecipe>(&recipe);
      Price price = memory ? MemoryPrice(*memory) : ElementwisePrice(recipe);
      const bool is_vector = recipe.form() == Form::kVector;
      if (!is_vector && recipe.mask()) price += Scalar(2);
      return recipe.form() == Form::kLanes ? price * LanesOf(recipe) : price;
    }
    return OtherPrice(recipe);
  }

 private:
  // Whether x86 gets `value`, an extended field, by a shift and a mask of whole records.
  bool IsFieldInPlace(const VPValue* value) const {
    const VPRecipe* extension = DefinedBy(value, Opcode::kZExt);
    const VPRecipe* group =
        extension ? DefinedBy(extension->operand(0), Opcode::kLoadGroup) : nullptr;
    return triple().isX86() && group && Registers(value) == 1 &&
           group->Get(Attr::kFactor) * group->result()->bits() == value->bits();
  }

  // x86 without mask registers has no way to shuffle a mask of more than 32 lanes.
  bool IsAssembledByBits(const VPValue* mask) const {
    const VPRecipe* whole = DefinedBy(mask, Opcode::kConcat);
    return triple().isX86() && !machine().mask_registers && mask->bits() == 1 &&
           ExpectedLanes(mask->type().lanes) > 32 &&
           DefinedBy(whole ? whole->operand(0) : mask, Opcode::kShuffle);
  }

  double LanesOf(const VPRecipe& recipe) const {
    double lanes = 1;
    auto cover = [&](const VPValue* value) {
      lanes = std::max(lanes, ExpectedLanes(value->type().lanes));
    };
    llvm::for_each(recipe.operands(), cover);
    llvm::for_each(recipe.results(), cover);
    return lanes;
  }

  Price Scalar(double operations, double latency = 1) const {
    return {.issue = operations / tuning().issue_width, .latency = latency};
  }

  Price Vector(double operations, const VPValue* like, double latency = 1) const {
    const bool is_wide = triple().isX86() && std::min(BitsIn(like), RegisterBits(like)) > 256;
    Price price = Scalar(operations, latency);
    price.vector = operations / (is_wide ? tuning().wide_vector_ports : tuning().vector_ports);
    return price;
  }

  Price Shuffles(double operations, const VPValue* like) const {
    Price price = Vector(operations, like, 3);
    price.shuffle = operations / tuning().shuffle_ports;
    return price;
  }

  // The instructions per register for a splice, or for a shuffle that stays within 128-bit blocks
  // and takes nothing but a constant from a second vector. LLVM prices both as general shuffles.
  std::optional<double> X86ShuffleSteps(const VPRecipe& recipe) const {
    const VPValue* source = recipe.operand(0);
    const unsigned bits = source->bits();
    if (!triple().isX86() || !Has("ssse3") || bits < 8 || bits > 64 ||
        source->type() != recipe.result()->type()) {
      return std::nullopt;
    }
    if (recipe.Is(Opcode::kSplice)) {
      const bool is_one = BitsIn(source) <= 128 || !Has("avx2") ||
                          recipe.Get(Attr::kOffset) * bits % 128 == 0 ||
                          (Has("avx512vl") && bits >= 32);
      return is_one ? 1 : 2;
    }
    if (recipe.num_operands() == 2 && !DefinedBy(recipe.operand(1), Opcode::kBroadcast))
      return std::nullopt;
    const size_t lanes = recipe.list().size();
    for (auto [to, from] : llvm::enumerate(recipe.list())) {
      if (from >= 0 && from % lanes * bits / 128 != to * bits / 128) return std::nullopt;
    }
    return 1;
  }

  // LLVM's hooks are slow, and the candidates of a loop ask the same again and again.
  double LlvmCost(const VPRecipe& recipe) const {
    std::vector<int64_t> key = {static_cast<int64_t>(recipe.opcode()),
                                recipe.Get(Attr::kPredicate),
                                recipe.Get(Attr::kIntrinsic),
                                recipe.Get(Attr::kCombiner),
                                recipe.Get(Attr::kFactor),
                                recipe.Is(Opcode::kSplice) ? recipe.Get(Attr::kOffset) : 0};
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
    if (is_new) entry->second = LlvmCostOf(recipe, tti());
    return entry->second;
  }

  Price FloatDivision(const VPRecipe& recipe) const {
    const VPValue* result = recipe.result();
    const double bits = result->type().IsVector() ? BitsIn(result) : 128;
    Price price = Scalar(std::ceil(bits / RegisterBits(result)), result->bits() > 32 ? 15 : 12);
    const double units = std::max(bits, tuning().divider_bits) / 128;
    price.divider = tuning().float_division == 0
                        ? std::max(LlvmCost(recipe), bits / 64)
                        : tuning().float_division * units * (result->bits() > 32 ? 1.5 : 1);
    return price;
  }

  Price IntegerDivision(const VPRecipe& recipe) const {
    const VPValue* result = recipe.result();
    if (tuning().integer_division == 0) {
      return Scalar(1, 12) + Price{.divider = 4 * LlvmCost(recipe)};
    }
    Price one = Scalar(4, 16) +
                Price{.divider = tuning().integer_division * (result->bits() > 32 ? 1.7 : 1)};
    if (!result->type().IsVector()) return one;
    return (one + Shuffles(4, result)) * ExpectedLanes(result->type().lanes);
  }

  Price ElementwisePrice(const VPRecipe& recipe) const {
    const VPValue* result = recipe.result();
    const bool is_vector = result->type().IsVector();
    const bool is_float = result->scalar_type()->isFloatingPointTy();
    switch (recipe.opcode()) {
      case Opcode::kFreeze:
      case Opcode::kBitCast:
        return Scalar(0.1, 0);
      case Opcode::kGep:
        // Addressing modes take most of a scalar address, and of a gather's.
        return is_vector && recipe.operand(0)->type().IsVector()
                   ? Vector(2 * Registers(result), result)
                   : Scalar(0.25, 0);
      case Opcode::kCall:
        return Scalar(is_vector ? 60 * Registers(result) : 40, 30);
      case Opcode::kNot:
        return is_vector ? Vector(0.3 * Registers(result), result) : Scalar(0.3);
      case Opcode::kBlend:
        return is_vector ? Vector(recipe.num_operands() * Registers(result), result)
                         : Scalar(recipe.num_operands() / 2.0);
      case Opcode::kFDiv:
        return FloatDivision(recipe);
      case Opcode::kUDiv:
      case Opcode::kSDiv:
      case Opcode::kURem:
      case Opcode::kSRem:
        if (!AsInteger(recipe.operand(1))) return IntegerDivision(recipe);
        if (!is_vector) return Scalar(recipe.Is(Opcode::kUDiv) ? 2 : 4, 5);
        break;
      default:
        break;
    }
    const int64_t intrinsic = recipe.Get(Attr::kIntrinsic);
    if (intrinsic == llvm::Intrinsic::sqrt) return FloatDivision(recipe);
    if (is_vector && result->bits() == 1 && recipe.operand(0)->bits() == 1)
      return Vector(Registers(result), result);

    const bool is_move = recipe.Is(Opcode::kSelect) || recipe.Is(Opcode::kFNeg) ||
                         intrinsic == llvm::Intrinsic::fabs;
    double latency = is_float && !is_move ? tuning().float_latency : 1;
    if (recipe.Is(Opcode::kMul)) latency = !is_vector ? 3 : result->bits() <= 16 ? 5 : 10;
    if (recipe.Is(Opcode::kFCmp)) latency = 3;
    double cost = std::max(LlvmCost(recipe), 0.1);
    // LLVM counts `pmulld` as up to four operations, and no processor needs more than two.
    if (is_vector && recipe.Is(Opcode::kMul) && result->bits() == 32 && Has("avx2"))
      cost = std::min(cost, 2 * Registers(result));
    if (!is_vector) {
      const bool uses_vector_unit =
          is_float || recipe.operand(0)->scalar_type()->isFloatingPointTy();
      return uses_vector_unit ? Vector(cost, result, latency)
                              : Scalar(cost, latency * std::min(cost, 1.0));
    }
    const bool resizes = recipe.Has(kCast) && recipe.operand(0)->bits() != result->bits() &&
                         recipe.operand(0)->bits() > 1;
    const double registers = Registers(recipe.operand(0));
    if (resizes && recipe.Is(Opcode::kTrunc) && registers > 1 && triple().isX86() &&
        Has("sse4.1") && !machine().mask_registers) {
      // Each register is masked; packs join them, and the halves of the result are put in order.
      const double packs = registers + (BitsIn(result) < machine().vector_bits ? 1 : 0);
      return Shuffles(packs, result) + Vector(registers, result);
    }
    if (resizes && IsFieldInPlace(result)) return Vector(1.5, result);
    if (resizes) return Shuffles(std::max(cost, Registers(result)), result);
    // Only some of the vector ports multiply, shift and add floats.
    const bool is_simple = latency == 1 && !recipe.Is(Opcode::kShl) && !recipe.Is(Opcode::kLShr) &&
                           !recipe.Is(Opcode::kAShr);
    Price price = Vector(cost, result->bits() == 1 ? recipe.operand(0) : result, latency);
    if (!is_simple) price.vector = std::max(price.vector, cost / 2.5);
    if (recipe.Is(Opcode::kSelect) && !machine().mask_registers && triple().isX86())
      price = price * 1.5;
    return price;
  }

  Price Accesses(const VPMemoryRecipe& recipe, double count) const {
    Price price =
        Scalar(recipe.MayRead() ? 0.7 * count : count, recipe.MayRead() ? kLoadLatency : 1);
    price.memory = count * (recipe.MayRead() ? tuning().load : tuning().store);
    return price;
  }

  // A vector that is not aligned straddles two cache lines the more often the longer it is.
  Price WideAccesses(const VPMemoryRecipe& recipe, double bits, bool masked) const {
    const double register_bits = RegisterBits(recipe.data());
    const double count = std::ceil(bits / register_bits);
    Price price = Accesses(recipe, count);
    const double straddling = masked && recipe.MayWrite() ? 3 : 0.9;
    price.memory *= 1 + std::pow(std::min(bits, register_bits) / 512, 2) * straddling;
    if (masked && !machine().mask_registers) {
      price += Vector(2 * count, recipe.data());
      if (recipe.MayWrite()) price.memory = std::max(price.memory, count * tuning().masked_store);
    } else if (masked && triple().isX86()) {
      price += Vector(count, recipe.data(), 0);
    }
    return price;
  }

  Price GroupPrice(const VPMemoryRecipe& recipe) const {
    const VPValue* data = recipe.data();
    const double factor = recipe.Get(Attr::kFactor);
    const double fields = recipe.list().size();
    const bool masked = recipe.mask() || (recipe.MayWrite() && fields < factor);
    const double bits = BitsIn(data) * factor;
    const double registers = std::ceil(bits / RegisterBits(data));
    const bool stays_in_place =
        recipe.MayRead() && llvm::all_of(recipe.results(), [&](const VPValue* field) {
          return field->HasUses() && llvm::all_of(field->users(), [&](const VPRecipe* user) {
                   return user->num_results() == 1 && IsFieldInPlace(user->result());
                 });
        });
    if (stays_in_place) return WideAccesses(recipe, bits, masked);
    // LLVM's tables for x86 price most shapes as a scalar access per element.
    const double bound =
        triple().isX86() && Has("ssse3")
            ? fields * registers * (data->bits() < 32 && !Has("avx512vbmi") ? 1.5 : 1) +
                  (recipe.mask() ? registers : 0)
            : kImpossible;
    const double shuffles = std::clamp(LlvmCost(recipe) - registers, fields * Registers(data) / 2,
                                       std::max(bound, fields * Registers(data)));
    // x86 spreads a mask over the fields of its records almost bit by bit, on few of its ports.
    const Price spreading = {
        .issue = triple().isX86() && recipe.mask() ? factor * LanesOf(recipe) / 4 : 0};
    return WideAccesses(recipe, bits, masked) + Shuffles(shuffles, data) + spreading;
  }

  Price PackedPrice(const VPMemoryRecipe& recipe) const {
    const VPValue* data = recipe.data();
    if (Supports(Feature::kCompress, data->type())) {
      return WideAccesses(recipe, BitsIn(data), true) + Shuffles(2 * Registers(data), data) +
             Scalar(3 * Registers(data));
    }
    if (data->type().lanes.isScalable() || triple().isRISCV()) return Scalar(LlvmCost(recipe));
    const double lanes = LanesOf(recipe);
    // A loop over the lanes that are on, whose end is hard to predict.
    if (!recipe.history() || !(Has("ssse3") || triple().isAArch64())) return Scalar(4 * lanes + 30);
    // A row of a table and a shuffle for each piece.
    const double piece_bits = data->bits() >= 32 && Has("avx2") ? 256 : 128;
    const double pieces = std::ceil(std::max(lanes / 8, BitsIn(data) / piece_bits));
    Price price =
        (Accesses(recipe, 1) + Shuffles(2, data) + Scalar(triple().isX86() ? 4 : 9)) * pieces +
        Scalar(3);
    // To save its history, a store waits until the previous one has reached the cache.
    if (recipe.MayWrite()) price.divider = 18;
    return price;
  }

  Price MemoryPrice(const VPMemoryRecipe& recipe) const {
    const VPValue* data = recipe.data();
    if (!data->type().IsVector()) return Accesses(recipe, 1);
    switch (recipe.opcode()) {
      case Opcode::kLoadGroup:
      case Opcode::kStoreGroup:
        return GroupPrice(recipe);
      case Opcode::kGather:
      case Opcode::kScatter: {
        const double per_lane = recipe.MayRead() ? tuning().gather : tuning().scatter;
        const double cycles = per_lane == 0 ? LlvmCost(recipe) / 2
                                            : per_lane * (ExpectedLanes(data->type().lanes) + 1);
        return Vector(4 * Registers(data), data, 20) + Price{.memory = cycles};
      }
      case Opcode::kCompressStore:
      case Opcode::kExpandLoad:
        return PackedPrice(recipe);
      default:
        return WideAccesses(recipe, BitsIn(data), recipe.mask());
    }
  }

  Price OtherPrice(const VPRecipe& recipe) const {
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
        return Scalar(0.05, 0);
      case Opcode::kInduction:
        // Addresses with constant strides share an index register.
        return Scalar(
            result->scalar_type()->isPointerTy() && AsInteger(recipe.operand(1)) ? 0.1 : 1, 0);
      case Opcode::kScalarSteps:
        return Scalar(AsInteger(recipe.operand(1)) && result->scalar_type()->isPointerTy() ? 0.1
                                                                                           : 1) *
               LanesOf(recipe);
      case Opcode::kWidenInduction:
      case Opcode::kWidenCanonicalIV:
        return Vector(Registers(result), result);
      case Opcode::kActiveLaneMask:
        return Supports(Feature::kLaneMask, result->type()) ? Scalar(1)
                                                            : Scalar(3) + Shuffles(2, result);
      case Opcode::kBroadcast:
        return isa<VPConstant>(first)
                   ? Scalar(1)
                   : Shuffles(DefinedBy(first, Opcode::kLoad) ? 0.2 : 1.5, result);
      case Opcode::kBuild:
      case Opcode::kPack:
        if (llvm::all_of(recipe.operands(), llvm::IsaPred<VPConstant>)) return Scalar(1);
        return Shuffles(LanesOf(recipe), result);
      case Opcode::kUnpack: {
        if (first->bits() == 1) return Scalar(2 * recipe.num_operands(), 3);
        // A store takes its lane straight from the vector.
        const bool is_stored = result->HasOneUse() && result->SingleUser()->MayWrite() &&
                               result->uses().front().index == 0;
        return (Shuffles(0.6, first) + Vector(is_stored ? 0 : 1, first)) * LanesOf(recipe);
      }
      case Opcode::kExtract:
        if (first->type().IsVector() && AsInteger(recipe.operand(1)))
          return Shuffles(0.6, first) + Vector(1, first, 0);
        [[fallthrough]];
      case Opcode::kExtractLast:
      case Opcode::kInsert:
        return first->type().IsLanes() ? Scalar(0.1, 0) : Shuffles(2, first);
      case Opcode::kReverse:
      case Opcode::kSplice:
      case Opcode::kShuffle:
        if (const std::optional<double> steps = X86ShuffleSteps(recipe)) {
          return Shuffles(*steps * Registers(result), result);
        }
        return Shuffles(
            std::min(std::max(LlvmCost(recipe), 0.1),
                     triple().isX86() && Has("ssse3") ? 3 * Registers(result) : kImpossible),
            result);
      case Opcode::kSlide:
        return Scalar(2 * Registers(result), 15);
      case Opcode::kPermute: {
        if (!Supports(Feature::kPermute, first->type()))
          return Shuffles(3 * LanesOf(recipe), result);
        const double pieces = TablePieces(first->type());
        return (Shuffles(pieces, result) + Vector(2 * (pieces - 1), result, 0)) * Registers(result);
      }
      case Opcode::kReinterpret:
        if (IsAssembledByBits(first)) return Scalar(3 * LanesOf(recipe));
        return first->type().IsVector() == result->type().IsVector() ? Scalar(0.1, 0)
                                                                     : Vector(1, first, 3);
      case Opcode::kReduce:
        return Vector(LlvmCost(recipe) + 1, first, 12);
      case Opcode::kReduceOrdered: {
        const double lanes = LanesOf(recipe);
        return (Shuffles(std::isinf(LlvmCost(recipe)) ? kImpossible : 1, first) +
                Vector(1, first)) *
                   lanes +
               Price{.latency = lanes * tuning().float_latency - 4};
      }
      case Opcode::kAny:
      case Opcode::kCountActive:
      case Opcode::kFirstActiveLane:
      case Opcode::kLastActiveLane:
        return first->type().IsVector()
                   ? Vector(Registers(first), first, 3) + Scalar(recipe.Is(Opcode::kAny) ? 0.1 : 1)
                   : Scalar(0.05, 0);
      case Opcode::kDot: {
        const VPValue* factor = recipe.operand(1);
        const bool is_mixed = recipe.HasFlags(kSignedA) != recipe.HasFlags(kSignedB);
        const bool is_direct =
            !triple().isX86() ||
            (factor->bits() == 16 ? recipe.HasFlags(kSignedA | kSignedB)
                                  : is_mixed && (Has("avx512vnni") || Has("avxvnni")));
        return Vector(is_direct ? 1.5 : 7, factor, 3) * Registers(factor);
      }
      case Opcode::kSumAbsDiff:
        return (Shuffles(1, recipe.operand(1)) + Vector(1, recipe.operand(1))) *
                   Registers(recipe.operand(1)) +
               Price{.latency = -3};
      case Opcode::kBranchOnMask:
        return Scalar(1.5);
      case Opcode::kBranchOnCount:
        return Scalar(2);
      case Opcode::kSwitch:
        return Scalar(2 + std::log2(recipe.num_operands()));
      default:
        return Scalar(1);
    }
  }

  mutable std::map<std::vector<int64_t>, double> llvm_costs_;
};

}  // namespace

std::unique_ptr<Target> MakeLlvmTarget(const TTI& tti, const PlanInfo& info) {
  return std::make_unique<LlvmTarget>(tti, info);
}

bool GainsFromWideVectors(llvm::StringRef cpu) {
  return cpu == "icelake-server" || cpu.contains("rapids");
}

}  // namespace vplan
