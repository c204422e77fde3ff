#include "driver/llvm/nest_guards.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include "vplan/ir/skeleton.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::SCEV;
using llvm::Value;
namespace pm = llvm::PatternMatch;

constexpr unsigned kMaxDepth = 6;
constexpr unsigned kMaxExpressionSize = 32;

// Builds, before a loop, conditions that imply one of its own in every iteration.
class Lifter {
 public:
  struct Lifted {
    Value* holds;
    bool is_exact;  // The loop's condition is the same in all iterations.
  };

  Lifter(const llvm::Loop& nest, llvm::ScalarEvolution& evolution)
      : nest_(nest),
        evolution_(evolution),
        expander_(evolution, "nest", /*PreserveLCSSA=*/false),
        builder_(nest.getLoopPreheader()->getTerminator()) {}

  llvm::IRBuilder<>& builder() { return builder_; }

  std::optional<Lifted> Lift(Value* condition, unsigned depth = 0) {
    Value* a = nullptr;
    Value* b = nullptr;
    if (nest_.isLoopInvariant(condition)) return Lifted{builder_.CreateFreeze(condition), true};
    if (depth == kMaxDepth) return std::nullopt;
    if (pm::match(condition, pm::m_Freeze(pm::m_Value(a)))) return Lift(a, depth + 1);
    if (auto* compare = dyn_cast<llvm::ICmpInst>(condition)) return LiftComparison(*compare);
    if (!pm::match(condition, pm::m_LogicalOp(pm::m_Value(a), pm::m_Value(b)))) return std::nullopt;
    const std::optional<Lifted> first = Lift(a, depth + 1);
    const std::optional<Lifted> second = first ? Lift(b, depth + 1) : std::nullopt;
    if (!first || !second) return std::nullopt;
    return Lifted{builder_.CreateBinOp(
                      pm::match(condition, pm::m_LogicalOr()) ? Instruction::Or : Instruction::And,
                      first->holds, second->holds),
                  first->is_exact && second->is_exact};
  }

 private:
  // Null unless it is invariant. The source need not have used it, so it may be poison.
  Value* Expand(const SCEV* expression) {
    Instruction* before = &*builder_.GetInsertPoint();
    if (isa<llvm::SCEVCouldNotCompute>(expression) ||
        expression->getExpressionSize() > kMaxExpressionSize ||
        !evolution_.isLoopInvariant(expression, &nest_) ||
        !expander_.isSafeToExpandAt(expression, before)) {
      return nullptr;
    }
    Value*& value = expanded_[expression];
    if (!value) value = builder_.CreateFreeze(expander_.expandCodeFor(expression, nullptr, before));
    return value;
  }

  std::optional<Lifted> LiftComparison(const llvm::ICmpInst& compare) {
    if (!compare.getOperand(0)->getType()->isIntegerTy()) return std::nullopt;
    const SCEV* tested = evolution_.getSCEV(compare.getOperand(0));
    Value* bound = Expand(evolution_.getSCEV(compare.getOperand(1)));
    if (!bound) return std::nullopt;
    const llvm::CmpInst::Predicate predicate = compare.getPredicate();
    if (Value* invariant = Expand(tested))
      return Lifted{builder_.CreateICmp(predicate, invariant, bound), true};
    const bool is_floor =
        predicate == llvm::CmpInst::ICMP_UGE || predicate == llvm::CmpInst::ICMP_UGT;
    Value* least = is_floor ? LeastOf(tested) : nullptr;
    if (!least) return std::nullopt;
    return Lifted{builder_.CreateICmp(predicate, least, bound), false};
  }

  // The least unsigned value that `expression` takes in the nest, or zero if it may wrap.
  Value* LeastOf(const SCEV* expression) {
    const auto* walk = dyn_cast<llvm::SCEVAddRecExpr>(expression);
    if (!walk || walk->getLoop() != &nest_ || !walk->isAffine()) return nullptr;
    if (Value* known = least_.lookup(walk)) return known;
    Value* rows = Expand(evolution_.getSymbolicMaxBackedgeTakenCount(&nest_));
    Value* first = Expand(walk->getStart());
    Value* step = Expand(walk->getOperand(1));
    llvm::Type* type = walk->getType();
    if (!rows || !first || !step || BitsOf(rows->getType()) > BitsOf(type)) return nullptr;
    Value* product = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smul_with_overflow, step,
                                                    rows = builder_.CreateZExt(rows, type));
    Value* change = builder_.CreateExtractValue(product, 0);
    Value* last = builder_.CreateAdd(first, change);
    Value* wraps = builder_.CreateOr(
        {builder_.CreateExtractValue(product, 1), builder_.CreateIsNeg(rows),
         builder_.CreateXor(builder_.CreateICmpULT(last, first), builder_.CreateIsNeg(change))});
    return least_[walk] = builder_.CreateSelect(
               wraps, llvm::Constant::getNullValue(type),
               builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, first, last));
  }

  const llvm::Loop& nest_;
  llvm::ScalarEvolution& evolution_;
  llvm::SCEVExpander expander_;
  llvm::IRBuilder<> builder_;
  llvm::DenseMap<const SCEV*, Value*> expanded_;
  llvm::DenseMap<const SCEV*, Value*> least_;
};

// A branch that goes its first way if all of these hold.
struct Test {
  llvm::BranchInst* branch;
  llvm::SmallVector<Value*> plain = {};
  llvm::SmallVector<Value*> guards = {};  // Those that `all_rows` implies.
  Value* all_rows = nullptr;
  llvm::ArrayRef<BasicBlock*> blocks = {};  // Of its plan.
};

// Whether `value` is true only if both its operands are, and neither hides poison in the other.
bool IsConjunction(Value* value, Value*& a, Value*& b) {
  if (pm::match(value, pm::m_And(pm::m_Value(a), pm::m_Value(b)))) return true;
  return pm::match(value, pm::m_LogicalAnd(pm::m_Value(a), pm::m_Value(b))) &&
         llvm::isGuaranteedNotToBePoison(b);
}

llvm::SmallVector<Value*> ConjunctsOf(Value* condition) {
  llvm::SmallSetVector<Value*, 8> parts;
  llvm::SmallVector<Value*> leaves;
  parts.insert(condition);
  for (size_t i = 0; i < parts.size(); ++i) {
    Value* a = nullptr;
    Value* b = nullptr;
    if (IsConjunction(parts[i], a, b)) {
      parts.insert_range(std::array{a, b});
    } else {
      leaves.push_back(parts[i]);
    }
  }
  return leaves;
}

// Repeats the plan's steps to `value`, so that the usual way through the plan can do without them.
Value* Recompute(Value* value, const Test& test, llvm::IRBuilder<>& builder,
                 llvm::DenseMap<Value*, Value*>& copies) {
  auto* step = dyn_cast<Instruction>(value);
  if (!step || isa<llvm::PHINode>(step) || step->mayReadOrWriteMemory() ||
      step->mayHaveSideEffects() || !llvm::is_contained(test.blocks, step->getParent()))
    return value;
  if (Value* known = copies.lookup(value)) return known;
  Instruction* copy = step->clone();
  for (llvm::Use& operand : copy->operands()) operand = Recompute(operand, test, builder, copies);
  return copies[value] = builder.Insert(copy);
}

void PassByGuards(const Test& test) {
  BasicBlock* block = test.branch->getParent();
  BasicBlock* run = test.branch->getSuccessor(0);
  BasicBlock* skip = test.branch->getSuccessor(1);
  llvm::LLVMContext& context = block->getContext();
  auto* each_row = BasicBlock::Create(context, "vplan.row.guards", block->getParent(), run);
  auto* all_rows = BasicBlock::Create(context, "vplan.nest.guards", block->getParent(), each_row);

  llvm::IRBuilder<> builder(test.branch);
  test.branch->setCondition(test.plain.empty() ? builder.getTrue() : builder.CreateAnd(test.plain));
  test.branch->setSuccessor(0, all_rows);
  run->replacePhiUsesWith(block, all_rows);
  builder.SetInsertPoint(all_rows);
  builder.CreateCondBr(test.all_rows, run, each_row,
                       llvm::MDBuilder(context).createLikelyBranchWeights());

  builder.SetInsertPoint(each_row);
  llvm::DenseMap<Value*, Value*> copies;
  const auto guards = llvm::map_to_vector(
      test.guards, [&](Value* guard) { return Recompute(guard, test, builder, copies); });
  builder.CreateCondBr(builder.CreateAnd(guards), run, skip);
  for (const auto [to, like] : {std::pair(run, all_rows), std::pair(skip, block)}) {
    for (llvm::PHINode& phi : to->phis())
      phi.addIncoming(phi.getIncomingValueForBlock(like), each_row);
  }
}

// Moves the guards that are invariant, and gives the tests that have others which can be lifted.
std::vector<Test> LiftGuards(llvm::ArrayRef<BasicBlock*> blocks, const llvm::LoopInfo& loops,
                             llvm::ScalarEvolution& evolution) {
  const llvm::Loop* nest = loops.getLoopFor(blocks.front());
  if (!nest || !nest->getLoopPreheader()) return {};
  Lifter lifter(*nest, evolution);
  std::vector<Test> tests;
  Value* all_rows = lifter.builder().getTrue();
  for (BasicBlock* block : blocks) {
    auto* branch = dyn_cast<llvm::BranchInst>(block->getTerminator());
    if (!branch || !branch->isConditional() || loops.getLoopFor(block) != nest ||
        branch->getSuccessor(0) == branch->getSuccessor(1))
      continue;
    Test test = {.branch = branch, .blocks = blocks};
    for (Value* part : ConjunctsOf(branch->getCondition())) {
      // Guards are frozen, and tests of the trip count are not.
      const bool is_guard = isa<llvm::FreezeInst>(part) && !nest->isLoopInvariant(part);
      const std::optional<Lifter::Lifted> lifted = is_guard ? lifter.Lift(part) : std::nullopt;
      if (!lifted) {
        test.plain.push_back(part);
      } else if (lifted->is_exact) {
        part->replaceAllUsesWith(lifted->holds);
        test.plain.push_back(lifted->holds);
      } else {
        test.guards.push_back(part);
        all_rows = lifter.builder().CreateAnd(lifted->holds, all_rows);
      }
    }
    if (!test.guards.empty()) tests.push_back(std::move(test));
  }
  for (Test& test : tests) test.all_rows = all_rows;
  return tests;
}

}  // namespace

NestGuards::NestGuards(llvm::Function& function) : function_(function) {
  for (const BasicBlock& block : function) known_.insert(block.getNumber());
}

void NestGuards::Add(const VPlan& plan, BasicBlock& preheader) {
  std::vector<BasicBlock*> blocks;
  for (BasicBlock* block = preheader.getNextNode();
       block && known_.insert(block->getNumber()).second; block = block->getNextNode())
    blocks.push_back(block);
  const auto loops = plan.VectorLoops();
  if (blocks.empty() || loops.empty() || !loops.front()->loop().nested ||
      loops.front()->loop().resumes || GuardsOf(plan).empty())
    return;
  const Hints& hints = plan.info().hints;
  plans_.push_back(
      {std::move(blocks), !hints.optimize_size && hints.rivals <= tuning::kMaxRivalsForNestGuards});
}

void NestGuards::Hoist(llvm::FunctionAnalysisManager& analyses) const {
  std::vector<Test> tests;
  for (const Emitted& plan : plans_) {
    const std::vector<Test> found =
        LiftGuards(plan.blocks, analyses.getResult<llvm::LoopAnalysis>(function_),
                   analyses.getResult<llvm::ScalarEvolutionAnalysis>(function_));
    if (plan.may_grow) llvm::append_range(tests, found);
  }
  for (const Test& test : tests) PassByGuards(test);
}

}  // namespace vplan
