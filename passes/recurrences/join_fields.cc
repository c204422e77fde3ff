#include "passes/recurrences/join_fields.h"

#include "passes/support/counters.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/masks.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

// Whether `stream` is stores that cover a record exactly, with no other access between them.
bool FillsRecord(const Stream& stream, const DependenceGraph& graph) {
  const int64_t size = stream.high - stream.low;
  const MemoryAccess& first = stream.accesses.front();
  if (stream.accesses.size() < 2 || size > kMaxRecordWords * WordBytesOf(size)) return false;
  uint64_t covered = 0;
  for (const MemoryAccess& field : stream.accesses) {
    const uint64_t bytes = llvm::maxUIntN(field.bytes) << (field.offset - stream.low);
    if (!field.recipe->MayWrite() || !field.recipe->IsPacked() || (covered & bytes) ||
        field.recipe->HasAttr(Attr::kAccess) ||
        !AreIdentical(field.recipe->mask(), first.recipe->mask())) {
      return false;
    }
    covered |= bytes;
  }
  const auto between = llvm::ArrayRef(graph.accesses())
                           .slice(first.position, stream.accesses.back().position - first.position);
  auto may_pass = [&](const MemoryAccess& other) {
    return other.stream == first.stream ||
           llvm::all_of(stream.accesses, [&](const MemoryAccess& field) {
             return field.position > other.position || !graph.MayOverlap(field, other);
           });
  };
  return covered == llvm::maxUIntN(size) && llvm::all_of(between, may_pass);
}

void Join(const Stream& stream) {
  VPMemoryRecipe& last = *stream.accesses.back().recipe;
  VPBuilder builder = VPBuilder::Before(&last);
  VPlan& plan = builder.plan();
  VPValue* record = plan.GetInt(plan.IntType(8 * (stream.high - stream.low)), 0);
  for (const MemoryAccess& field : stream.accesses) {
    // Poison in one field must not spread to the others.
    VPValue* bits = builder.Cast(Opcode::kBitCast, builder.Freeze(field.recipe->data()),
                                 plan.IntType(8 * field.bytes));
    bits = builder.Binary(Opcode::kShl, builder.Resize(bits, record->scalar_type(), false),
                          builder.Int(record, 8 * (field.offset - stream.low)));
    record = builder.Binary(Opcode::kOr, record, bits);
  }
  const MemoryAccess& lowest = *llvm::find_if(
      stream.accesses, [&](const MemoryAccess& field) { return field.offset == stream.low; });
  VPRecipe* store = builder.Create(Opcode::kStore, {record, lowest.recipe->address()}, {},
                                   {{Attr::kAlign, lowest.recipe->Get(Attr::kAlign)}});
  store->SetMask(last.mask());
  const std::optional<int64_t> alias_class = last.Find(Attr::kAliasClass);
  auto shares_class = [&](const MemoryAccess& field) {
    return field.recipe->Find(Attr::kAliasClass) == alias_class;
  };
  if (alias_class && llvm::all_of(stream.accesses, shares_class))
    store->Set(Attr::kAliasClass, *alias_class);
  for (const MemoryAccess& field : stream.accesses) field.recipe->Erase();
}

}  // namespace

bool JoinFields(const VPLoopPhiRecipe& cursor) {
  DependenceGraph graph(cursor.loop());
  for (const Stream& stream : graph.streams()) {
    const std::vector<unsigned> atoms = graph.affine().ChangingAtoms(stream.address);
    if (atoms.size() == 1 && graph.affine().atom(atoms.front()).value == cursor.result() &&
        FillsRecord(stream, graph)) {
      Join(stream);
      return true;
    }
  }
  return false;
}

}  // namespace vplan
