#include "vplan/frontend/main_path.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ProfDataUtils.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::dyn_cast;
using llvm::isa;
using BlockSet = llvm::SmallSetVector<const BasicBlock*, 16>;

// The blocks that `neighbours` leads to from `start`, within `allowed`.
BlockSet Reach(const BasicBlock* start, const BlockSet& allowed, auto neighbours) {
  BlockSet reached;
  if (allowed.contains(start)) reached.insert(start);
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const BasicBlock* next : neighbours(reached[i])) {
      if (allowed.contains(next)) reached.insert(next);
    }
  }
  return reached;
}

// The compiler's runtime mends the rare product or quotient of complex numbers that comes to NaN.
bool MendsComplexNumber(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  return callee && llvm::is_contained<std::initializer_list<llvm::StringRef>>(
                       {"__mulsc3", "__muldc3", "__divsc3", "__divdc3"}, callee->getName());
}

bool ComesBack(const llvm::Instruction& instruction) {
  const auto* call = dyn_cast<llvm::CallBase>(&instruction);
  return (call && MendsComplexNumber(*call)) ||
         (llvm::isGuaranteedToTransferExecutionToSuccessor(&instruction) &&
          (!call || call->onlyReadsMemory() || call->hasFnAttr(llvm::Attribute::NoFree)));
}

// Whether a buffer is full, which is when a container grows.
bool ComparesPointers(const llvm::Instruction& terminator, const BasicBlock* taken) {
  const auto* branch = dyn_cast<llvm::BranchInst>(&terminator);
  const auto* compare = branch && branch->isConditional()
                            ? dyn_cast<llvm::ICmpInst>(branch->getCondition())
                            : nullptr;
  return compare && compare->isEquality() && compare->getOperand(0)->getType()->isPointerTy() &&
         !isa<llvm::Constant>(compare->getOperand(1)) &&
         taken == branch->getSuccessor(compare->getPredicate() == llvm::CmpInst::ICMP_NE);
}

// LLVM's guess for a branch about which it knows nothing is one half. That is worth a try, since a
// frequent side exit costs little; but not at the price of leaving a child loop scalar.
bool MayBeRare(const BasicBlock* from, const BasicBlock* to, bool needs_evidence,
               const llvm::BranchProbabilityInfo& chances) {
  const llvm::Instruction& terminator = *from->getTerminator();
  const llvm::BranchProbability chance = chances.getEdgeProbability(from, to);
  if (chance <= llvm::BranchProbability(1, 10)) return true;
  if (llvm::hasBranchWeightMD(terminator)) return false;
  if (needs_evidence) return ComparesPointers(terminator, to);
  const auto* choice = dyn_cast<llvm::SwitchInst>(&terminator);
  return choice ? choice->getDefaultDest() != to : chance <= llvm::BranchProbability(1, 2);
}

// The blocks that lead from the header to the latch without those that are `closed`.
BlockSet KeptBlocks(const llvm::Loop& loop, llvm::SmallPtrSet<const BasicBlock*, 8> closed,
                    bool needs_evidence, const llvm::BranchProbabilityInfo& chances) {
  BlockSet kept;
  // A block that is likely to lead aside is aside itself.
  for (size_t before = 0; std::exchange(before, closed.size()) != closed.size();) {
    BlockSet open(loop.block_begin(), loop.block_end());
    open.remove_if([&](const BasicBlock* block) { return closed.contains(block); });
    open = Reach(loop.getHeader(), open,
                 [](const BasicBlock* block) { return llvm::successors(block); });
    kept = Reach(loop.getLoopLatch(), open,
                 [](const BasicBlock* block) { return llvm::predecessors(block); });
    for (const BasicBlock* from : kept) {
      for (const BasicBlock* to : llvm::successors(from)) {
        if (loop.contains(to) && !kept.contains(to) &&
            !MayBeRare(from, to, needs_evidence, chances))
          closed.insert(from);
      }
    }
  }
  return kept;
}

// Whether the children are kept whole, with no side exit of their own.
bool KeepsChildren(const llvm::Loop& loop, const BlockSet& kept) {
  return llvm::all_of(loop.blocks(), [&](const BasicBlock* block) {
    auto holds = [&](const llvm::Loop* child) { return child->contains(block); };
    auto stays = [&](const BasicBlock* to) { return kept.contains(to) || !loop.contains(to); };
    return llvm::none_of(loop, holds) ||
           (kept.contains(block) && llvm::all_of(llvm::successors(block), stays));
  });
}

}  // namespace

std::optional<MainPath> MainPath::Around(const llvm::Loop& loop,
                                         llvm::ArrayRef<const BasicBlock*> obstacles,
                                         const llvm::BranchProbabilityInfo& chances) {
  if (!loop.getLoopLatch()) return std::nullopt;
  llvm::SmallPtrSet<const BasicBlock*, 8> closed(llvm::from_range, obstacles);
  for (const llvm::Loop* child : loop.getSubLoops()) closed.insert_range(child->blocks());
  BlockSet kept = KeptBlocks(loop, closed, /*needs_evidence=*/!loop.isInnermost(), chances);
  const bool holds_children = kept.empty() && !loop.isInnermost();
  if (holds_children) {
    kept = KeptBlocks(loop, {llvm::from_range, obstacles}, /*needs_evidence=*/false, chances);
    if (!KeepsChildren(loop, kept)) return std::nullopt;
  }
  if (kept.empty()) return std::nullopt;

  MainPath path{.resumes = true, .always_returns = loop.isInnermost() || holds_children};
  for (const BasicBlock* block : loop.blocks()) {
    if (kept.contains(block)) continue;
    path.aside.insert(block);
    path.always_returns &= llvm::all_of(*block, ComesBack);
  }
  return path;
}

std::vector<BasicBlock*> MainPath::TargetsAside(const llvm::Loop& loop) const {
  auto is_aside = [&](const BasicBlock* block) { return aside.contains(block); };
  std::vector<BasicBlock*> targets;
  for (BasicBlock* block : loop.blocks()) {
    if (is_aside(block) && !llvm::all_of(llvm::predecessors(block), is_aside))
      targets.push_back(block);
  }
  return targets;
}

}  // namespace vplan
