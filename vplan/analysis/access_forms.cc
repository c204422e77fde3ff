#include "vplan/analysis/access_forms.h"

#include "vplan/ir/combiner.h"
#include "vplan/ir/pattern.h"

namespace vplan {

std::optional<MemoryUpdate> MemoryUpdate::Of(VPMemoryRecipe& store) {
  VPRecipe* step = store.MayWrite() ? store.data()->def() : nullptr;
  const std::optional<Combiner> combiner = step ? CombinerOf(*step) : std::nullopt;
  if (!combiner || !step->result()->HasOneUse() || !store.data()->scalar_type()->isIntegerTy()) {
    return std::nullopt;
  }
  for (const unsigned side : {0, 1}) {
    auto* load = DefinedBy<VPMemoryRecipe>(step->operand(side));
    if (load && load->address() == store.address() && load->result()->HasOneUse()) {
      return MemoryUpdate{load, step, &store, *combiner, step->operand(1 - side)};
    }
  }
  return std::nullopt;
}

std::optional<BitUpdate> BitUpdate::Of(VPMemoryRecipe& store) {
  if (const std::optional<MemoryUpdate> update = MemoryUpdate::Of(store)) return BitUpdate{*update};
  VPValue* old = nullptr;
  VPValue* cleared = nullptr;
  VPValue* term = nullptr;
  if (!store.MayWrite() ||
      !Match(store.data(), Or(And(Bind(old), Xor(Bind(cleared), kAllOnes)), Bind(term))))
    return std::nullopt;
  VPRecipe* step = store.data()->def();
  auto* load = DefinedBy<VPMemoryRecipe>(old);
  if (!load || load->address() != store.address() || !old->HasOneUse() ||
      !step->operand(0)->HasOneUse() || !store.data()->HasOneUse())
    return std::nullopt;
  return BitUpdate{{load, step, &store, Combiner::kOr, term}, step->operand(0)->def(), cleared};
}

std::optional<TableLookup> TableLookup::Of(const VPMemoryRecipe& load) {
  VPValue* base = nullptr;
  VPValue* index = nullptr;
  if (!load.MayRead() || load.data()->scalar_type()->isPointerTy() ||
      !Match(load.address(), Gep(Bind(base), Bind(index))) ||
      load.address()->def()->Get(Attr::kScale) != load.element_bytes()) {
    return std::nullopt;
  }
  const auto* table = dyn_cast<VPExternalDef>(base);
  const llvm::StringRef bytes = table ? llvm::StringRef(table->description().contents) : "";
  // Only the end of a constant bounds a signed index.
  if (bytes.empty() ? DefinedBy(index, Opcode::kZExt) != nullptr : IsExtension(index))
    index = index->def()->operand(0);
  if (!base->IsDefinedOutsideLoops()) return std::nullopt;
  return TableLookup{base, bytes, load.element_bytes(), index};
}

uint64_t TableLookup::Entry(size_t number) const {
  uint64_t bits = 0;
  for (const char byte : llvm::reverse(bytes.substr(number * entry_bytes, entry_bytes)))
    bits = bits << 8 | static_cast<uint8_t>(byte);
  return bits;
}

uint64_t TableLookup::EntriesNeeded(const Ranges& ranges) const {
  const uint64_t in_table = bytes.empty() ? UINT32_MAX : bytes.size() / entry_bytes;
  return std::min(in_table, ranges.Of(index).getUnsignedMax().getLimitedValue(in_table) + 1);
}

bool CanStayDivided(const VPMemoryRecipe& access, const VPRegionBlock& loop) {
  const llvm::ElementCount lanes = loop.loop().lanes();
  return access.bit_order() || (lanes.isFixed() && llvm::isPowerOf2_32(lanes.getFixedValue()) &&
                                (!access.mask() || lanes.getFixedValue() <= access.divisor()));
}

std::optional<llvm::SetVector<VPRecipe*>> SerialWork(
    const VPRegionBlock& loop, llvm::function_ref<bool(const VPRecipe&)> pick) {
  llvm::SetVector<VPRecipe*> work;
  for (VPRecipe* recipe : RecipesIn(loop)) {
    const bool follows = llvm::any_of(
        recipe->operands(), [&](const VPValue* operand) { return work.contains(operand->def()); });
    if (pick(*recipe) || (follows && recipe->Has(kElementwise) && recipe->IsPure())) {
      work.insert(recipe);
    }
  }
  for (const VPRecipe* recipe : work) {
    for (const VPValue* result : recipe->results()) {
      if (!llvm::all_of(result->users(), [&](VPRecipe* user) { return work.contains(user); })) {
        return std::nullopt;
      }
    }
  }
  return work;
}

const VectorVariant* FindVariant(const VPRecipe& call, llvm::ElementCount vf) {
  const auto* callee = dyn_cast<VPExternalDef>(call.operand(0));
  const VectorVariant* found = nullptr;
  for (const VectorVariant& variant : call.plan().info().variants) {
    if (!callee || variant.scalar != &callee->description() ||
        !vf.hasKnownScalarFactor(variant.lanes) || (call.mask() && !variant.masked))
      continue;
    auto rank = [](const VectorVariant& of) {
      return std::pair(of.lanes.getKnownMinValue(), !of.masked);
    };
    if (!found || rank(variant) > rank(*found)) found = &variant;
  }
  return found;
}

}  // namespace vplan
