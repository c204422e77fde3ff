// Where LLVM's prices for generic IR are wrong on x86.

#include "vplan/ir/pattern.h"
#include "vplan/target/pricer.h"
#include "vplan/target/x86/x86.h"

namespace vplan {
namespace {

// Whether a shuffle takes lane `source(l)` for each lane l that matters.
bool Follows(const VPRecipe& shuffle, llvm::function_ref<int(int)> source) {
  return llvm::all_of(llvm::enumerate(shuffle.list()), [&](const auto& pick) {
    return pick.value() < 0 || pick.value() == source(static_cast<int>(pick.index()));
  });
}

// Whether it is `punpckl` or `punpckh` of any unit, or the like on halves of registers.
bool Interleaves(const VPRecipe& shuffle) {
  const int lanes = static_cast<int>(shuffle.list().size());
  const int second = static_cast<int>(shuffle.operand(0)->type().lanes.getKnownMinValue());
  const int block = std::min<int>(lanes, 128 / shuffle.result()->bits());
  for (int unit = 1; unit < lanes; unit *= 2) {
    const int span = unit < block ? block : lanes;
    for (const int half : {0, span / 2}) {
      if (Follows(shuffle, [&](int to) {
            return to - to % span + half + to % span / (2 * unit) * unit + to % unit +
                   to / unit % 2 * second;
          }))
        return true;
    }
  }
  return false;
}

// The instructions per register for a shuffle that SSE2 can do.
std::optional<double> PlainShuffleSteps(const VPRecipe& recipe) {
  if (!recipe.Is(Opcode::kShuffle) || recipe.result()->bits() < 8 || recipe.result()->bits() > 64)
    return std::nullopt;
  if (recipe.num_operands() == 2) return Interleaves(recipe) ? std::optional(1) : std::nullopt;
  return Follows(recipe, [](int to) { return to; }) ? std::optional(0) : std::nullopt;
}

// The instructions per register for a splice, or for a shuffle that stays within 128-bit blocks
// and takes nothing but a constant from a second vector. LLVM prices both as general shuffles.
std::optional<double> SimpleShuffleSteps(const Pricer& pricer, const VPRecipe& recipe) {
  const VPValue* source = recipe.operand(0);
  const unsigned bits = source->bits();
  if (bits < 8 || bits > 64 || source->type() != recipe.result()->type()) return std::nullopt;
  if (const auto* splice = dyn_cast<VPSpliceRecipe>(&recipe)) {
    const bool is_one = pricer.BitsIn(source) <= 128 || !pricer.isa().Has("avx2") ||
                        splice->carried() * bits % 128 == 0 ||
                        (pricer.isa().Has("avx512vl") && bits >= 32);
    return is_one ? 1 : 2;
  }
  if (recipe.num_operands() == 2 && !Match(recipe.operand(1), Broadcast(Any())))
    return std::nullopt;
  const size_t lanes = recipe.list().size();
  for (auto [to, from] : llvm::enumerate(recipe.list())) {
    if (from >= 0 && from % lanes * bits / 128 != to * bits / 128) return std::nullopt;
  }
  return 1;
}

Price ShufflePrice(const Pricer& pricer, const VPRecipe& recipe) {
  const double registers = pricer.Registers(recipe.result());
  const std::optional<double> steps = SimpleShuffleSteps(pricer, recipe);
  return pricer.Shuffles(
      steps ? *steps * registers : std::min(pricer.LlvmOperations(recipe), 3 * registers),
      recipe.result());
}

Price GroupPrice(const Pricer& pricer, const VPMemoryRecipe& group) {
  const VPValue* data = group.data();
  const double registers = pricer.RecordRegisters(group);
  // LLVM's tables price most shapes as a scalar access per element.
  const double per_field = data->bits() < 32 && !pricer.isa().Has("avx512vbmi") ? 1.5 : 1;
  // The fields of a long record share the first steps of a transposition.
  const double fields = std::min<double>(group.list().size(), 9);
  double most_shuffles = fields * registers * per_field + (group.mask() ? registers : 0);
  // Without `pshufb`, narrow fields can only be unpacked in pairs.
  if (!pricer.isa().Has("ssse3") && (data->bits() < 32 || group.fields() > 2)) {
    const bool unpacks = group.MayWrite() && !group.mask() &&
                         std::ssize(group.list()) == group.fields() &&
                         llvm::isPowerOf2_64(group.fields());
    most_shuffles = unpacks ? registers * llvm::Log2_64(group.fields()) : kImpossible;
  }
  // A mask is spread over the fields of its records almost bit by bit, on few of the ports.
  const Price spreading = {.issue = group.mask() ? group.fields() * pricer.LanesOf(group) / 4 : 0};
  return pricer.Group(group, most_shuffles) + spreading;
}

// Each register is masked; packs join them, and the halves of the result are put in order.
Price PackPrice(const Pricer& pricer, const VPRecipe& trunc) {
  const VPValue* result = trunc.result();
  const double registers = pricer.Registers(trunc.operand(0));
  const double packs = registers + (pricer.BitsIn(result) < pricer.machine().vector_bits ? 1 : 0);
  return pricer.Shuffles(packs, result) + pricer.Vector(registers, result);
}

bool MultipliesHalves(const VPRecipe& product) {
  auto are_all = [&](Opcode extension) {
    return llvm::all_of(product.operands(), [&](const VPValue* factor) {
      if (const VPRecipe* splat = DefinedBy(factor, Opcode::kBroadcast)) factor = splat->operand(0);
      if (const llvm::APInt* constant = AsInteger(factor))
        return extension == Opcode::kSExt ? constant->isSignedIntN(32) : constant->isIntN(32);
      return DefinedBy(factor, extension) && factor->def()->operand(0)->bits() <= 32;
    });
  };
  return are_all(Opcode::kSExt) || are_all(Opcode::kZExt);
}

// Without mask registers there is no way to shuffle a mask of more than 32 lanes.
bool IsAssembledByBits(const VPValue* mask) {
  const Pattern shuffle = RecipeOf(Opcode::kShuffle);
  return mask->bits() == 1 && mask->type().lanes.getKnownMinValue() > 32 &&
         Match(mask, Either(shuffle, RecipeOf(Opcode::kConcat, shuffle)));
}

}  // namespace

bool IsFieldInPlace(const Pricer& pricer, const VPValue* value) {
  VPValue* field = nullptr;
  return Match(value, ZExt(As(Bind(field), RecipeOf(Opcode::kLoadGroup)))) &&
         pricer.Registers(value) == 1 &&
         DefinedBy<VPMemoryRecipe>(field)->fields() * field->bits() == value->bits();
}

Price X86Price(const Pricer& pricer, const VPRecipe& recipe) {
  if (recipe.form() != Form::kVector) return GenericPrice(pricer, recipe);
  const Isa& isa = pricer.isa();
  const bool has_masks = pricer.machine().mask_registers > 0;
  switch (recipe.opcode()) {
    case Opcode::kMul:
      // `pmuldq` and `pmuludq` take the low halves of their lanes.
      if (recipe.result()->bits() == 64 && isa.Has("sse4.1") && MultipliesHalves(recipe))
        return pricer.Arithmetic(recipe, pricer.Registers(recipe.result()));
      if (recipe.result()->bits() != 32 || !isa.Has("avx2")) break;
      // LLVM counts `pmulld` as up to four operations, and no processor needs more than two.
      return pricer.Arithmetic(
          recipe, std::min(pricer.LlvmOperations(recipe), 2 * pricer.Registers(recipe.result())));
    case Opcode::kTrunc:
      if (has_masks || !isa.Has("sse4.1") || pricer.Registers(recipe.operand(0)) <= 1) break;
      return PackPrice(pricer, recipe);
    case Opcode::kZExt:
    case Opcode::kSExt:
      if (IsFieldInPlace(pricer, recipe.result())) return pricer.Vector(1.5, recipe.result());
      // `pshufb` also clears bytes.
      if (Match(recipe.result(), ZExt(RecipeOf(Opcode::kShuffle))) && isa.Has("ssse3") &&
          recipe.operand(0)->HasOneUse() && recipe.operand(0)->def()->num_operands() == 1 &&
          pricer.BitsIn(recipe.result()) <= 128)
        return pricer.Shuffles(0.25, recipe.result());
      // LLVM counts two operations for a `vpmovzx` or a `vpmovsx` that fills 256 bits.
      if (!isa.Has("avx2") || recipe.operand(0)->bits() < 8 ||
          pricer.Registers(recipe.result()) > 1)
        break;
      return pricer.Arithmetic(recipe, 1);
    case Opcode::kIntrinsic:
      // LLVM prices these as vector code, but its backend goes lane by lane.
      if (recipe.Get(Attr::kIntrinsic) == llvm::Intrinsic::fptosi_sat ||
          recipe.Get(Attr::kIntrinsic) == llvm::Intrinsic::fptoui_sat)
        return pricer.Scalar(7 * pricer.LanesOf(recipe));
      if (recipe.Get(Attr::kIntrinsic) != llvm::Intrinsic::bswap || isa.Has("ssse3") ||
          recipe.result()->bits() == 16)
        break;
      // The bytes are unpacked to words, shuffled in halves and packed again.
      return pricer.Shuffles(7 * pricer.Registers(recipe.result()), recipe.result());
    case Opcode::kBuild:
    case Opcode::kPack:
      // Each bit is moved to a mask register, shifted twice, and merged under a constant.
      if (!has_masks || recipe.result()->bits() != 1) break;
      return pricer.Shuffles(5 * pricer.LanesOf(recipe), recipe.result());
    case Opcode::kSelect:
      if (has_masks || recipe.result()->bits() == 1) break;
      return GenericPrice(pricer, recipe) * 1.5;
    case Opcode::kLoadGroup:
    case Opcode::kStoreGroup:
      return GroupPrice(pricer, cast<VPMemoryRecipe>(recipe));
    case Opcode::kReverse:
    case Opcode::kSplice:
    case Opcode::kShuffle:
      if (const std::optional<double> steps = PlainShuffleSteps(recipe))
        return pricer.Shuffles(*steps * pricer.Registers(recipe.result()), recipe.result());
      if (!isa.Has("ssse3")) break;
      return ShufflePrice(pricer, recipe);
    case Opcode::kReinterpret:
      if (has_masks || !IsAssembledByBits(recipe.operand(0))) break;
      return pricer.Scalar(3 * pricer.LanesOf(recipe));
    default:
      break;
  }
  return GenericPrice(pricer, recipe);
}

}  // namespace vplan
