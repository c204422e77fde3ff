#include "passes/recurrences/join_fields.h"

#include "vplan/analysis/dependences.h"
#include "vplan/analysis/masks.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

constexpr int64_t kMaxRecordBytes = 8;

// Whether `stream` is stores that cover a record exactly, with no other access between them.
bool FillsRecord(const Stream& stream, const DependenceGraph& graph) {
  const int64_t size = stream.high - stream.low;
  const MemoryAccess& first = stream.accesses.front();
  if (stream.accesses.size() < 2 || size > kMaxRecordBytes || !llvm::isPowerOf2_64(size))
    return false;
  unsigned covered = 0;
  for (const MemoryAccess& field : stream.accesses) {
    const unsigned bytes = ((1U << field.bytes) - 1) << (field.offset - stream.low);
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
  return covered == (1U << size) - 1 && llvm::all_of(between, may_pass);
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
  builder
      .Create(Opcode::kStore, {record, lowest.recipe->address()}, {},
              {{Attr::kAlign, lowest.recipe->Get(Attr::kAlign)}})
      ->SetMask(last.mask());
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
