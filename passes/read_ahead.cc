#include "passes/read_ahead.h"

#include "passes/exits.h"
#include "passes/remove_dead_recipes.h"
#include "passes/skeleton.h"
#include "vplan/analysis/shapes.h"

namespace vplan {
namespace {

// The induction that gives the addresses of a load which walks an array from an invariant start.
const VPInductionRecipe* WalkOf(const VPRecipe& recipe, const VPRegionBlock& loop) {
  const auto* load = dyn_cast<VPMemoryRecipe>(&recipe);
  const auto* walk = load ? DefinedBy<VPInductionRecipe>(load->address()) : nullptr;
  if (!walk || !load->MayRead() || walk->index() != loop.canonical_iv() ||
      loop.Defines(walk->start()) || !AsInteger(walk->step())) {
    return nullptr;
  }
  const unsigned bits = load->data()->bits();
  return bits >= 8 && llvm::isPowerOf2_32(bits) && AsInteger(walk->step())->abs() == bits / 8
             ? walk
             : nullptr;
}

std::optional<Refusal> Mark(VPRecipe& recipe, const Skeleton& skeleton, const PassContext& context) {
  const std::vector subjects = {Subject::Of(recipe)};
  if (!recipe.MayRead()) {
    return Refusal{"an exit depends on {0}, which could trap in iterations after the exit", subjects};
  }
  const VPInductionRecipe* walk = WalkOf(recipe, *skeleton.loop);
  if (!walk) {
    return Refusal{"an exit depends on {0}, which does not read consecutive elements and could "
                   "fault in iterations after the exit",
                   subjects};
  }
  if (recipe.mask()) {
    return Refusal{"an exit depends on {0}, which runs only under a condition and could fault in "
                   "iterations after the exit",
                   subjects};
  }
  if (recipe.plan().info().hints.exact_accesses) {
    return Refusal{"{0} would read past the exit, which a sanitizer or memory tags forbid", subjects};
  }
  if (!context.read_ahead) {
    return Refusal{"{0} would read past the exit, and reading ahead is turned off", subjects};
  }
  const int64_t bytes = cast<VPMemoryRecipe>(recipe).element_bytes();
  if (recipe.Get(Attr::kAlign) < bytes) {
    VPBuilder guards = skeleton.InGuards();
    VPValue* address = guards.Cast(Opcode::kPtrToInt, walk->start(), recipe.plan().index_type());
    skeleton.Require(guards.Compare(Predicate::kEq,
                                    guards.Binary(Opcode::kAnd, address, guards.Index(bytes - 1)),
                                    guards.Index(0)),
                     "no element read at " + PositionOf(recipe) + " lies in two pages");
  }
  recipe.Set(Attr::kAccess, Access::kAhead);
  return std::nullopt;
}

// A loop that would be a search but for phis that hold the last element that it loaded need not
// hand those on: they can be loaded again.
void ReloadAfterSearch(const Skeleton& skeleton) {
  const VPRegionBlock& loop = *skeleton.loop;
  auto source_of = [](const VPLoopPhiRecipe* phi) {
    VPRecipe* next = phi->next()->def();
    return next && (next->Has(kCast) || next->Is(Opcode::kFreeze)) ? next->operand(0)->def() : next;
  };
  auto is_reloadable = [&](const VPLoopPhiRecipe* phi) {
    const VPRecipe* load = source_of(phi);
    return load && WalkOf(*load, loop) && !load->mask() && skeleton.HandedOn(phi->result());
  };
  const VPRecipe* index = skeleton.HandedOn(loop.canonical_iv());
  if (!index || llvm::any_of(RecipesIn(loop), std::mem_fn(&VPRecipe::MayWrite)) ||
      !llvm::all_of(loop.LoopPhis(), is_reloadable)) {
    return;
  }
  for (const VPLoopPhiRecipe* phi : loop.LoopPhis()) {
    const VPRecipe* load = source_of(phi);
    const VPInductionRecipe* walk = WalkOf(*load, loop);
    VPBuilder tail = VPBuilder::AtStart(skeleton.tail()).From(*load);
    VPValue* has_run = tail.Compare(Predicate::kNe, index->result(), tail.Index(0));
    VPValue* address =
        tail.Induction(walk->start(), walk->step(), tail.Sub(index->result(), tail.Index(1)));
    VPRecipe* last = tail.Insert(load->CloneWith(address, load->ResultTypes()));
    last->Remove(Attr::kAccess);
    last->DropFlags(kSafe);
    last->SetMask(has_run);
    if (const VPRecipe* cast = phi->next()->def(); cast != load) {
      last = tail.Insert(cast->CloneWith(last->result(), cast->ResultTypes()));
    }
    skeleton.HandedOn(phi->result())
        ->ReplaceWith(tail.Select(has_run, last->result(), skeleton.InitialValue(*phi)));
  }
}

}  // namespace

PassResult ReadAhead(VPlan& plan, const PassContext& context) {
  const std::optional<Skeleton> skeleton = Skeleton::Of(plan);
  if (!skeleton || !skeleton->HasEarlyExit()) return PassResult::Unchanged();
  const Shapes shapes(*skeleton->loop);
  for (VPRecipe* recipe : ExitTests(*skeleton->loop)) {
    const bool is_uniform =
        llvm::all_of(recipe->operands(), [&](VPValue* value) { return shapes.IsUniform(value); });
    if (!recipe->MayTrap() || is_uniform) continue;
    if (std::optional<Refusal> refusal = Mark(*recipe, *skeleton, context)) return *refusal;
  }
  ReloadAfterSearch(*skeleton);
  (void)RemoveDeadRecipes(plan, context);
  return PassResult::Changed();
}

}  // namespace vplan
