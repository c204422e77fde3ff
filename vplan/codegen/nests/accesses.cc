// Loads and stores: plain, masked at the edge of a range, lane by lane, and transposed.

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/MDBuilder.h"
#include "vplan/codegen/nests/tree_emitter.h"
#include "vplan/codegen/vectors.h"

namespace vplan::nest {
namespace {

using llvm::Value;
using Values = TreeEmitter::Values;

constexpr int64_t kCacheLine = 64;
constexpr unsigned kMaskBits = 256;

// Of the accesses in so many iterations from now on, the one with the lowest address.
Access LowestOf(const Access& access, Symbol index, unsigned count) {
  return access.IsReversed(index) ? access.With(index, Of(index) + Polynomial(count - 1)) : access;
}

}  // namespace

void TreeEmitter::OpenArrays() {
  llvm::LLVMContext& context = builder_.getContext();
  llvm::MDBuilder metadata(context);
  llvm::MDNode* domain = metadata.createAnonymousAliasScopeDomain();
  for (const Array& array : tree_.arrays) {
    alias_scopes_.push_back(metadata.createAnonymousAliasScope(domain));
    builder_.CreateNoAliasScopeDeclaration(llvm::MDNode::get(context, alias_scopes_.back()));
    bases_.push_back(array.base);
    if (array.scratch_bytes == 0) continue;
    // The stack grows only while the nest runs. To align the frame instead would cost a register.
    if (!stack_) stack_ = builder_.CreateStackSave();
    Value* space = builder_.CreateAlloca(builder_.getInt8Ty(),
                                         builder_.getInt64(array.scratch_bytes + kCacheLine));
    Value* address = builder_.CreatePtrToInt(space, builder_.getInt64Ty());
    bases_.back() = builder_.CreatePtrAdd(
        space, builder_.CreateAnd(builder_.CreateNeg(address), kCacheLine - 1));
  }
}

void TreeEmitter::CloseArrays() {
  if (stack_) builder_.CreateStackRestore(stack_);
}

bool TreeEmitter::IsPartial(const Access& access) const {
  return scope_.lanes->fill == Lanes::Fill::kPartial && !IsScratch(access);
}

Value* TreeEmitter::Load(const Access& access, Cell cell) {
  if (auto found = scope_.loaded.find({&access, cell}); found != scope_.loaded.end())
    return found->second;
  const llvm::Align align = AlignOf(access);
  auto load = [&](llvm::Type* type, Value* address) {
    return Annotate(builder_.CreateAlignedLoad(type, address, align), access);
  };
  if (!access.VariesWith(scope_.by_lane)) {
    Value* address = Address(access, cell);
    if (!access.mask) return load(access.type, address);
    Value* mask = Get(access.mask, cell);
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    Value* loaded = nullptr;
    Branch(mask, [&] { loaded = load(access.type, address); });
    llvm::PHINode* value = builder_.CreatePHI(access.type, 2);
    value->addIncoming(llvm::Constant::getNullValue(access.type), before);
    value->addIncoming(loaded, llvm::cast<llvm::Instruction>(loaded)->getParent());
    return value;
  }
  llvm::Type* type = Wide(access.type);
  const bool is_consecutive = access.IsConsecutive(scope_.lanes->index);
  if (!is_consecutive && !access.mask) {
    Value* vector = llvm::PoisonValue::get(type);
    for (unsigned lane = 0; lane < scope_.lanes->vf; ++lane) {
      vector = builder_.CreateInsertElement(
          vector, load(access.type, LaneAddress(access, cell, lane)), lane);
    }
    return vector;
  }
  Value* mask = Mask(access, cell, RangeOf(access.VariesWith(scope_.by_row), cell));
  Value* address = is_consecutive ? Address(access, cell) : Addresses(access, cell);
  if (!mask) return load(type, address);
  // Zeros keep arithmetic in the idle lanes fast. `MustHideFromSelects` explains the `freeze`.
  Value* zero = llvm::Constant::getNullValue(type);
  return builder_.CreateFreeze(
      Annotate(is_consecutive ? builder_.CreateMaskedLoad(type, address, align, mask, zero)
                              : builder_.CreateMaskedGather(type, address, align, mask, zero),
               access));
}

void TreeEmitter::Store(const Access& access, Value* value, Cell cell) {
  const llvm::Align align = AlignOf(access);
  auto store = [&](Value* what, Value* address) {
    Annotate(builder_.CreateAlignedStore(what, address, align), access);
  };
  if (!scope_.lanes) {
    Value* address = Address(access, cell);
    if (!access.mask) return store(value, address);
    return Branch(Get(access.mask, cell), [&] { store(value, address); });
  }
  Value* mask = Mask(access, cell, RangeOf(/*by_row=*/true, cell));
  if (access.IsConsecutive(scope_.lanes->index)) {
    Value* address = Address(access, cell);
    if (!mask) return store(value, address);
    Annotate(builder_.CreateMaskedStore(value, address, align, mask), access);
  } else if (mask) {
    Annotate(builder_.CreateMaskedScatter(value, Addresses(access, cell), align, mask), access);
  } else {
    for (unsigned lane = 0; lane < scope_.lanes->vf; ++lane) {
      Value* element = builder_.CreateExtractElement(value, lane);
      store(element, LaneAddress(access, cell, lane));
    }
  }
}

// That of the cell's first lane.
Value* TreeEmitter::Address(const Access& access, Cell cell) {
  if (access.pointer) return Get(access.pointer, cell);
  Polynomial offset = access.offset;
  if (scope_.lanes)
    offset = offset + access.Stride(scope_.lanes->index) * Polynomial(cell.part * scope_.lanes->vf);
  Value* base = bases_[access.array];
  if (const std::optional<RowTable>& table = tree_.arrays[access.array].table) {
    base = LoadRow(*table, Evaluate(offset.CoefficientOf(table->pitch), cell.row));
    offset = Substitute(offset, table->pitch, {});
  }
  // Neighbours share all but their constants.
  Value* address = builder_.CreatePtrAdd(base, Evaluate(offset.WithoutConstant(), cell.row));
  if (offset.ConstantTerm() == 0) return address;
  return builder_.CreatePtrAdd(address, builder_.getInt64(offset.ConstantTerm()));
}

// A lane outside the range gets the address of the nearest one inside.
Value* TreeEmitter::LaneAddress(const Access& access, Cell cell, unsigned lane) {
  const Lanes& lanes = *scope_.lanes;
  Value* index = builder_.CreateAdd(lanes.first, builder_.getInt64(cell.part * lanes.vf + lane));
  if (IsPartial(access)) {
    const unsigned range = RangeOf(access.VariesWith(scope_.by_row), cell);
    Value* last = builder_.CreateSub(lanes.high[range], builder_.getInt64(1));
    index = Min(Max(index, lanes.low[range]), last);
  }
  auto along = [&](const Polynomial& value) {
    return builder_.CreateMul(index, Evaluate(value.CoefficientOf(lanes.index)));
  };
  auto rest_of = [&](const Polynomial& value) {
    return Evaluate(Substitute(value, lanes.index, {}), cell.row);
  };
  Value* base = bases_[access.array];
  Polynomial offset = access.offset;
  if (const std::optional<RowTable>& table = tree_.arrays[access.array].table) {
    const Polynomial row = offset.CoefficientOf(table->pitch);
    Value* number = along(row);
    base = LoadRow(*table, builder_.CreateAdd(number, rest_of(row)));
    offset = Substitute(offset, table->pitch, {});
  }
  base = builder_.CreatePtrAdd(base, along(offset));
  return builder_.CreatePtrAdd(base, rest_of(offset));
}

Value* TreeEmitter::Addresses(const Access& access, Cell cell) {
  Value* addresses = llvm::PoisonValue::get(Wide(builder_.getPtrTy()));
  for (unsigned lane = 0; lane < scope_.lanes->vf; ++lane)
    addresses = builder_.CreateInsertElement(addresses, LaneAddress(access, cell, lane), lane);
  return addresses;
}

Value* TreeEmitter::LoadRow(const RowTable& table, Value* number) {
  Value*& row = scope_.row_pointers[{table.array, number}];
  if (row) return row;
  Value* offset = builder_.CreateMul(number, builder_.getInt64(table.entry_bytes));
  Value* entry = builder_.CreatePtrAdd(bases_[table.array], offset);
  return row = Annotate(builder_.CreateAlignedLoad(builder_.getPtrTy(), entry, llvm::Align()),
                        {.array = table.array});
}

// Null if all lanes are on.
Value* TreeEmitter::Mask(const Access& access, Cell cell, unsigned range) {
  Value* own = access.mask ? GetWide(access.mask, cell) : nullptr;
  if (!IsPartial(access)) return own;
  return own ? builder_.CreateLogicalAnd(Edge(cell, range), own) : Edge(cell, range);
}

Value* TreeEmitter::Edge(Cell cell, unsigned range) {
  const Lanes& lanes = *scope_.lanes;
  Value*& edge = scope_.edges[{range, cell.part}];
  if (!edge) {
    // The distances are small enough, once clamped, for lanes as narrow as the data's.
    llvm::Type* type = builder_.getIntNTy(std::clamp<unsigned>(kMaskBits / lanes.vf, 16, 64));
    auto distance_to = [&](Value* bound) {
      Value* distance = Max(builder_.CreateSub(bound, lanes.first), builder_.getInt64(0));
      distance = Min(distance, builder_.getInt64(lanes.vf * lanes.parts));
      return Splat(builder_.CreateTrunc(distance, type));
    };
    Value* offsets = Offsets(type, cell.part);
    Value* past_low = builder_.CreateICmpSGE(offsets, distance_to(lanes.low[range]));
    edge = builder_.CreateAnd(past_low,
                              builder_.CreateICmpSLT(offsets, distance_to(lanes.high[range])));
  }
  return edge;
}

// What all rows share serves the range of them all.
unsigned TreeEmitter::RangeOf(bool by_row, Cell cell) const {
  const unsigned all = scope_.lanes->low.size() - 1;
  return by_row ? std::min(cell.row, all) : all;
}

llvm::Align TreeEmitter::AlignOf(const Access& access) const {
  if (IsScratch(access)) return llvm::Align(access.bytes);
  if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(access.source)) return {};
  return std::min(llvm::getLoadStoreAlignment(access.source), llvm::Align(access.bytes));
}

Value* TreeEmitter::Annotate(llvm::Instruction* instruction, const Access& access) {
  llvm::LLVMContext& context = builder_.getContext();
  llvm::SmallVector<llvm::Metadata*> others;
  for (const auto [number, array] : llvm::enumerate(tree_.arrays)) {
    if (number != access.array && (array.written || tree_.arrays[access.array].written))
      others.push_back(alias_scopes_[number]);
  }
  instruction->setMetadata(llvm::LLVMContext::MD_alias_scope,
                           llvm::MDNode::get(context, alias_scopes_[access.array]));
  instruction->setMetadata(llvm::LLVMContext::MD_noalias, llvm::MDNode::get(context, others));
  if (access.source)
    instruction->setDebugLoc(llvm::cast<llvm::Instruction>(access.source)->getDebugLoc());
  return instruction;
}

Values TreeEmitter::LoadTransposed(const Access& access, Cell cell, Symbol index, unsigned count) {
  const Access lowest = LowestOf(access, index, count);
  llvm::Type* type = llvm::FixedVectorType::get(access.type, count);
  Values vectors;
  for (unsigned first = 0; first < count; ++first) {
    Values pieces;
    for (unsigned lane = first; lane < scope_.lanes->vf; lane += count) {
      Value* address = LaneAddress(lowest, cell, lane);
      pieces.push_back(
          Annotate(builder_.CreateAlignedLoad(type, address, AlignOf(access)), access));
    }
    vectors.push_back(pieces.size() == 1 ? pieces.front()
                                         : llvm::concatenateVectors(builder_, pieces));
  }
  vectors = llvm::ArrayRef(TransposePieces(builder_, vectors)).vec();
  if (access.IsReversed(index)) std::ranges::reverse(vectors);
  return vectors;
}

void TreeEmitter::StoreTransposed(const Access& access, Cell cell, Symbol index, Values vectors) {
  const unsigned count = vectors.size();
  const Access lowest = LowestOf(access, index, count);
  if (access.IsReversed(index)) std::ranges::reverse(vectors);
  const auto rows = TransposePieces(builder_, vectors);
  for (unsigned lane = 0; lane < scope_.lanes->vf; ++lane) {
    Value* piece = builder_.CreateShuffleVector(
        rows[lane % count], llvm::createSequentialMask(lane / count * count, count, 0));
    Annotate(builder_.CreateAlignedStore(piece, LaneAddress(lowest, cell, lane), AlignOf(access)),
             access);
  }
}

}  // namespace vplan::nest
