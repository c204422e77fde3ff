#include "passes/normalize/predicate.h"

#include <map>

#include "llvm/ADT/SmallPtrSet.h"
#include "vplan/ir/builder.h"
#include "vplan/ir/dominators.h"

namespace vplan {
namespace {

// Lays out the blocks of one loop in a line. Its child loops count as single blocks.
class Linearizer {
 public:
  explicit Linearizer(VPRegionBlock& loop) : loop_(loop), current_(loop.entry()) {}

  void Run() {
    const auto blocks = llvm::to_vector(loop_.blocks());
    Survey(blocks);
    VPBasicBlock* latch = loop_.exiting();
    for (VPBlock* block : blocks) {
      while (!block->successors().empty()) block->RemoveSuccessor(block->successors().back());
    }
    llvm::SmallVector<VPBlock*> emptied;
    for (VPBlock* block : llvm::drop_begin(blocks)) {
      auto* basic = dyn_cast<VPBasicBlock>(block);
      if (!basic) {
        AppendChild(cast<VPRegionBlock>(*block));
        continue;
      }
      Blend(*basic);
      // A conditional child's preheader goes behind the branch that skips the child.
      const auto& successors = nodes_[basic].successors;
      const bool is_preheader = !successors.empty() && isa<VPRegionBlock>(successors.front());
      if (is_preheader && MaskOf(basic, loop_.entry())) continue;
      Append(*basic);
      emptied.push_back(basic);
    }
    current_->Insert(current_->end(), std::move(nodes_[latch].terminator));
    for (VPBlock* block : emptied) loop_.EraseBlock(block);
  }

 private:
  struct Node {
    llvm::SmallVector<VPBlock*, 2> predecessors;
    llvm::SmallVector<VPBlock*, 2> successors;
    std::unique_ptr<VPRecipe> terminator;
    VPBlock* dominator = nullptr;
    VPBlock* leader = nullptr;  // The first block that runs exactly when this one does.
  };

  void Survey(llvm::ArrayRef<VPBlock*> blocks) {
    const Dominators dominators(loop_);
    const PostDominators post_dominators(loop_);
    for (VPBlock* block : blocks) {
      Node& node = nodes_[block];
      node.predecessors = llvm::to_vector<2>(block->predecessors());
      node.successors = llvm::to_vector<2>(block->successors());
      node.dominator = node.predecessors.size() == 1 ? node.predecessors.front()
                                                     : dominators.ImmediateDominator(block);
      const bool always_follows =
          node.dominator && (node.dominator->successors().size() == 1 ||
                             post_dominators.PostDominates(block, node.dominator));
      node.leader = always_follows ? nodes_[node.dominator].leader : block;
      auto* basic = dyn_cast<VPBasicBlock>(block);
      if (basic && basic->terminator()) node.terminator = basic->Remove(basic->terminator());
    }
  }

  // When `block` runs, given that `root`, which dominates it, does. Null for always.
  VPValue* MaskOf(VPBlock* block, VPBlock* root) {
    block = nodes_[block].leader;
    root = nodes_[root].leader;
    if (block == root) return nullptr;
    if (VPValue* known = masks_.lookup({block, root})) return known;
    VPBuilder builder = VPBuilder::AtEnd(current_);
    VPValue* mask = builder.plan().GetBool(false);
    VPBlock* dominator = nodes_[block].dominator;
    if (nodes_[dominator].leader != root) {
      VPValue* outer = MaskOf(dominator, root);
      mask = builder.And(outer, MaskOf(block, dominator));
    } else {
      llvm::SmallPtrSet<VPBlock*, 4> seen;
      for (VPBlock* from : nodes_[block].predecessors) {
        if (seen.insert(from).second) mask = builder.Or(mask, EdgeMask(from, block, root));
      }
    }
    return masks_[{block, root}] = mask;
  }

  VPValue* EdgeMask(VPBlock* from, VPBlock* to, VPBlock* root) {
    VPValue* reached = MaskOf(from, root);
    VPBuilder builder = VPBuilder::AtEnd(current_);
    const Node& node = nodes_[from];
    if (node.terminator) builder.From(*node.terminator);
    VPValue* mask = builder.And(reached, Condition(node, to, builder));
    return mask ? mask : builder.plan().GetBool(true);
  }

  static VPValue* Condition(const Node& from, const VPBlock* to, VPBuilder& builder) {
    if (llvm::all_equal(from.successors)) return nullptr;
    VPValue* tested = from.terminator->operand(0);
    const bool is_first = from.successors.front() == to;
    if (from.terminator->Is(Opcode::kBranch)) return is_first ? tested : builder.Not(tested);
    // The default is taken unless a case leads elsewhere.
    VPValue* matches = builder.plan().GetBool(false);
    for (unsigned i = 1; i < from.successors.size(); ++i) {
      if ((from.successors[i] == to) == is_first) continue;
      matches =
          builder.Binary(Opcode::kOr, matches,
                         builder.Compare(Predicate::kEq, tested, from.terminator->operand(i)));
    }
    return is_first ? builder.Not(matches) : matches;
  }

  // The masks are relative to the block's dominator: where that does not run, any value will do.
  void Blend(VPBasicBlock& block) {
    const Node& node = nodes_[&block];
    for (VPRecipe& phi : llvm::make_early_inc_range(block.phis())) {
      llvm::SmallVector<VPValue*> operands;
      for (auto [value, from] : llvm::zip(phi.operands(), node.predecessors)) {
        // The first value is the default, so it needs no mask on any of its edges.
        if (IsPoison(value) || (!operands.empty() && value == operands.front())) continue;
        if (!operands.empty()) operands.push_back(EdgeMask(from, &block, node.dominator));
        operands.push_back(value);
      }
      if (operands.empty()) operands.push_back(phi.operand(0));
      VPValue* blend = VPBuilder::AtEnd(current_).From(phi).Value(Opcode::kBlend, operands,
                                                                  phi.result()->type());
      blend->def()->set_flags(phi.flags() & kFastMathFlags);
      blend->def()->result()->set_name(phi.result()->name());
      phi.ReplaceWith(blend);
    }
  }

  void Append(VPBasicBlock& block) {
    for (VPRecipe& recipe : llvm::make_early_inc_range(block)) {
      if (recipe.MayTrap()) {
        VPValue* mask = MaskOf(&block, loop_.entry());
        recipe.SetMask(VPBuilder::AtEnd(current_).And(mask, recipe.mask()));
      }
      recipe.MoveToEnd(current_);
    }
  }

  void Chain(VPBlock* from, VPBlock* to) {
    loop_.MoveBlockAfter(to, from);
    from->AddSuccessor(to);
  }

  void AppendChild(VPRegionBlock& child) {
    VPValue* mask = MaskOf(&child, loop_.entry());
    VPBasicBlock* before = current_;
    auto* preheader = mask ? cast<VPBasicBlock>(nodes_[&child].predecessors.front()) : before;
    if (mask) Chain(before, preheader);
    Chain(preheader, &child);
    current_ = loop_.AddBasicBlock(child.name() + ".exit");
    Chain(&child, current_);
    if (!mask) return;

    VPBuilder builder = VPBuilder::AtEnd(before);
    builder.set_origin(child.loop().origin);
    builder.Create(Opcode::kBranch, builder.Any(mask));
    VPBasicBlock* join = loop_.AddBasicBlock(child.name() + ".join");
    Chain(current_, join);
    before->AddSuccessor(join);
    current_ = join;
    auto is_later = [&](const VPUse& use) {
      return use.recipe()->parent() != preheader && !child.Contains(use.recipe());
    };
    auto skipped = RecipesIn(*preheader);
    skipped.append(RecipesIn(child));
    for (VPRecipe* recipe : skipped) {
      for (VPValue* value : recipe->results()) {
        if (llvm::none_of(value->uses(), is_later)) continue;
        VPValue* poison = builder.plan().GetPoison(value->scalar_type());
        VPValue* phi = VPBuilder::AtStart(join).From(*recipe).Phi({poison, poison});
        value->ReplaceUsesIf(phi, is_later);
        phi->def()->SetOperand(0, value);
      }
    }
  }

  VPRegionBlock& loop_;
  VPBasicBlock* current_;  // The end of the line so far.
  std::map<VPBlock*, Node> nodes_;
  llvm::DenseMap<std::pair<VPBlock*, VPBlock*>, VPValue*> masks_;
};

}  // namespace

PassResult PredicateLoops(VPlan& plan, const PassContext& context) {
  if (plan.info().phase != Phase::kScalar) return PassResult::Unchanged();
  for (VPRegionBlock* vector_loop : plan.VectorLoops()) {
    const auto loops = LoopsIn(*vector_loop);
    for (VPRegionBlock* loop : llvm::reverse(loops)) Linearizer(*loop).Run();
  }
  plan.info().phase = Phase::kPredicated;
  return PassResult::Changed();
}

}  // namespace vplan
