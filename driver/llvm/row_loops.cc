#include "driver/llvm/row_loops.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include "vplan/codegen/copy_blocks.h"
#include "vplan/codegen/loop_metadata.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::Value;
namespace pm = llvm::PatternMatch;

// Of a row's code and all that follows it in the loop.
constexpr size_t kMaxBlocks = 8;
constexpr size_t kMaxInstructions = 300;

struct Row {
  llvm::BranchInst* test;
  Value* count = nullptr;
  llvm::ConstantInt* length = nullptr;
  // From the header to the test. They change nothing, so another loop can start the row again.
  llvm::SmallVector<BasicBlock*> before = {};
  llvm::SmallSetVector<BasicBlock*, kMaxBlocks> after = {};
};

struct Nest {
  BasicBlock* preheader;
  BasicBlock* header;
  Value* count;  // In the preheader.
  llvm::SmallVector<Row, 3> rows;
};

// `set-width` puts the test of the length first.
bool FindLength(Row& row) {
  Value* condition = row.test->getCondition();
  for (Value* first = nullptr; pm::match(condition, pm::m_And(pm::m_Value(first), pm::m_Value()));)
    condition = first;
  return pm::match(condition, pm::m_SpecificICmp(llvm::CmpInst::ICMP_EQ, pm::m_Value(row.count),
                                                 pm::m_ConstantInt(row.length)));
}

bool FindWayToTest(Row& row, const llvm::Loop& nest) {
  auto acts = [](const llvm::Instruction& instruction) {
    return isa<llvm::CallBase>(instruction) ? !llvm::isSafeToSpeculativelyExecute(&instruction)
                                            : instruction.mayHaveSideEffects();
  };
  for (BasicBlock* block = row.test->getParent(); block; block = block->getSinglePredecessor()) {
    if (!isa<llvm::BranchInst>(block->getTerminator()) || llvm::any_of(*block, acts)) return false;
    row.before.insert(row.before.begin(), block);
    if (block == nest.getHeader()) return true;
  }
  return false;
}

bool FindRestOfRow(Row& row, const llvm::Loop& nest) {
  size_t instructions = 0;
  row.after.insert(row.test->getSuccessor(0));
  for (size_t next = 0; next < row.after.size(); ++next) {
    BasicBlock* block = row.after[next];
    instructions += block->size();
    auto cannot_be_copied = [](const llvm::Instruction& instruction) {
      const auto* call = dyn_cast<llvm::CallBase>(&instruction);
      return call && (call->cannotDuplicate() || call->isConvergent());
    };
    if (next == kMaxBlocks || instructions > kMaxInstructions ||
        !isa<llvm::BranchInst>(block->getTerminator()) || llvm::any_of(*block, cannot_be_copied))
      return false;
    for (BasicBlock* successor : llvm::successors(block)) {
      if (successor != nest.getHeader() && nest.contains(successor)) row.after.insert(successor);
    }
  }
  // The row's own vector loop may be among them.
  return llvm::count_if(nest.getSubLoops(), [&](const llvm::Loop* child) {
           return row.after.contains(child->getHeader());
         }) <= 1;
}

std::optional<Nest> FindNest(llvm::Loop& loop, llvm::ArrayRef<llvm::BranchInst*> tests,
                             llvm::ScalarEvolution& evolution) {
  Nest nest = {loop.getLoopPreheader(), loop.getHeader()};
  if (!nest.preheader || !loop.getLoopLatch()) return std::nullopt;
  for (llvm::BranchInst* test : tests) {
    Row row = {test};
    auto is_other_length = [&](const Row& other) {
      return other.count == row.count && other.length != row.length;
    };
    if (FindLength(row) && llvm::all_of(nest.rows, is_other_length) && FindWayToTest(row, loop) &&
        FindRestOfRow(row, loop))
      nest.rows.push_back(std::move(row));
  }
  if (nest.rows.empty()) return std::nullopt;
  const llvm::SCEV* count = evolution.getSCEV(nest.rows.front().count);
  llvm::SCEVExpander expander(evolution, "row");
  llvm::Instruction* end = nest.preheader->getTerminator();
  if (!evolution.isLoopInvariant(count, &loop) || !expander.isSafeToExpandAt(count, end))
    return std::nullopt;
  // The source need not use the count if it skips each row.
  nest.count = llvm::IRBuilder<>(end).CreateFreeze(expander.expandCodeFor(count, nullptr, end));
  return nest;
}

// `rest` is the new preheader of the nest, with a phi for each of its header.
void AddLoop(const Row& row, llvm::SwitchInst& choice, BasicBlock& rest) {
  llvm::LLVMContext& context = choice.getContext();
  llvm::SmallVector<BasicBlock*> blocks = row.before;
  llvm::append_range(blocks, row.after);
  auto* entry = BasicBlock::Create(context, "vplan.rows", rest.getParent(), &rest);
  llvm::ValueToValueMapTy copies;
  copies[&rest] = entry;
  for (llvm::PHINode& phi : rest.phis()) copies[&phi] = phi.getIncomingValue(0);
  if (const auto* count = dyn_cast<llvm::Instruction>(row.count);
      !count || !llvm::is_contained(blocks, count->getParent()))
    copies[row.count] = row.length;
  const llvm::SmallVector<BasicBlock*> copied = CopyBlocks(blocks, rest, copies);
  if (Value* count = copies[row.count]; count != row.length) count->replaceAllUsesWith(row.length);
  llvm::IRBuilder<>(entry).CreateBr(copied.front());
  choice.addCase(row.length, entry);

  auto* give_up = BasicBlock::Create(context, "vplan.rows.stop", rest.getParent(), &rest);
  llvm::IRBuilder<>(give_up).CreateBr(&rest);
  for (auto [start, reached] : llvm::zip(rest.phis(), copied.front()->phis()))
    start.addIncoming(&reached, give_up);
  for (size_t index = 0; index < row.before.size(); ++index) {
    auto* branch = cast<llvm::BranchInst>(copied[index]->getTerminator());
    if (branch->isUnconditional()) continue;
    const unsigned aside = branch->getSuccessor(0) == copied[index + 1];
    for (llvm::PHINode& phi : branch->getSuccessor(aside)->phis())
      phi.removeIncomingValue(copied[index], /*DeletePHIIfEmpty=*/false);
    branch->setSuccessor(aside, give_up);
  }
  for (BasicBlock* block : copied) {
    for (llvm::PHINode& phi : block->phis()) {
      phi.removeIncomingValueIf([&](unsigned index) {
        return !llvm::is_contained(llvm::predecessors(block), phi.getIncomingBlock(index));
      });
    }
  }
  // A block has few rows.
  for (BasicBlock* latch : llvm::predecessors(copied.front())) {
    if (latch != entry) MarkVectorized(*latch->getTerminator(), nullptr, Product::kVectorLoop);
  }
}

void AddLoops(const Nest& nest) {
  BasicBlock* rest =
      nest.preheader->splitBasicBlock(nest.preheader->getTerminator(), "vplan.rows.rest");
  nest.preheader->getTerminator()->eraseFromParent();
  llvm::SwitchInst* choice = llvm::IRBuilder<>(nest.preheader).CreateSwitch(nest.count, rest);
  llvm::IRBuilder<> builder(rest->getTerminator());
  for (llvm::PHINode& phi : nest.header->phis()) {
    llvm::PHINode* start = builder.CreatePHI(phi.getType(), 1 + nest.rows.size());
    start->addIncoming(phi.getIncomingValueForBlock(rest), nest.preheader);
    phi.setIncomingValueForBlock(rest, start);
  }
  for (const Row& row : nest.rows) AddLoop(row, *choice, *rest);
  for (const Row& row : nest.rows) row.test->setCondition(builder.getFalse());
}

}  // namespace

void AddRowLoops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
  llvm::MapVector<llvm::Loop*, llvm::SmallVector<llvm::BranchInst*, 3>> tests;
  for (BasicBlock& block : function) {
    if (!block.getTerminator()->hasMetadata(kRowTest)) continue;
    block.getTerminator()->setMetadata(kRowTest, nullptr);
    if (llvm::Loop* loop = analyses.getResult<llvm::LoopAnalysis>(function).getLoopFor(&block))
      tests[loop].push_back(cast<llvm::BranchInst>(block.getTerminator()));
  }
  // All is found out before anything changes.
  llvm::MapVector<llvm::Loop*, Nest> nests;
  for (const auto& [loop, branches] : tests) {
    if (std::optional<Nest> nest =
            FindNest(*loop, branches, analyses.getResult<llvm::ScalarEvolutionAnalysis>(function)))
      nests.insert({loop, *std::move(nest)});
  }
  if (nests.empty()) return;
  for (llvm::Loop* loop : llvm::make_first_range(nests)) {
    llvm::formLCSSARecursively(*loop, analyses.getResult<llvm::DominatorTreeAnalysis>(function),
                               &analyses.getResult<llvm::LoopAnalysis>(function), nullptr);
  }
  analyses.invalidate(function, llvm::PreservedAnalyses::none());
  llvm::for_each(llvm::make_second_range(nests), AddLoops);
}

}  // namespace vplan
