#include "vplan/frontend/accesses.h"

#include <numeric>

#include "llvm/IR/IntrinsicInst.h"
#include "vplan/frontend/screen.h"

namespace vplan {
namespace {

constexpr uint64_t kMaxPieces = 8;
constexpr uint64_t kMaxPieceBytes = 8;

}  // namespace

std::optional<int64_t> PieceBytesOf(const llvm::Instruction& instruction) {
  const auto* call = dyn_cast<llvm::MemIntrinsic>(&instruction);
  const auto* length = call ? dyn_cast<llvm::ConstantInt>(call->getLength()) : nullptr;
  auto is_plain = [](const llvm::Use& argument) { return IsSupportedType(argument->getType()); };
  if (!length || length->isZero() || call->isVolatile() || !llvm::all_of(call->args(), is_plain))
    return std::nullopt;
  const uint64_t bytes = length->getLimitedValue();
  const uint64_t largest = std::gcd(bytes, kMaxPieceBytes);
  // The alignment tells the size of the fields.
  for (const uint64_t piece :
       {std::min(largest, call->getDestAlign().valueOrOne().value()), largest}) {
    if (bytes / piece <= kMaxPieces) return piece;
  }
  return std::nullopt;
}

void AccessImporter::Import(llvm::Instruction& access, VPBuilder& builder) {
  if (auto* load = dyn_cast<llvm::LoadInst>(&access)) {
    const Parts parts =
        Load({access, load->getPointerOperand(), load->getAlign().value()},
             load->getType()->getScalarType(), IsPair(load->getType()) ? 2 : 1, builder);
    for (VPValue* part : parts) part->def()->result()->set_name(access.getName().str());
    values_.Set(load, parts);
    loads_.emplace_back(load, parts);
    return;
  }
  if (const auto* store = dyn_cast<llvm::StoreInst>(&access)) {
    // The address comes first among the live-ins.
    values_.Get(store->getPointerOperand());
    return Store({access, store->getPointerOperand(), store->getAlign().value()},
                 values_.Get(store->getValueOperand()), builder);
  }
  const auto& call = cast<llvm::MemIntrinsic>(access);
  const int64_t piece = *PieceBytesOf(call);
  const int64_t count = cast<llvm::ConstantInt>(call.getLength())->getSExtValue() / piece;
  llvm::Type* type = builder.plan().IntType(8 * piece);
  Parts pieces;
  if (const auto* copy = dyn_cast<llvm::MemTransferInst>(&call)) {
    pieces = Load({access, copy->getRawSource(), copy->getSourceAlign().valueOrOne().value()}, type,
                  count, builder);
  } else {
    VPValue* byte = values_.Get(cast<llvm::MemSetInst>(call).getValue()).front();
    VPValue* ones = builder.plan().GetInt(llvm::APInt::getSplat(8 * piece, llvm::APInt(8, 1)));
    pieces.assign(count, builder.Mul(builder.Resize(byte, type, false), ones));
  }
  Store({access, call.getRawDest(), call.getDestAlign().valueOrOne().value()}, pieces, builder);
}

void AccessImporter::Finish(const Facts& facts, llvm::AAResults& aliases, VPlan& plan) {
  alias_classes_.Separate(aliases, plan);
  for (const auto& [load, parts] : loads_) {
    if (!facts.IsSafe(*load)) continue;
    for (const VPValue* part : parts) part->def()->set_flags(kSafe);
  }
}

Parts AccessImporter::Load(const Row& row, llvm::Type* type, int64_t count, VPBuilder& builder) {
  Parts values;
  for (int64_t offset = 0; offset < count * BytesOf(type); offset += BytesOf(type)) {
    values.push_back(
        builder.Value(Opcode::kLoad, AddressIn(row, offset, builder), VPType::Scalar(type)));
    Describe(*values.back()->def(), row, offset);
  }
  return values;
}

void AccessImporter::Store(const Row& row, llvm::ArrayRef<VPValue*> values, VPBuilder& builder) {
  int64_t offset = 0;
  for (VPValue* value : values) {
    Describe(*builder.Create(Opcode::kStore, {value, AddressIn(row, offset, builder)}), row,
             offset);
    offset += BytesOf(value->scalar_type());
  }
}

VPValue* AccessImporter::AddressIn(const Row& row, int64_t offset, VPBuilder& builder) {
  return builder.Gep(values_.Get(row.address).front(), builder.Index(offset));
}

void AccessImporter::Describe(VPRecipe& recipe, const Row& row, int64_t offset) {
  recipe.Set(Attr::kAlign, llvm::MinAlign(row.align, offset));
  alias_classes_.Classify(row.access, row.address, recipe);
}

}  // namespace vplan
