// A loop region has one way out, at its end. So where a source loop has others, its exiting edges
// and its back edge all go to a new last block, and a `switch` after the loop tells the exits
// apart.

#include "vplan/frontend/nest.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ProfDataUtils.h"
#include "vplan/frontend/accesses.h"
#include "vplan/frontend/calls.h"
#include "vplan/frontend/facts.h"
#include "vplan/frontend/math_calls.h"
#include "vplan/frontend/screen.h"
#include "vplan/frontend/usual_runs.h"
#include "vplan/frontend/values.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using Values = llvm::SmallVector<VPValue*, 4>;

// A jump to a block of the source, with the values for its phis. A side exit has no target.
struct Jump {
  BasicBlock* target;
  Values arguments;
};

// An edge to the last block of a loop. It stands for an exit, for the back edge, or for whichever
// of the two `leaves` picks.
struct Ending {
  VPValue* leaves;
  std::optional<Jump> exit;
  std::optional<Jump> repeat;
};

// A loop while it is being imported.
struct Level {
  llvm::Loop& loop;
  VPRegionBlock& region;
  VPBasicBlock* last = nullptr;       // Null if the latch is the only exit.
  llvm::SmallVector<Ending> endings;  // One per predecessor of `last`.
};

// How a loop ended.
struct Outcome {
  llvm::SmallVector<Jump, 2> exits;
  VPValue* taken = nullptr;  // An index into `exits`, if there are several.
};

llvm::StringRef NameOr(const BasicBlock* block, llvm::StringRef fallback) {
  return block->hasName() ? block->getName() : fallback;
}

void SetLikelihood(VPRecipe& recipe, const llvm::BranchInst& branch, bool swapped) {
  uint64_t first = 0;
  uint64_t second = 0;
  if (!llvm::extractBranchWeights(branch, first, second) || first + second == 0) return;
  recipe.Set(Attr::kLikelihood,
             llvm::divideNearest(1000 * (swapped ? second : first), first + second));
}

VPValue* Merge(llvm::ArrayRef<VPValue*> incoming, VPBuilder& builder) {
  return llvm::all_equal(incoming) ? incoming.front() : builder.Phi(incoming);
}

class NestImporter {
 public:
  NestImporter(llvm::Loop& nest, const MainPath& path, const Analyses& analyses,
               const ImportOptions& options, VPlan& plan)
      : nest_(nest),
        path_(path),
        analyses_(analyses),
        plan_(plan),
        values_(plan, nest.getHeader()->getDataLayout()),
        pairs_(values_),
        facts_(nest, path, analyses, values_),
        calls_(values_, analyses.library, options.declare_simd),
        accesses_(nest, pairs_) {}

  std::vector<BasicBlock*> Run() {
    VPRegionBlock* region = plan_.root().AddRegion(VPBlock::Kind::kLoop, "loop");
    plan_.entry()->AddSuccessor(region);
    const Outcome outcome = ImportLevel(nest_, *region);

    VPBasicBlock* after = plan_.root().AddBasicBlock("exit");
    region->AddSuccessor(after);
    Dispatch(outcome, after);
    std::vector<BasicBlock*> targets;
    for (const Jump& exit : outcome.exits) {
      VPBasicBlock* block =
          outcome.taken ? plan_.root().AddBasicBlock(exit.target ? "exit" : "side.exit") : after;
      if (block != after) after->AddSuccessor(block);
      VPBuilder::AtEnd(block)
          .Create(Opcode::kLeave, exit.arguments)
          ->Set(Attr::kExit, targets.size());
      targets.push_back(exit.target);
    }

    accesses_.Finish(facts_, analyses_.aliases, plan_);
    return targets;
  }

 private:
  Jump JumpTo(BasicBlock* target, const BasicBlock* from) {
    if (path_.aside.contains(target)) return {};
    Jump jump{target};
    for (const llvm::PHINode& phi : target->phis()) {
      jump.arguments.append(pairs_.Get(phi.getIncomingValueForBlock(from)));
    }
    return jump;
  }

  // Makes `value` stand for `instruction`, under its name if the value is new.
  void Define(const llvm::Instruction& instruction, VPValue* value) {
    values_.Set(&instruction, value);
    if (value->def() && value->def()->origin().handle == OriginOf(instruction).handle) {
      value->def()->result()->set_name(instruction.getName().str());
    }
  }

  Outcome ImportLevel(llvm::Loop& loop, VPRegionBlock& region) {
    region.loop() = facts_.AttributesOf(loop);
    Level level{loop, region};
    const llvm::SmallVector<BasicBlock*> order = AddBlocks(level);

    for (llvm::PHINode& phi : loop.getHeader()->phis()) {
      VPValue* start = facts_.StartOf(phi, loop);
      VPBuilder builder = VPBuilder::AtEnd(region.entry());
      builder.set_origin(OriginOf(phi));
      Define(phi, builder.LoopPhi(start)->result());
    }
    for (BasicBlock* block : order) {
      if (auto* child = dyn_cast<VPRegionBlock>(blocks_.lookup(block))) {
        ImportChild(level, *analyses_.loops.getLoopFor(block), *child);
      } else {
        ImportBlock(level, *block);
      }
    }
    for (llvm::PHINode& phi : loop.getHeader()->phis()) {
      if (const Flags flags = facts_.IncrementFlags(loop, phi)) {
        VPRecipe* increment = values_.Get(phi.getIncomingValueForBlock(loop.getLoopLatch()))->def();
        increment->set_flags(increment->flags() | flags);
      }
    }
    Outcome outcome = Close(level);
    if (region.loop().resumes) {
      // The backend finds the number of the iteration in the last phi.
      VPBuilder end = VPBuilder::AtEnd(region.exiting());
      VPLoopPhiRecipe* number =
          VPBuilder::AtStart(region.entry()).LoopPhi(values_.FirstIteration(loop.getHeader()));
      number->result()->set_name("iteration");
      number->SetNext(end.Add(number->result(), end.Index(1)));
    }
    return outcome;
  }

  // Adds a node for each block of the loop's own and for each child loop, which its header stands
  // for, and returns these blocks in order.
  llvm::SmallVector<BasicBlock*> AddBlocks(Level& level) {
    llvm::LoopBlocksRPO traversal(&level.loop);
    traversal.perform(&analyses_.loops);
    llvm::SmallVector<BasicBlock*> order;
    for (BasicBlock* block : traversal) {
      if (path_.aside.contains(block)) continue;
      const llvm::Loop* owner = analyses_.loops.getLoopFor(block);
      if (owner == &level.loop) {
        blocks_[block] =
            level.region.AddBasicBlock(NameOr(block, order.empty() ? "body" : "block"));
      } else if (owner->getParentLoop() == &level.loop && owner->getHeader() == block) {
        blocks_[block] = level.region.AddRegion(VPBlock::Kind::kLoop, "inner");
      } else {
        continue;
      }
      order.push_back(block);
    }
    const BasicBlock* latch = level.loop.getLoopLatch();
    if (level.region.loop().resumes ||
        !llvm::equal(ExitEdgesOf(level.loop), llvm::ArrayRef(latch)) ||
        !isa<llvm::BranchInst>(latch->getTerminator())) {
      level.last = level.region.AddBasicBlock("latch");
    }
    return order;
  }

  void ImportChild(Level& level, llvm::Loop& child, VPRegionBlock& region) {
    const Outcome outcome = ImportLevel(child, region);
    if (!outcome.taken && level.loop.contains(outcome.exits.front().target)) {
      return Connect(level, &region, outcome.exits.front());
    }
    VPBasicBlock* after = level.region.AddBasicBlock("inner.exit", &region);
    region.AddSuccessor(after);
    Dispatch(outcome, after);
    for (const Jump& exit : outcome.exits) Connect(level, after, exit);
  }

  // The caller adds a successor per exit.
  void Dispatch(const Outcome& outcome, VPBasicBlock* block) {
    if (!outcome.taken) return;
    Values operands = {outcome.taken};
    for (size_t exit = 1; exit < outcome.exits.size(); ++exit) {
      operands.push_back(plan_.GetInt(outcome.taken->scalar_type(), exit));
    }
    VPBuilder::AtEnd(block).Create(Opcode::kSwitch, operands);
  }

  // Adds the next successor of `from`.
  void Connect(Level& level, VPBlock* from, Jump jump) {
    const bool repeats = jump.target == level.loop.getHeader();
    if (!repeats && jump.target && level.loop.contains(jump.target)) {
      from->AddSuccessor(blocks_.lookup(jump.target));
      arguments_[jump.target].push_back(std::move(jump.arguments));
      return;
    }
    // Phis cannot tell two edges from one block apart.
    if (llvm::is_contained(from->successors(), level.last)) {
      VPBasicBlock* edge = level.region.AddBasicBlock("edge", from);
      from->AddSuccessor(edge);
      from = edge;
    }
    from->AddSuccessor(level.last);
    Ending& ending = level.endings.emplace_back(Ending{plan_.GetBool(!repeats)});
    (repeats ? ending.repeat : ending.exit) = std::move(jump);
  }

  void ImportBlock(Level& level, BasicBlock& source) {
    VPBuilder builder = VPBuilder::AtEnd(cast<VPBasicBlock>(blocks_.lookup(&source)));
    if (&source != level.loop.getHeader()) {
      const std::vector<Values> arguments = std::move(arguments_[&source]);
      size_t index = 0;
      for (const llvm::PHINode& phi : source.phis()) {
        builder.set_origin(OriginOf(phi));
        Parts parts(IsPair(phi.getType()) ? 2 : 1);
        for (VPValue*& part : parts) {
          part =
              Merge(llvm::map_to_vector(arguments, [&](const Values& edge) { return edge[index]; }),
                    builder);
          ++index;
        }
        parts.size() == 1 ? Define(phi, parts.front()) : pairs_.Set(&phi, parts);
      }
    }
    for (llvm::Instruction& instruction :
         llvm::make_range(source.getFirstNonPHIIt(), source.end())) {
      if (IsMarker(instruction) || isa<llvm::WithOverflowInst>(instruction)) continue;
      builder.set_origin(OriginOf(instruction));
      if (const auto* branch = dyn_cast<llvm::BranchInst>(&instruction)) {
        ImportBranch(level, *branch, builder);
      } else if (const auto* choice = dyn_cast<llvm::SwitchInst>(&instruction)) {
        ImportSwitch(level, *choice, builder);
      } else if (isa<llvm::LoadInst, llvm::StoreInst, llvm::MemIntrinsic>(instruction)) {
        accesses_.Import(instruction, builder);
      } else if (MovesPairs(instruction)) {
        pairs_.Import(instruction, builder);
      } else if (IsSafeRoot(instruction)) {
        Define(instruction,
               builder.Intrinsic(llvm::Intrinsic::sqrt, values_.Get(instruction.getOperand(0)),
                                 FlagsOf(instruction)));
      } else if (level.region.loop().resumes && HasUsualForm(instruction)) {
        ImportUsualForm(level, cast<llvm::CallInst>(instruction), builder);
      } else if (const auto* call = dyn_cast<llvm::CallInst>(&instruction)) {
        Define(instruction, calls_.Import(*call, builder));
      } else if (const auto* part = dyn_cast<llvm::ExtractValueInst>(&instruction)) {
        Define(instruction, calls_.ImportChecked(*part, builder));
      } else {
        Define(instruction, values_.Copy(instruction, builder));
        if (isa<llvm::SelectInst>(instruction))
          MarkLopsided(instruction, values_.Get(instruction.getOperand(0)));
      }
    }
  }

  // Moves `builder` on to a new block.
  void ImportUsualForm(Level& level, const llvm::CallInst& call, VPBuilder& builder) {
    const UsualForm form = BuildUsualForm(call, values_.Get(call.getArgOperand(0)), builder);
    Define(call, form.result);
    VPBasicBlock* before = builder.block();
    builder.Create(Opcode::kBranch, form.is_unusual, {}, {{Attr::kLikelihood, 0}});
    Connect(level, before, {});
    builder = VPBuilder::AtEnd(level.region.AddBasicBlock("usual", before));
    before->AddSuccessor(builder.block());
  }

  void ImportBranch(Level& level, const llvm::BranchInst& branch, VPBuilder& builder) {
    const BasicBlock* from = branch.getParent();
    BasicBlock* first = branch.getSuccessor(0);
    if (branch.isUnconditional() || first == branch.getSuccessor(1)) {
      return Connect(level, builder.block(), JumpTo(first, from));
    }
    BasicBlock* second = branch.getSuccessor(1);
    const bool swapped = !level.loop.contains(second);
    if (swapped) std::swap(first, second);
    VPValue* condition = level.loop.contains(first)
                             ? values_.Get(branch.getCondition())
                             : facts_.ExitCondition(level.loop, branch, builder);
    if (from == level.loop.getLoopLatch() && !level.loop.contains(first)) {
      if (level.last) builder.block()->AddSuccessor(level.last);
      level.endings.push_back({condition, JumpTo(first, from), JumpTo(second, from)});
      return;
    }
    SetLikelihood(*builder.Create(Opcode::kBranch, condition), branch, swapped);
    if (level.loop.contains(first)) MarkLopsided(branch, condition);
    Connect(level, builder.block(), JumpTo(first, from));
    Connect(level, builder.block(), JumpTo(second, from));
  }

  void ImportSwitch(Level& level, const llvm::SwitchInst& choice, VPBuilder& builder) {
    // The first case stands in for a default that is never taken.
    const unsigned skipped = IsExhaustive(choice) ? 1 : 0;
    Values operands = {values_.Get(choice.getCondition())};
    for (const auto& arm : llvm::drop_begin(choice.cases(), skipped)) {
      operands.push_back(values_.Get(arm.getCaseValue()));
    }
    if (operands.size() > 1) builder.Create(Opcode::kSwitch, operands);
    for (unsigned index = skipped; index < choice.getNumSuccessors(); ++index) {
      Connect(level, builder.block(), JumpTo(choice.getSuccessor(index), choice.getParent()));
    }
  }

  // What the endings pass to `target`. An ending that goes elsewhere passes poison.
  Values MergeArguments(const Level& level, const BasicBlock* target, VPBuilder& builder) {
    Values merged;
    // The checker then compares the state in which the scalar loop takes over.
    if (!target) {
      for (const VPLoopPhiRecipe* phi : level.region.LoopPhis()) merged.push_back(phi->result());
      return merged;
    }
    for (const auto [index, phi] : llvm::enumerate(target->phis())) {
      Values incoming;
      Values passed;
      for (const Ending& ending : level.endings) {
        const std::optional<Jump>& jump =
            target == level.loop.getHeader() ? ending.repeat : ending.exit;
        const bool passes = jump && jump->target == target;
        incoming.push_back(passes ? jump->arguments[index] : plan_.GetPoison(phi.getType()));
        if (passes) passed.push_back(incoming.back());
      }
      const VPRecipe* def = passed.front()->def();
      const bool everywhere =
          !def || def->parent() == level.region.entry() || def->parent() == plan_.entry();
      merged.push_back(everywhere && llvm::all_equal(passed) ? passed.front()
                                                             : Merge(incoming, builder));
    }
    return merged;
  }

  Outcome Close(const Level& level) {
    VPBuilder builder = VPBuilder::AtEnd(level.region.exiting());
    builder.set_origin(OriginOf(*level.loop.getLoopLatch()->getTerminator()));
    const Values next = MergeArguments(level, level.loop.getHeader(), builder);
    for (auto [phi, value] : llvm::zip(level.region.LoopPhis(), next)) phi->SetNext(value);

    Outcome outcome;
    llvm::DenseMap<const BasicBlock*, size_t> numbers;
    llvm::Type* number_type = plan_.IntType(32);
    Values leaves;
    Values taken;
    for (const Ending& ending : level.endings) {
      leaves.push_back(ending.leaves);
      if (!ending.exit) {
        taken.push_back(plan_.GetPoison(number_type));
        continue;
      }
      BasicBlock* target = ending.exit->target;
      const auto [number, is_new] = numbers.try_emplace(target, numbers.size());
      if (is_new) outcome.exits.push_back({target, MergeArguments(level, target, builder)});
      taken.push_back(plan_.GetInt(number_type, number->second));
    }
    if (outcome.exits.size() > 1) outcome.taken = builder.Phi(taken);
    builder.Create(Opcode::kLoopUntil, Merge(leaves, builder));
    return outcome;
  }

  llvm::Loop& nest_;
  const MainPath& path_;
  const Analyses& analyses_;
  VPlan& plan_;
  ValueMap values_;
  PairImporter pairs_;
  Facts facts_;
  CallImporter calls_;
  AccessImporter accesses_;
  llvm::DenseMap<const BasicBlock*, VPBlock*> blocks_;
  // For each block, what its predecessors so far pass to its phis.
  llvm::DenseMap<const BasicBlock*, std::vector<Values>> arguments_;
};

}  // namespace

std::vector<BasicBlock*> ImportNest(llvm::Loop& nest, const MainPath& path,
                                    const Analyses& analyses, const ImportOptions& options,
                                    VPlan& plan) {
  plan.root().AddBasicBlock("entry");
  return NestImporter(nest, path, analyses, options, plan).Run();
}

}  // namespace vplan
