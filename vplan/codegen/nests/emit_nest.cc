#include "vplan/codegen/nests/emit_nest.h"

#include "llvm/Analysis/LoopInfo.h"
#include "vplan/codegen/loop_metadata.h"
#include "vplan/codegen/nests/tree_emitter.h"
#include "vplan/codegen/workarounds.h"

namespace vplan::nest {
namespace {

using llvm::BasicBlock;
using llvm::Value;

class GuardEmitter {
 public:
  GuardEmitter(const Tree& tree, TreeEmitter& emitter, llvm::IRBuilder<>& builder,
               BasicBlock& fails)
      : tree_(tree), guard_(tree.guard), emitter_(emitter), builder_(builder), fails_(fails) {
    for (const Array& array : tree.arrays) {
      if (array.table) pitches_.insert(array.table->pitch);
    }
  }

  // Leaves the builder in a block that is reached if the guard passes.
  void Run() {
    Value* bits = builder_.getInt64(0);
    for (const Symbol parameter : guard_.parameters) {
      if (!pitches_.contains(parameter))
        bits = builder_.CreateOr(emitter_.Evaluate(Of(parameter)), bits);
    }
    Require(builder_.CreateICmpULT(bits, builder_.getInt64(1ULL << guard_.parameter_bits)));
    for (const Expr* condition : guard_.conditions) Require(emitter_.Scalar(condition));
    RequireInequalities(/*of_pitches=*/false);
    if (!guard_.rows.empty()) {
      Test();
      for (const Guard::Extent& rows : guard_.rows) Scan(rows);
      RequireInequalities(/*of_pitches=*/true);
    }
    for (const auto& [a, b] : guard_.apart) {
      Value* before = Precedes(a, b);
      Require(builder_.CreateOr(before, Precedes(b, a)));
    }
    Test();
  }

 private:
  // The source may use a condition or an array only in a loop that does not run.
  void Require(Value* condition) {
    condition = builder_.CreateFreeze(condition);
    passes_ = passes_ ? builder_.CreateAnd(passes_, condition) : condition;
  }

  void RequireInequalities(bool of_pitches) {
    Value* signs = builder_.getInt64(0);
    for (const Polynomial& inequality : guard_.inequalities) {
      if (inequality.TermsWith([&](Symbol symbol) { return pitches_.contains(symbol); }).IsZero() !=
          of_pitches)
        signs = builder_.CreateOr(emitter_.Evaluate(inequality), signs);
    }
    Require(builder_.CreateIsNotNeg(signs));
  }

  void Test() {
    BasicBlock* next = NewBlock("nest.reshaped");
    builder_.CreateCondBr(std::exchange(passes_, nullptr), next, &fails_);
    builder_.SetInsertPoint(next);
  }

  // Finds the lowest and the highest row, and the least step from one row to the next.
  void Scan(const Guard::Extent& rows) {
    const RowTable& table = *tree_.arrays[rows.array].table;
    auto row_at = [&](Value* number) {
      Value* offset = builder_.CreateMul(number, builder_.getInt64(table.entry_bytes));
      Value* entry = builder_.CreatePtrAdd(tree_.arrays[table.array].base, offset);
      Value* row = builder_.CreateAlignedLoad(builder_.getPtrTy(), entry, llvm::Align());
      return builder_.CreateFreeze(builder_.CreatePtrToInt(row, builder_.getInt64Ty()));
    };
    Value* first = emitter_.Least(rows.first);
    Value* end = emitter_.Greatest(rows.end);
    Value* start = row_at(first);
    Value* most = builder_.getInt64((1ULL << guard_.parameter_bits) - 1);
    Value* before_start = builder_.CreateSub(start, most);
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* loop = NewBlock("nest.rows");
    builder_.CreateBr(loop);
    builder_.SetInsertPoint(loop);
    std::vector<llvm::PHINode*> phis;
    for (Value* value : {first, before_start, start, start, most}) {
      phis.push_back(builder_.CreatePHI(value->getType(), 2));
      phis.back()->addIncoming(value, before);
    }
    Value* row = row_at(phis[0]);
    Value* const nexts[] = {builder_.CreateAdd(phis[0], builder_.getInt64(1)), row,
                            builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, phis[2], row),
                            builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, phis[3], row),
                            builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, phis[4],
                                                           builder_.CreateSub(row, phis[1]))};
    for (const auto [phi, next] : llvm::zip_equal(phis, nexts)) phi->addIncoming(next, loop);
    BasicBlock* after = NewBlock("nest.scanned");
    MarkVectorized(*builder_.CreateCondBr(builder_.CreateICmpSLT(nexts[0], end), loop, after),
                   nullptr, Product::kRemainderLoop);
    builder_.SetInsertPoint(after);
    outermost_rows_[rows.array] = {nexts[2], nexts[3]};
    Require(builder_.CreateICmpULT(builder_.CreateSub(nexts[3], nexts[2]),
                                   builder_.getInt64(kMaxSpan)));
    emitter_.Bind(table.pitch, builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, nexts[4],
                                                              builder_.getInt64(0)));
  }

  std::pair<Value*, Value*> BasesOf(unsigned array) {
    if (tree_.arrays[array].table) return outermost_rows_.at(array);
    Value* base = builder_.CreatePtrToInt(tree_.arrays[array].base, builder_.getInt64Ty());
    return {base, base};
  }

  // An extent may be too generous and wrap around, so this goes by the sign of the gap.
  Value* Precedes(const Guard::Extent& a, const Guard::Extent& b) {
    Value* highest = BasesOf(a.array).second;
    Value* lowest = BasesOf(b.array).first;
    Value* end = builder_.CreateAdd(highest, emitter_.Greatest(a.end));
    Value* first = builder_.CreateAdd(lowest, emitter_.Least(b.first));
    return builder_.CreateIsNotNeg(builder_.CreateSub(first, end));
  }

  BasicBlock* NewBlock(const char* name) {
    return BasicBlock::Create(fails_.getContext(), name, fails_.getParent(), &fails_);
  }

  static constexpr int64_t kMaxSpan = int64_t{1} << 58;

  const Tree& tree_;
  const Guard& guard_;
  TreeEmitter& emitter_;
  llvm::IRBuilder<>& builder_;
  BasicBlock& fails_;
  Symbols pitches_;
  std::map<unsigned, std::pair<Value*, Value*>> outermost_rows_;
  Value* passes_ = nullptr;
};

}  // namespace

std::vector<BasicBlock*> EmitNest(const Tree& tree, const llvm::Loop& root,
                                  const std::map<Symbol, Value*>& parameters, const Isa& isa) {
  BasicBlock* preheader = root.getLoopPreheader();
  BasicBlock* exit = root.getExitBlock();
  BasicBlock* source = preheader->splitBasicBlock(preheader->getTerminator(), "nest.as.written");
  preheader->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(preheader);
  builder.SetCurrentDebugLocation(root.getStartLoc());

  TreeEmitter emitter(tree, root, builder, *source);
  for (const auto& [symbol, value] : parameters) emitter.Bind(symbol, builder.CreateFreeze(value));
  GuardEmitter(tree, emitter, builder, *source).Run();

  BasicBlock* start = builder.GetInsertBlock();
  emitter.OpenArrays();
  emitter.Emit(tree.body);
  TreeEmitter::Values results;
  for (const Expr* result : tree.results) results.push_back(emitter.Scalar(result));
  emitter.CloseArrays();
  for (auto [phi, result] : llvm::zip_equal(exit->phis(), results))
    phi.addIncoming(result, builder.GetInsertBlock());
  builder.CreateBr(exit);

  const auto blocks = llvm::make_range(start->getIterator(), source->getIterator());
  AvoidBackendBugs(isa, blocks);
  const auto pointers = llvm::make_pointer_range(blocks);
  return {pointers.begin(), pointers.end()};
}

}  // namespace vplan::nest
