// The invariants of a plan.
//
// The CFG
// - A region has blocks, and its first and last are basic.
// - An edge joins two blocks of one region, points forward, and is listed at both ends.
// - Each block but the first of its region has a predecessor. Each but the last has a successor, or
//   ends the plan in `leave`.
// - A loop stands between a preheader and an exit block, which have no other neighbour on that
//   side. A loop inside another is a source loop.
// - A replicate region is a triangle: `branch-on-mask`, the work, `pred-phi`s. It makes no vector.
//
// Recipes
// - Arity, mask, types and attributes are as opcodes.def states them: see type_rules.cc.
// - Phis open a block, and a terminator that suits the successors closes it. Each kind of phi, and
//   `resume`, `iterate` and `exit-if`, stands where opcodes.def puts it.
// - A phi has an operand per predecessor, and the same one for a predecessor that is listed twice.
//
// Values
// - Each operand is a value of this plan, and a value's use list holds its uses and no others.
// - A constant or an IR value has one live-in.
// - A definition dominates its uses. A phi uses an operand at the end of the block it comes from.
// - After a loop with `exit-if`, only what is computed before the first `exit-if` is used.
// - A symbolic or region value has no use once it is materialized.
// - The count and validity of `counted` are defined outside every loop.
//
// Phases
// - Before the vector phase all values are scalars. The remainder loop and the blocks after it stay
//   so in every phase.
// - In the predicated phase a vector loop has no `switch`, and branches only beside child loops.
// - From the vector phase on, vector loops are widened, and no store precedes an `exit-if`.
// - In the lowered phase no symbolic or region value is used.
//
// Decisions, until the vector phase
// - The cycle of a vector loop's phi has the form of its {role}: see role_rules.cc.
// - An address suits its {access}, and a group lies in one record: see access_rules.cc.
// - The skeleton, and what else the plan lists as established, holds: see property_rules.cc.
//
// Promises are taken on trust: flags, alignment, what may alias, and what a guard ensures.

#include "vplan/verifier/verifier.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Twine.h"
#include "vplan/ir/dominators.h"
#include "vplan/verifier/decision_rules.h"
#include "vplan/verifier/type_rules.h"

namespace vplan {
namespace {

using Kind = VPBlock::Kind;

bool IsFirstIn(const VPBlock* block, Kind kind) {
  return block->parent()->kind() == kind && block->parent()->entry() == block;
}

bool IsLastIn(const VPBlock* block, Kind kind) {
  return block->parent()->kind() == kind && block->parent()->exiting() == block;
}

// Whether it has an attribute that tells `widen` how to treat it.
bool IsDecided(const VPRecipe& recipe) {
  if (recipe.Is(Opcode::kLoopPhi)) return !recipe.attributes().empty();
  auto is_decision = [](Attr key) { return key != Attr::kAlign && key != Attr::kAliasClass; };
  return (recipe.AccessesMemory() || recipe.Is(Opcode::kCall)) &&
         llvm::any_of(llvm::make_first_range(recipe.attributes()), is_decision);
}

// The block at whose end control leaves `block`.
const VPBasicBlock* EndOf(const VPBlock* block) {
  const auto* region = dyn_cast<VPRegionBlock>(block);
  return region ? region->exiting() : cast<VPBasicBlock>(block);
}

class Verifier {
 public:
  explicit Verifier(const VPlan& plan)
      : plan_(plan),
        phase_(plan.info().phase),
        blocks_(BlocksIn(plan.root())),
        recipes_(RecipesIn(plan.root())) {}

  // Each step relies on those before it.
  std::optional<VerifierError> Run() {
    for (auto step : {&Verifier::CheckEdges, &Verifier::CheckRegions, &Verifier::CheckLiveIns,
                      &Verifier::CheckUses, &Verifier::CheckRecipes, &Verifier::CheckDominance,
                      &Verifier::CheckPhase, &Verifier::CheckDecisions}) {
      if (!error_) (this->*step)();
    }
    return error_;
  }

 private:
  bool Require(bool holds, const llvm::Twine& problem) {
    if (!holds && !error_) error_ = {problem.str()};
    return holds;
  }

  bool Require(bool holds, const VPBlock* block, const llvm::Twine& problem) {
    if (holds || error_) return holds;
    const std::string subject = block == &plan_.root()     ? "the plan"
                                : isa<VPBasicBlock>(block) ? "block '" + block->name() + "'"
                                                           : "region '" + block->name() + "'";
    error_ = {subject + ": " + problem.str(), nullptr, block};
    return false;
  }

  bool Require(bool holds, const VPRecipe* recipe, const llvm::Twine& problem) {
    if (holds || error_) return holds;
    std::string subject = "'" + InfoOf(recipe->opcode()).spelling.str() + "'";
    if (recipe->num_results() > 0 && !recipe->result()->name().empty()) {
      subject += " (%" + recipe->result()->name() + ")";
    } else {
      subject += " (recipe " +
                 std::to_string(positions_[recipe] - positions_[&*recipe->parent()->begin()] + 1) +
                 ")";
    }
    error_ = {subject + " in block '" + recipe->parent()->name() + "': " + problem.str(), recipe,
              recipe->parent()};
    return false;
  }

  void CheckEdges() {
    for (const VPBlock* block : blocks_) order_.try_emplace(block, order_.size());
    llvm::DenseMap<std::pair<const VPBlock*, const VPBlock*>, int> unmatched;
    for (const VPBlock* block : blocks_) {
      for (const VPBlock* successor : block->successors()) {
        if (!Require(order_.contains(successor) && successor->parent() == block->parent(), block,
                     "an edge leaves its region")) {
          return;
        }
        Require(order_[successor] > order_[block], block, "an edge points backward");
        ++unmatched[{block, successor}];
      }
      for (const VPBlock* predecessor : block->predecessors()) --unmatched[{predecessor, block}];
    }
    for (const VPBlock* block : blocks_) {
      for (const VPBlock* other : block->successors()) {
        Require(unmatched[{block, other}] == 0, other, "its predecessors do not match its edges");
      }
      for (const VPBlock* other : block->predecessors()) {
        Require(unmatched[{other, block}] == 0, block, "its predecessors do not match its edges");
      }
    }
  }

  void CheckRegions() {
    for (const VPBlock* outer : blocks_) {
      const auto* region = dyn_cast<VPRegionBlock>(outer);
      if (!region) continue;
      const auto blocks = llvm::to_vector(region->blocks());
      if (!Require(!blocks.empty() && isa<VPBasicBlock>(blocks.front()) &&
                       isa<VPBasicBlock>(blocks.back()),
                   region, "it must start and end with a basic block")) {
        return;
      }
      for (const VPBlock* block : blocks) {
        Require(block == blocks.front() || !block->predecessors().empty(), block,
                "nothing leads to it");
        const bool may_end =
            block == blocks.back() || (!region->parent() && isa<VPBasicBlock>(block));
        Require(may_end || !block->successors().empty(), block, "it needs a successor");
      }
      if (!region->parent()) continue;
      Require(region->kind() != Kind::kRoot, region, "it must be a loop or a replicate region");
      Require(region->successors().size() == 1, region, "it must have one successor");
      if (error_) return;
      region->IsLoop() ? CheckLoop(*region) : CheckReplicate(*region, blocks);
    }
  }

  void CheckLoop(const VPRegionBlock& loop) {
    const VPBlock* before = loop.predecessors().front();
    const VPBlock* after = loop.successors().front();
    Require(loop.predecessors().size() == 1 && isa<VPBasicBlock>(before) &&
                before->successors().size() == 1,
            &loop, "it needs a preheader that leads nowhere else");
    Require(isa<VPBasicBlock>(after) && after->predecessors().size() == 1, &loop,
            "it needs an exit block that nothing else leads to");
    Require(loop.loop().kind == LoopKind::kSource || !loop.EnclosingLoop(), &loop,
            "a loop inside another must be a source loop");
    Require(loop.loop().uf > 0 && loop.loop().vf.isNonZero(), &loop, "its VF and UF cannot be 0");
  }

  void CheckReplicate(const VPRegionBlock& region, llvm::ArrayRef<VPBlock*> blocks) {
    if (!Require(blocks.size() == 3 && isa<VPBasicBlock>(blocks[1]) &&
                     blocks[0]->successors() == blocks.drop_front() &&
                     blocks[1]->successors() == blocks.take_back(),
                 &region, "it must be a triangle of three basic blocks")) {
      return;
    }
    Require(!region.entry()->empty() && region.entry()->begin()->Is(Opcode::kBranchOnMask),
            blocks[0], "it must hold a 'branch-on-mask' alone");
    Require(llvm::all_of(*region.exiting(),
                         [](const VPRecipe& recipe) { return recipe.Is(Opcode::kPredPhi); }),
            blocks[2], "it must hold only 'pred-phi's");
  }

  void CheckLiveIns() {
    for (const LiveIn* input : plan_.Inputs()) {
      Require(IsValidType(VPType::Scalar(input->type)),
              "the live-in '" + llvm::Twine(input->name) + "' has a type that no value can have");
      inputs_.insert(input);
    }
    for (const VectorVariant& variant : plan_.info().variants) {
      Require(inputs_.contains(variant.scalar) && inputs_.contains(variant.vector),
              "a vector variant must join two live-ins of the plan");
    }
    for (const auto& [classes, separation] : plan_.info().separations) {
      Require(classes.first >= 0 && classes.first <= classes.second,
              "a separation must name two alias classes, the lower first");
    }
  }

  bool IsOwnLiveIn(const VPExternalDef& value) {
    const LiveIn& description = value.description();
    VPlan& plan = plan_.root().plan();
    if (description.constant) return plan.GetConstant(description.constant) == &value;
    return inputs_.contains(&description) && plan.LiveInFor(description) == &value;
  }

  void CheckUses() {
    llvm::DenseMap<const VPValue*, unsigned> counts;
    for (const VPRecipe* recipe : recipes_) {
      positions_.try_emplace(recipe, positions_.size());
      for (const VPValue* result : recipe->results()) counts[result] = 0;
    }
    for (const VPRegionBlock* loop : LoopsIn(plan_.root())) {
      for (const VPValue* value : loop->loop_values()) counts[value] = 0;
    }
    for (const VPRecipe* recipe : recipes_) {
      for (auto [index, operand] : llvm::enumerate(recipe->operands())) {
        if (!counts.contains(operand)) {
          const auto* live_in = dyn_cast<VPExternalDef>(operand);
          if (!Require(live_in && IsOwnLiveIn(*live_in), recipe,
                       "operand " + llvm::Twine(index) +
                           (live_in ? " is not this plan's one live-in for its value"
                                    : " is not defined in this plan"))) {
            return;
          }
        }
        ++counts[operand];
      }
    }
    for (const VPRecipe* recipe : recipes_) {
      for (const VPValue* result : recipe->results()) {
        Require(result->uses().size() == counts[result], recipe, "it has a user outside the plan");
      }
      for (auto [index, operand] : llvm::enumerate(recipe->operands())) {
        Require(operand->uses().size() == counts[operand], recipe,
                "operand " + llvm::Twine(index) + " has a user outside the plan");
      }
    }
  }

  void CheckRecipes() {
    for (const VPBlock* block : blocks_) {
      const auto* basic = dyn_cast<VPBasicBlock>(block);
      if (!basic) continue;
      bool past_phis = false;
      for (const VPRecipe& recipe : *basic) {
        if (const std::optional<std::string> problem = CheckTypeRules(recipe)) {
          Require(false, &recipe, *problem);
          return;
        }
        Require(!past_phis || !recipe.Has(kPhi), &recipe, "phis must come first in their block");
        past_phis = !recipe.Has(kPhi);
        Require(!recipe.Has(kTerminator) || &recipe == basic->terminator(), &recipe,
                "a terminator must come last in its block");
        Require(!basic->parent()->IsReplicate() || recipe.num_results() == 0 ||
                    !recipe.result()->type().IsVector(),
                &recipe, "a replicate region cannot make a vector");
        CheckPlace(&recipe);
      }
      Require(basic->terminator() || basic->successors().size() == 1 ||
                  IsLastIn(basic, Kind::kReplicate),
              basic, "it needs a terminator");
    }
  }

  void CheckPlace(const VPRecipe* recipe) {
    const VPBasicBlock* block = recipe->parent();
    const VPRegionBlock* region = block->parent();
    const size_t successors = block->successors().size();
    switch (recipe->opcode()) {
      case Opcode::kPhi:
        return CheckPhi(recipe);
      case Opcode::kLoopPhi:
        Require(IsFirstIn(block, Kind::kLoop), recipe, "it belongs in a loop's first block");
        return;
      case Opcode::kPredPhi:
        Require(IsLastIn(block, Kind::kReplicate), recipe,
                "it belongs in a replicate region's last block");
        return;
      case Opcode::kResume:
        return CheckResume(recipe);
      case Opcode::kIterate:
        Require(IsFirstIn(block, Kind::kLoop) && region->loop().kind == LoopKind::kVector &&
                    region->iterate() == recipe,
                recipe, "it belongs in a vector loop's first block, once");
        Require(!region->Defines(recipe->operand(0)) && !region->Defines(recipe->operand(1)),
                recipe, "its operands must come from outside its loop");
        return;
      case Opcode::kExitIf:
        Require(region->IsLoop(), recipe, "it belongs directly in a loop");
        if (recipe->num_operands() == 3) {
          const VPRecipe* phi = DefinedBy(recipe->operand(1), Opcode::kLoopPhi);
          Require(
              phi ? phi->parent() == region->entry() : recipe->operand(1) == region->canonical_iv(),
              recipe, "it can only set a phi or the canonical induction variable of its loop");
        }
        first_exits_.try_emplace(region, positions_[recipe]);
        return;
      case Opcode::kCounted:
        Require(recipe->operand(1)->IsDefinedOutsideLoops() &&
                    recipe->operand(2)->IsDefinedOutsideLoops(),
                recipe, "its count and validity must be defined outside every loop");
        return;
      case Opcode::kBranch:
        Require(successors == 2, recipe, "its block must have two successors");
        return;
      case Opcode::kSwitch:
        Require(successors == recipe->num_operands(), recipe,
                "its block must have a default successor and one per case");
        return;
      case Opcode::kBranchOnMask:
        Require(IsFirstIn(block, Kind::kReplicate), recipe,
                "it belongs in a replicate region's first block");
        return;
      case Opcode::kBranchOnCount:
        Require(recipe->operand(0) == region->canonical_iv() ||
                    region->canonical_iv()->IsMaterialized(),
                recipe, "it must count its loop's canonical induction variable");
        [[fallthrough]];
      case Opcode::kLoopUntil:
        Require(IsLastIn(block, Kind::kLoop), recipe, "it belongs in a loop's last block");
        return;
      case Opcode::kLeave:
        Require(!region->parent() && successors == 0, recipe,
                "it belongs in a top-level block without successors");
        return;
      default:
        return;
    }
  }

  void CheckPhi(const VPRecipe* phi) {
    const llvm::ArrayRef<VPBlock*> predecessors = phi->parent()->predecessors();
    Require(predecessors.size() == phi->num_operands(), phi, "it needs an operand per predecessor");
    llvm::SmallDenseMap<const VPBlock*, const VPValue*> incoming;
    for (auto [predecessor, value] : llvm::zip(predecessors, phi->operands())) {
      Require(incoming.try_emplace(predecessor, value).first->second == value, phi,
              "it has two values for one predecessor");
    }
  }

  void CheckResume(const VPRecipe* resume) {
    const llvm::ArrayRef<VPBlock*> before = resume->parent()->predecessors();
    if (!Require(!before.empty() && before.front()->kind() == Kind::kLoop, resume,
                 "it belongs in the block after a loop")) {
      return;
    }
    const auto* loop = cast<VPRegionBlock>(before.front());
    const VPRecipe* phi = DefinedBy(resume->operand(0), Opcode::kLoopPhi);
    Require(phi ? phi->parent() == loop->entry() : resume->operand(0) == loop->canonical_iv(),
            resume, "it needs a phi or the canonical induction variable of the loop before it");
  }

  // The block at whose end a phi uses operand `index`.
  static const VPBasicBlock* IncomingBlock(const VPRecipe* phi, unsigned index) {
    const VPRegionBlock* region = phi->parent()->parent();
    if (phi->Is(Opcode::kLoopPhi)) return index == 0 ? region->preheader() : region->exiting();
    return EndOf(phi->Is(Opcode::kPredPhi) ? region->entry()->successors().front()
                                           : phi->parent()->predecessors()[index]);
  }

  void CheckDominance() {
    const Dominators dominators(plan_.root());
    for (const VPRecipe* user : recipes_) {
      for (auto [index, value] : llvm::enumerate(user->operands())) {
        const VPBasicBlock* at = user->Has(kPhi) ? IncomingBlock(user, index) : user->parent();
        auto require = [&](bool holds, const char* problem) {
          Require(holds, user, "operand " + llvm::Twine(index) + problem);
        };
        if (const auto* symbol = dyn_cast<VPLoopValue>(value)) {
          const VPRegionBlock* loop = symbol->region();
          require(!symbol->IsMaterialized(), " is used after it was materialized");
          require(phase_ != Phase::kLowered, " must be materialized in the lowered phase");
          require(
              value == loop->vf() || value == loop->vf_times_uf() || dominators.Dominates(loop, at),
              " may be used only in and after its loop");
          require(value != loop->vector_trip_count() || loop->iterate(),
                  " is the trip count of a loop that has no 'iterate'");
          // It is no invariant that a pass could move out of the loop, for it has no value before
          // it.
          require(value != loop->vector_trip_count() || !loop->Contains(user) ||
                      user->Is(Opcode::kBranchOnCount),
                  " may be used within its loop only by 'branch-on-count'");
        } else if (const VPRecipe* def = value->def()) {
          require(def->parent() == at ? user->Has(kPhi) || positions_[def] < positions_[user]
                                      : dominators.Dominates(def->parent(), at),
                  " does not dominate it");
          require(!MayBeSkipped(def, user), " may be skipped by an 'exit-if'");
        }
      }
    }
  }

  // Whether an `exit-if` may leave, before `def`, a loop that holds `def` but
  // not `user`.
  bool MayBeSkipped(const VPRecipe* def, const VPRecipe* user) {
    for (const VPRegionBlock* loop = def->parent()->EnclosingLoop(); loop && !loop->Contains(user);
         loop = loop->EnclosingLoop()) {
      if (first_exits_.lookup_or(loop, ~0U) < positions_[def]) return true;
    }
    return false;
  }

  void CheckPhase() {
    llvm::DenseSet<const VPBlock*> imported;
    for (const VPBlock* block : plan_.root().blocks()) {
      const auto* region = dyn_cast<VPRegionBlock>(block);
      const LoopKind kind = region ? region->loop().kind : LoopKind::kSource;
      if (kind == LoopKind::kRemainder) imported.insert(block);
      if (imported.contains(block)) {
        imported.insert_range(block->successors());
        RequireScalars(*block, "the remainder loop and the blocks after it must stay scalar");
      } else if (phase_ < Phase::kVector) {
        RequireScalars(*block, "all values must be scalars before the vector phase");
      }
      if (kind != LoopKind::kVector) continue;
      if (phase_ == Phase::kPredicated) CheckPredicated(*region);
      if (phase_ >= Phase::kVector) CheckWidened(*region);
    }
  }

  void RequireScalars(const VPBlock& block, const char* problem) {
    for (const VPRecipe* recipe : RecipesIn(block)) {
      Require(recipe->form() == Form::kScalar, recipe, problem);
    }
  }

  void CheckPredicated(const VPRegionBlock& loop) {
    llvm::DenseSet<const VPRegionBlock*> parents;
    for (const VPRegionBlock* inner : LoopsIn(loop)) parents.insert(inner->parent());
    for (const VPRecipe* recipe : RecipesIn(loop)) {
      Require(!recipe->Is(Opcode::kSwitch) &&
                  (!recipe->Is(Opcode::kBranch) || parents.contains(recipe->parent()->parent())),
              recipe, "in the predicated phase a vector loop branches only around child loops");
    }
  }

  void CheckWidened(const VPRegionBlock& loop) {
    Require(loop.loop().widened, &loop, "it must be widened from the vector phase on");
    bool stored = false;
    for (const VPRecipe* recipe : RecipesIn(loop)) {
      stored |= recipe->MayWrite();
      Require(!stored || !recipe->Is(Opcode::kExitIf) || recipe->parent()->parent() != &loop,
              recipe, "no store may precede it from the vector phase on");
    }
  }

  void CheckDecisions() {
    for (const VPRecipe* recipe : recipes_) {
      const VPRegionBlock* loop = recipe->parent()->EnclosingLoop();
      while (loop && loop->EnclosingLoop() && !recipe->Is(Opcode::kLoopPhi))
        loop = loop->EnclosingLoop();
      Require(!IsDecided(*recipe) || phase_ >= Phase::kVector ||
                  (loop && loop->loop().kind == LoopKind::kVector),
              recipe,
              "only in a vector loop can it have a {role}, an {access} or what goes with them");
    }
    for (VPRegionBlock* loop : plan_.VectorLoops()) {
      if (phase_ >= Phase::kVector || error_) return;
      const Shapes shapes(*loop);
      std::optional<Flaw> flaw = CheckRoles(*loop);
      if (!flaw) flaw = CheckAccesses(*loop, shapes);
      if (!flaw) flaw = CheckProperties(*loop, shapes);
      if (flaw) Require(false, flaw->recipe, flaw->text);
    }
  }

  const VPlan& plan_;
  const Phase phase_;
  const llvm::SmallVector<VPBlock*> blocks_;
  const llvm::SmallVector<VPRecipe*, 0> recipes_;
  llvm::DenseMap<const VPBlock*, unsigned> order_;
  llvm::DenseMap<const VPRecipe*, unsigned> positions_;
  llvm::DenseMap<const VPRegionBlock*, unsigned> first_exits_;  // Positions, by loop.
  llvm::DenseSet<const LiveIn*> inputs_;
  std::optional<VerifierError> error_;
};

}  // namespace

std::optional<VerifierError> Verify(const VPlan& plan) { return Verifier(plan).Run(); }

}  // namespace vplan
