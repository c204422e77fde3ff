#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "vplan/codegen/blocks.h"
#include "vplan/codegen/codegen.h"
#include "vplan/codegen/loop_metadata.h"
#include "vplan/codegen/source.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::Value;

constexpr int64_t kToSource = 1;

class BlockHost final : public Host {
 public:
  BlockHost(BasicBlock* source, BasicBlock* after) : source_(source), after_(after) {}

  Value* Resolve(const LiveIn& live_in) override { return Behind(live_in.handle); }

  const llvm::Instruction* SourceOf(const Origin& origin) const override {
    return llvm::cast_or_null<llvm::Instruction>(Behind(origin.handle));
  }

  void Leave(int64_t exit, llvm::ArrayRef<Value*> live_outs,
             llvm::IRBuilderBase& builder) override {
    for (const auto [phi, value] : llvm::zip(after_->phis(), live_outs))
      phi.addIncoming(value, builder.GetInsertBlock());
    builder.CreateBr(exit == kToSource ? source_ : after_);
  }

  bool HasRemainder() const override { return false; }
  void EnterRemainder(const VPRegionBlock&, llvm::ArrayRef<Value*>, llvm::IRBuilderBase&) override {
    llvm_unreachable("a block has no loop");
  }

 private:
  BasicBlock* source_;
  BasicBlock* after_;
};

// The scalar copy is where the plan's one branch leads when it is not taken.
std::unique_ptr<VPlan> WithoutScalarCopy(const VPlan& plan) {
  std::unique_ptr<VPlan> copy = plan.Clone();
  for (VPBlock* block : copy->root().blocks()) {
    if (block->successors().size() != 2) continue;
    auto& scalar = *cast<VPBasicBlock>(block->successors().back());
    while (!scalar.empty()) std::prev(scalar.end())->Erase();
    VPBuilder::AtEnd(&scalar).Create(Opcode::kLeave, {})->Set(Attr::kExit, kToSource);
  }
  return copy;
}

// These loops run only if a guard fails, so they are not worth more code.
void MarkLoops(llvm::ArrayRef<SourceBlock::Piece> pieces) {
  for (const SourceBlock::Piece& piece : pieces) {
    if (!piece.trips) continue;
    MarkLoops(piece.body);
    llvm::Instruction& latch = *piece.body.back().block->getTerminator();
    MarkVectorized(latch, latch.getMetadata(llvm::LLVMContext::MD_loop), Product::kRemainderLoop);
  }
}

}  // namespace

void EmitInPlace(const VPlan& plan, const SourceBlock& source, const EmitOptions& options) {
  BasicBlock* before = source.begin->getParent();
  BasicBlock* first = before->splitBasicBlock(source.begin, "vplan.scalar");
  BasicBlock* last = source.end->getParent();
  BasicBlock* after = last->splitBasicBlock(source.end, "vplan.after");
  llvm::SetVector<BasicBlock*> blocks;
  for (llvm::Instruction* instruction : source.instructions)
    blocks.insert(instruction->getParent());
  blocks.insert(last);

  llvm::IRBuilder<> builder(after, after->begin());
  for (llvm::Instruction* value : source.live_outs) {
    llvm::PHINode* phi = builder.CreatePHI(value->getType(), 2, value->getName());
    value->replaceUsesWithIf(phi, [&](const llvm::Use& use) {
      return !blocks.contains(cast<llvm::Instruction>(use.getUser())->getParent());
    });
    phi->addIncoming(value, last);
  }

  before->getTerminator()->eraseFromParent();
  BlockHost host(first, after);
  const std::unique_ptr<VPlan> vector = WithoutScalarCopy(plan);
  BasicBlock* start = BasicBlock::Create(plan.context(), "vplan.block", before->getParent(), first);
  llvm::IRBuilder<>(before).CreateBr(start);
  Emitter emitter(*vector, host, start, options.portable || NeedsPortableCode(*start->getParent()));
  EmitBlocks(emitter);
  ExtendLifetimes(blocks.getArrayRef());
  MarkLoops(source.pieces);
  if (llvm::pred_empty(first))
    llvm::DeleteDeadBlocks(blocks.getArrayRef(), nullptr, /*KeepOneInputPHIs=*/true);
}

}  // namespace vplan
