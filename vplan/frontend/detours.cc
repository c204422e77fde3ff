#include "vplan/frontend/detours.h"

#include <map>
#include <vector>

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

namespace vplan {
namespace {

using llvm::BasicBlock;

// A field, by the object from which it is reached and the offset in each object on the way.
using Field = std::pair<const llvm::Value*, std::vector<int64_t>>;

std::optional<Field> FieldOf(const llvm::StoreInst& store, const llvm::Loop& loop) {
  constexpr size_t kMaxObjects = 4;
  Field field = {store.getPointerOperand(), {}};
  auto& [object, offsets] = field;
  while (offsets.size() < kMaxObjects) {
    object = llvm::GetPointerBaseWithConstantOffset(object, offsets.emplace_back(),
                                                    store.getDataLayout());
    if (loop.isLoopInvariant(object)) return field;
    const auto* reload = llvm::dyn_cast<llvm::LoadInst>(object);
    if (!reload) break;
    object = reload->getPointerOperand();
  }
  return std::nullopt;
}

}  // namespace

llvm::SmallVector<const BasicBlock*> DetoursOf(const llvm::Loop& loop,
                                               llvm::FunctionAnalysisManager& analyses) {
  using Blocks = llvm::SmallVector<const BasicBlock*>;
  llvm::MapVector<Field, Blocks, std::map<Field, unsigned>> movers;
  for (const BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      if (!store || !llvm::isa<llvm::GetElementPtrInst>(store->getValueOperand())) continue;
      if (const std::optional<Field> cursor = FieldOf(*store, loop))
        movers[*cursor].push_back(block);
    }
  }

  Blocks detours;
  for (const auto& [cursor, blocks] : movers) {
    if (llvm::all_equal(blocks)) continue;
    const auto& frequencies =
        analyses.getResult<llvm::BlockFrequencyAnalysis>(*loop.getHeader()->getParent());
    auto is_rarer = [&](const BasicBlock* a, const BasicBlock* b) {
      return frequencies.getBlockFreq(a) < frequencies.getBlockFreq(b);
    };
    const BasicBlock* usual = *llvm::max_element(blocks, is_rarer);
    llvm::copy_if(blocks, std::back_inserter(detours),
                  [&](const BasicBlock* block) { return is_rarer(block, usual); });
  }
  return detours;
}

}  // namespace vplan
