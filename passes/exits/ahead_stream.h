#ifndef PASSES_EXITS_AHEAD_STREAM_H_
#define PASSES_EXITS_AHEAD_STREAM_H_

#include <optional>

#include "vplan/ir/builder.h"

namespace vplan {

// A `load-ahead` that `widen` has made, seen as a walk through memory with a lane per iteration.
class AheadStream {
 public:
  // Null unless its address is that of the lowest lane of a walk with a constant step.
  static std::optional<AheadStream> Of(const VPRecipe& load) {
    const auto& memory = cast<VPMemoryRecipe>(load);
    const VPRecipe* gep = DefinedBy(memory.address(), Opcode::kGep);
    const auto* walk = DefinedBy<VPInductionRecipe>(gep ? gep->operand(0) : memory.address());
    const VPRegionBlock* loop = load.parent()->EnclosingLoop();
    const llvm::APInt* step = walk ? AsInteger(walk->step()) : nullptr;
    if (!step || step->abs() != memory.fields() * memory.element_bytes() || !loop ||
        walk->index() != loop->canonical_iv() || loop->Defines(walk->start())) {
      return std::nullopt;
    }
    return AheadStream(walk, memory.element_bytes());
  }

  int64_t stride() const { return AsInteger(walk_->step())->abs().getSExtValue(); }
  bool backward() const { return AsInteger(walk_->step())->isNegative(); }

  // The lowest address of the block that starts with iteration `index`.
  VPValue* Block(VPBuilder& builder, VPValue* index, int64_t lanes) const {
    return builder.Gep(builder.Induction(walk_->start(), walk_->step(), index),
                       builder.Index(backward() ? 1 - lanes : 0), stride());
  }

  VPValue* CrossesPage(VPBuilder& builder, VPValue* index, int64_t lanes) const {
    return builder.Compare(Predicate::kUgt,
                           OffsetIn(kPageBytes, Block(builder, index, lanes), builder),
                           builder.Index(kPageBytes - (lanes - 1) * stride() - bytes_));
  }

  // How many iterations from `index` on read the same aligned `span` of bytes. At least one does.
  VPValue* LanesWithin(int64_t span, VPBuilder& builder, VPValue* index) const {
    VPValue* room = OffsetIn(span, Block(builder, index, 1), builder);
    if (!backward()) room = builder.Sub(builder.Index(span - 1), room);
    return builder.Add(builder.Binary(Opcode::kUDiv, room, builder.Index(stride())),
                       builder.Index(1));
  }

 private:
  AheadStream(const VPInductionRecipe* walk, int64_t bytes) : walk_(walk), bytes_(bytes) {}

  // The address may be poison if an earlier exit keeps the source from its load.
  static VPValue* OffsetIn(int64_t span, VPValue* address, VPBuilder& builder) {
    VPValue* number = builder.Cast(Opcode::kPtrToInt, address, builder.plan().index_type());
    return builder.Binary(Opcode::kAnd, builder.Freeze(number), builder.Index(span - 1));
  }

  const VPInductionRecipe* walk_;
  int64_t bytes_;
};

// Whether the block of so many `lanes` that any of `loads` reads from iteration `index` on leaves
// the page of its first lane.
inline VPValue* AnyCrossesPage(llvm::ArrayRef<VPRecipe*> loads, VPValue* index, int64_t lanes,
                               VPBuilder& builder) {
  VPValue* crosses = builder.plan().GetBool(false);
  for (const VPRecipe* load : loads) {
    crosses = builder.Binary(Opcode::kOr, crosses,
                             AheadStream::Of(*load)->CrossesPage(builder, index, lanes));
  }
  return crosses;
}

}  // namespace vplan

#endif  // PASSES_EXITS_AHEAD_STREAM_H_
