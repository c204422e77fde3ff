#include "passes/widen/repeatable.h"

#include "passes/memory/overlap_tests.h"

namespace vplan {
namespace {

constexpr int kMaxTests = 6;

bool Reads(const Stream& stream) {
  return llvm::any_of(stream.accesses,
                      [](const MemoryAccess& access) { return access.recipe->MayRead(); });
}

}  // namespace

VPValue* WhenRepeatable(const Skeleton& skeleton) {
  if (skeleton.HasEarlyExit()) return nullptr;
  DependenceGraph graph(*skeleton.loop);
  OverlapTests tests(skeleton, graph.affine());
  VPBuilder check = skeleton.InCheck();
  VPValue* holds = check.plan().GetBool(true);
  int count = 0;
  for (const Stream& written : graph.streams()) {
    if (!written.writes) continue;
    if (Reads(written)) return nullptr;
    for (const Stream& read : graph.streams()) {
      if (read.writes || !graph.FindConflict(written, read)) continue;
      const std::optional<int64_t> stride = written.ConstantStride();
      if (!stride || stride == 0 || stride != read.ConstantStride() || ++count > kMaxTests)
        return nullptr;
      holds = check.Binary(Opcode::kAnd, holds, check.Freeze(tests.Distance(read, written, true)));
    }
  }
  return holds;
}

}  // namespace vplan
