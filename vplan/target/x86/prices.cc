// Where LLVM's prices for generic IR are wrong on x86.

#include "vplan/ir/pattern.h"
#include "vplan/target/pricer.h"
#include "vplan/target/x86/x86.h"

namespace vplan {
namespace {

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
      if (recipe.result()->bits() != 32 || !isa.Has("avx2")) break;
      // LLVM counts `pmulld` as up to four operations, and no processor needs more than two.
      return pricer.Arithmetic(
          recipe, std::min(pricer.LlvmOperations(recipe), 2 * pricer.Registers(recipe.result())));
    case Opcode::kTrunc:
      if (has_masks || !isa.Has("sse4.1") || pricer.Registers(recipe.operand(0)) <= 1) break;
      return PackPrice(pricer, recipe);
    case Opcode::kZExt:
      if (!IsFieldInPlace(pricer, recipe.result())) break;
      return pricer.Vector(1.5, recipe.result());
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
    case Opcode::kSelect:
      if (has_masks || recipe.result()->bits() == 1) break;
      return GenericPrice(pricer, recipe) * 1.5;
    case Opcode::kLoadGroup:
    case Opcode::kStoreGroup:
      return GroupPrice(pricer, cast<VPMemoryRecipe>(recipe));
    case Opcode::kReverse:
    case Opcode::kSplice:
    case Opcode::kShuffle:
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
