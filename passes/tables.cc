#include "passes/tables.h"

namespace vplan {

std::optional<TableLookup> AsTableLookup(const VPMemoryRecipe& load) {
  const VPRecipe* gep = DefinedBy(load.address(), Opcode::kGep);
  const auto* table = gep ? dyn_cast<VPExternalDef>(gep->operand(0)) : nullptr;
  if (!table || table->description().contents.empty() || !load.MayRead() ||
      gep->Get(Attr::kScale) != load.element_bytes() || load.data()->scalar_type()->isPointerTy()) {
    return std::nullopt;
  }
  VPValue* index = gep->operand(1);
  if (DefinedBy(index, Opcode::kZExt) || DefinedBy(index, Opcode::kSExt))
    index = index->def()->operand(0);
  return TableLookup{table->description().contents, index};
}

VPValue* BuildTable(const TableLookup& lookup, llvm::Type* type, unsigned entries,
                    VPBuilder& builder) {
  const size_t size = BytesOf(type);
  llvm::Type* integer = builder.plan().IntType(BitsOf(type));
  llvm::SmallVector<VPValue*> values;
  for (size_t entry = 0; entry < entries; ++entry) {
    uint64_t bits = 0;
    for (const char byte : llvm::reverse(lookup.bytes.substr(entry * size, size)))
      bits = bits << 8 | static_cast<uint8_t>(byte);
    values.push_back(builder.plan().GetInt(integer, static_cast<int64_t>(bits)));
  }
  VPValue* table = builder.Value(Opcode::kBuild, values,
                                 VPType::Vector(integer, llvm::ElementCount::getFixed(entries)));
  return builder.Cast(Opcode::kBitCast, table, type);
}

}  // namespace vplan
