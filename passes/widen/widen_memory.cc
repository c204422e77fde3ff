#include <map>

#include "passes/widen/widener.h"
#include "vplan/analysis/access_forms.h"

namespace vplan {
namespace {

// The address of the last lane, which is the lowest when the stride is negative.
VPValue* LastLaneAddress(VPValue* first, int64_t stride, Widener& widener, VPBuilder& builder) {
  return builder.Gep(first, builder.Sub(builder.Index(1), builder.Count(widener.lanes())), stride);
}

void WidenConsecutive(VPMemoryRecipe& memory, bool reversed, Widener& widener) {
  VPValue* mask = widener.VectorMask(memory);
  VPValue* data = memory.MayWrite() ? widener.Vector(memory.data()) : nullptr;
  VPBuilder builder = VPBuilder::Before(&memory);
  auto in_order = [&](VPValue* vector) {
    return vector && reversed ? builder.Reverse(vector) : vector;
  };
  VPValue* address = widener.FirstLane(memory.address(), builder);
  if (reversed) address = LastLaneAddress(address, memory.element_bytes(), widener, builder);
  mask = in_order(mask);
  VPRecipe* wide =
      data ? CreateLike(memory, Opcode::kStore, {in_order(data), address}, {}, mask, builder)
           : CreateLike(memory, Opcode::kLoad, address, widener.VectorType(memory.data()), mask,
                        builder);
  LimitAlignment(*wide, memory.element_bytes());
  if (!data) widener.Define(memory.result(), in_order(wide->result()));
}

// `TestPages` makes it safe.
void WidenAhead(VPMemoryRecipe& load, Widener& widener) {
  const int64_t step =
      AsInteger(DefinedBy<VPInductionRecipe>(load.address())->step())->getSExtValue();
  VPBuilder builder = VPBuilder::Before(&load);
  VPValue* address =
      step < 0 ? LastLaneAddress(load.address(), -step, widener, builder) : load.address();
  VPRecipe* wide = CreateLike(load, Opcode::kLoadAhead, address, widener.VectorType(load.data()),
                              nullptr, builder);
  LimitAlignment(*wide, load.element_bytes());
  if (const int64_t factor = std::abs(step) / load.element_bytes(); factor > 1) {
    wide->Set(Attr::kFields, factor);
  }
  widener.Define(load.result(), step < 0 ? builder.Reverse(wide->result()) : wide->result());
}

void WidenGather(VPMemoryRecipe& memory, Widener& widener) {
  llvm::SmallVector<VPValue*, 2> operands;
  for (VPValue* input : memory.inputs()) operands.push_back(widener.Vector(input));
  VPValue* mask = widener.VectorMask(memory);
  VPBuilder builder = VPBuilder::Before(&memory);
  if (memory.MayWrite()) {
    CreateLike(memory, Opcode::kScatter, operands, {}, mask, builder);
    return;
  }
  const VPType type = widener.VectorType(memory.data());
  widener.Define(memory.result(),
                 CreateLike(memory, Opcode::kGather, operands, type, mask, builder)->result());
}

// The first `entries` of the table as a vector, padded with zeros.
VPValue* BuildTable(const TableLookup& lookup, llvm::Type* type, unsigned entries,
                    VPBuilder& builder) {
  llvm::Type* integer = builder.plan().IntType(BitsOf(type));
  llvm::SmallVector<VPValue*> values;
  for (size_t entry = 0; entry < entries; ++entry) {
    values.push_back(builder.plan().GetInt(integer, static_cast<int64_t>(lookup.Entry(entry))));
  }
  VPValue* table = builder.Value(Opcode::kBuild, values,
                                 VPType::Vector(integer, llvm::ElementCount::getFixed(entries)));
  return builder.Cast(Opcode::kBitCast, table, type);
}

// A lane that is off, or past the table, gets poison and touches nothing.
void WidenLookup(VPMemoryRecipe& load, Widener& widener) {
  const TableLookup lookup = *TableLookup::Of(load);
  VPBuilder preheader = widener.InPreheader().From(load);
  const VPType whole = VPType::Vector(load.data()->scalar_type(),
                                      llvm::ElementCount::getFixed(load.table_entries()));
  VPValue* table =
      lookup.bytes.empty()
          ? preheader.Value(Opcode::kLoadAhead, lookup.base, whole, {{Attr::kAlign, 1}})
          : BuildTable(lookup, whole.scalar, load.table_entries(), preheader);
  VPValue* index = widener.Vector(lookup.index);
  VPBuilder builder = VPBuilder::Before(&load);
  index = builder.Resize(index, builder.plan().IntType(load.data()->bits()), false);
  widener.Define(load.result(),
                 builder.Value(Opcode::kPermute, {table, index}, widener.VectorType(load.data())));
}

// Of the lanes that store to one address, only the last counts.
void StoreLastLane(VPMemoryRecipe& store, Widener& widener) {
  VPValue* data = widener.Vector(store.data());
  VPValue* mask = widener.VectorMask(store);
  VPBuilder builder = VPBuilder::Before(&store);
  VPValue* last =
      mask ? builder.Extract(data, builder.Value(Opcode::kLastActiveLane, mask,
                                                 VPType::Scalar(builder.plan().index_type())))
           : builder.ExtractLast(data);
  CreateLike(store, Opcode::kStore, {last, store.address()}, {}, mask ? builder.Any(mask) : nullptr,
             builder);
}

// `anchor` is the first load or the last store of `members`, which are in the order of their
// fields.
void WidenGroup(llvm::ArrayRef<VPMemoryRecipe*> members, VPMemoryRecipe& anchor, Widener& widener) {
  const bool reversed =
      AsInteger(cast<VPInductionRecipe>(anchor.address()->def())->step())->isNegative();
  const int64_t bytes = anchor.element_bytes();
  const int64_t factor = anchor.fields();
  const int64_t lowest = members.front()->field();
  VPValue* mask = widener.VectorMask(anchor);
  VPBuilder builder = VPBuilder::Before(&anchor);
  auto in_order = [&](VPValue* vector) {
    return vector && reversed ? builder.Reverse(vector) : vector;
  };

  llvm::SmallVector<VPValue*> operands;
  llvm::SmallVector<VPType> results;
  llvm::SmallVector<int> fields;
  Metadata metadata = anchor.metadata();
  bool one_class = true;
  int64_t align = bytes;
  for (const VPMemoryRecipe* member : members) {
    if (anchor.MayWrite()) {
      operands.push_back(in_order(widener.Vector(member->data())));
    } else {
      results.push_back(widener.VectorType(member->data()));
    }
    fields.push_back(member->field() - lowest);
    metadata = metadata.Meet(member->metadata());
    one_class &= member->Get(Attr::kAliasClass) == anchor.Get(Attr::kAliasClass);
    align = std::min(align, member->Get(Attr::kAlign));
  }
  VPValue* address = builder.Gep(anchor.address(), builder.Index(lowest - anchor.field()), bytes);
  operands.push_back(reversed ? LastLaneAddress(address, factor * bytes, widener, builder)
                              : address);
  VPRecipe* group = CreateLike(anchor, anchor.MayWrite() ? Opcode::kStoreGroup : Opcode::kLoadGroup,
                               operands, results, in_order(mask), builder);
  group->Set(Attr::kFields, factor);
  group->set_list(fields);
  group->set_metadata(metadata);
  LimitAlignment(*group, align);
  if (!one_class) group->Remove(Attr::kAliasClass);
  for (auto [result, member] : llvm::zip(group->results(), members)) {
    result->set_name(member->result()->name());
    widener.Define(member->result(), in_order(result));
  }
}

}  // namespace

VPRecipe* CreateLike(const VPMemoryRecipe& model, Opcode opcode, llvm::ArrayRef<VPValue*> operands,
                     llvm::ArrayRef<VPType> results, VPValue* mask, VPBuilder& builder) {
  VPRecipe* recipe = builder.Create(opcode, operands, results);
  recipe->SetMask(mask);
  recipe->set_metadata(model.metadata());
  for (const Attr key : {Attr::kAlign, Attr::kAliasClass}) {
    if (model.HasAttr(key)) recipe->Set(key, model.Get(key));
  }
  if (results.size() == 1) recipe->result()->set_name(model.result()->name());
  return recipe;
}

void LimitAlignment(VPRecipe& recipe, int64_t bytes) {
  recipe.Set(Attr::kAlign, std::clamp<int64_t>(recipe.Get(Attr::kAlign), 1, bytes));
}

void WidenGroups(Widener& widener) {
  std::map<int64_t, std::vector<VPMemoryRecipe*>> groups;
  for (VPRecipe* recipe : RecipesIn(widener.loop())) {
    if (recipe->Get<Access>(Attr::kAccess) != Access::kInterleaved) continue;
    groups[recipe->Get(Attr::kRecordGroup)].push_back(cast<VPMemoryRecipe>(recipe));
    widener.Skip(recipe);
  }
  for (auto& [id, members] : groups) {
    VPMemoryRecipe* anchor = members.front()->MayRead() ? members.front() : members.back();
    std::ranges::sort(members, {}, &VPMemoryRecipe::field);
    widener.Instead(anchor, [members, anchor, &widener] { WidenGroup(members, *anchor, widener); });
  }
}

void WidenAccess(VPMemoryRecipe& memory, Widener& widener) {
  const auto access = memory.Get<Access>(Attr::kAccess);
  switch (access) {
    case Access::kUniform:
      return StoreLastLane(memory, widener);
    case Access::kConsecutive:
    case Access::kReverse:
      return WidenConsecutive(memory, access == Access::kReverse, widener);
    case Access::kAhead:
      return WidenAhead(memory, widener);
    case Access::kTable:
      return WidenLookup(memory, widener);
    case Access::kGather:
      return WidenGather(memory, widener);
    default:
      return widener.Replicate(memory);
  }
}

}  // namespace vplan
