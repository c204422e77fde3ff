#ifndef VPLAN_IR_BUILDER_H_
#define VPLAN_IR_BUILDER_H_

#include <initializer_list>

#include "vplan/ir/plan.h"

namespace vplan {

// Inserts new recipes at a position. The helpers that return a value may return an existing one:
// they fold constants and identities. Element-wise helpers take the form of their widest operand,
// and broadcast the scalar operands of a vector operation.
class VPBuilder {
 public:
  VPBuilder(VPBasicBlock* block, VPBasicBlock::iterator before) : block_(block), before_(before) {}
  // These two also take `recipe` as the source of what they build.
  static VPBuilder Before(VPRecipe* recipe);
  static VPBuilder After(VPRecipe* recipe);  // After all phis, if it is one.
  static VPBuilder AtStart(VPBasicBlock* block) { return {block, block->AfterPhis()}; }
  static VPBuilder AtEnd(VPBasicBlock* block) { return {block, block->BeforeTerminator()}; }

  VPlan& plan() const { return block_->plan(); }
  VPBasicBlock* block() const { return block_; }
  // New recipes get the origin of `recipe`, and record that they were made from it.
  VPBuilder& From(const VPRecipe& recipe);
  void set_origin(const Origin& origin) { origin_ = origin; }

  VPRecipe* Insert(std::unique_ptr<VPRecipe> recipe);
  // Exactly this recipe, with no folding.
  VPRecipe* Create(Opcode opcode, llvm::ArrayRef<VPValue*> operands,
                   llvm::ArrayRef<VPType> results = {},
                   std::initializer_list<VPRecipe::Attribute> attributes = {});
  VPValue* Value(Opcode opcode, llvm::ArrayRef<VPValue*> operands, VPType type,
                 std::initializer_list<VPRecipe::Attribute> attributes = {}) {
    return Create(opcode, operands, type, attributes)->result();
  }
  // Phis go after the block's other phis, wherever the builder stands. `next` is `start` at first.
  VPValue* Phi(llvm::ArrayRef<VPValue*> incoming);
  VPLoopPhiRecipe* LoopPhi(VPValue* start);

  VPValue* Int(const VPValue* like, int64_t value) const {
    return plan().GetInt(like->scalar_type(), value);
  }
  VPValue* Index(int64_t value) const { return plan().GetIndex(value); }
  // An i64, multiplied by vscale if the count is scalable.
  VPValue* Count(llvm::ElementCount count);

  VPValue* Binary(Opcode opcode, VPValue* a, VPValue* b, Flags flags = 0);
  VPValue* Add(VPValue* a, VPValue* b) { return Binary(Opcode::kAdd, a, b); }
  VPValue* Sub(VPValue* a, VPValue* b) { return Binary(Opcode::kSub, a, b); }
  VPValue* Mul(VPValue* a, VPValue* b) { return Binary(Opcode::kMul, a, b); }
  VPValue* Compare(Predicate predicate, VPValue* a, VPValue* b);
  VPValue* Select(VPValue* condition, VPValue* if_true, VPValue* if_false);
  VPValue* Freeze(VPValue* value);
  VPValue* Cast(Opcode opcode, VPValue* value, llvm::Type* to);
  // Extends or truncates an integer.
  VPValue* Resize(VPValue* value, llvm::Type* to, bool is_signed);
  VPValue* Gep(VPValue* base, VPValue* index, int64_t scale = 1);
  // An intrinsic whose result has the type of its first argument, and that has no scalar argument.
  VPValue* Intrinsic(unsigned id, llvm::ArrayRef<VPValue*> arguments, Flags flags = 0);
  VPValue* Combine(Combiner combiner, VPValue* a, VPValue* b, Flags flags = 0);
  VPValue* Induction(VPValue* start, VPValue* step, VPValue* index);

  // Masks. For `And`, null stands for true, in the operands and in the result.
  VPValue* Not(VPValue* mask);
  VPValue* And(VPValue* a, VPValue* b);
  VPValue* Or(VPValue* a, VPValue* b);
  VPValue* Any(VPValue* mask);

  VPValue* Broadcast(VPValue* scalar, llvm::ElementCount lanes);
  VPValue* Extract(VPValue* value, VPValue* lane);
  VPValue* ExtractLast(VPValue* value);
  VPValue* Reverse(VPValue* vector);
  VPValue* Shuffle(llvm::ArrayRef<VPValue*> vectors, llvm::ArrayRef<int> lanes);
  VPValue* Reduce(Combiner combiner, VPValue* vector, Flags flags = 0);

 private:
  VPValue* Elementwise(Opcode opcode, llvm::ArrayRef<VPValue*> operands, llvm::Type* result,
                       Flags flags = 0, std::initializer_list<VPRecipe::Attribute> attributes = {});

  VPBasicBlock* block_;
  VPBasicBlock::iterator before_;
  Origin origin_;
  unsigned source_id_ = 0;
};

}  // namespace vplan

#endif  // VPLAN_IR_BUILDER_H_
