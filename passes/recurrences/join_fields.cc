#include "passes/recurrences/join_fields.h"

#include "passes/support/counters.h"
#include "passes/support/records.h"
#include "vplan/analysis/masks.h"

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

}  // namespace

bool JoinFields(const VPLoopPhiRecipe& cursor) {
  DependenceGraph graph(cursor.loop());
  for (const Stream& stream : graph.streams()) {
    const std::vector<unsigned> atoms = graph.affine().ChangingAtoms(stream.address);
    if (atoms.size() == 1 && graph.affine().atom(atoms.front()).value == cursor.result() &&
        FillsRecord(stream, graph)) {
      std::vector<MemoryAccess> fields = stream.accesses;
      std::ranges::sort(fields, {}, &MemoryAccess::offset);
      JoinAccesses(fields, stream.accesses.back());
      return true;
    }
  }
  return false;
}

}  // namespace vplan
