#include "passes/exits/split_exits.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "passes/cleanup/simplify.h"
#include "vplan/analysis/masks.h"
#include "vplan/analysis/recurrences.h"
#include "vplan/analysis/spine.h"

namespace vplan {
namespace {

constexpr int kMaxDepth = 1000;  // Of recursion.

// What is left after so many is tested as it stands.
constexpr int kMaxTests = 64;
constexpr int kMaxMovedSteps = 3;

// The loop leaves if `value` is `leaves_if`.
struct ExitTerm {
  VPValue* value;
  bool leaves_if;

  VPValue* Test(VPValue* of, VPBuilder& builder) const { return leaves_if ? of : builder.Not(of); }
};

ExitTerm FirstTerm(VPValue* condition) {
  ExitTerm term{condition, true};
  while (const VPRecipe* def = term.value->def()) {
    const bool is_either = term.leaves_if ? def->Is(Opcode::kOr) || def->Is(Opcode::kLogicalOr)
                                          : def->Is(Opcode::kAnd) || def->Is(Opcode::kLogicalAnd);
    if (!is_either && !def->Is(Opcode::kNot)) break;
    term = {def->operand(0), is_either ? term.leaves_if : !term.leaves_if};
  }
  return term;
}

class ExitSplitter {
 public:
  explicit ExitSplitter(const Skeleton& skeleton) : skeleton_(skeleton), loop_(*skeleton.loop) {}

  // Takes one term out of an exit that has not been split. False if there is none.
  bool Step() {
    const auto recipes = RecipesIn(loop_);
    const auto exit = llvm::find_if(recipes, [&](const VPRecipe* recipe) {
      return recipe->Is(Opcode::kExitIf) && !split_.contains(recipe->id());
    });
    if (exit == recipes.end()) return false;
    const ExitTerm term = FirstTerm((*exit)->operand(0));
    if (AsInteger(term.value)) {
      split_.insert((*exit)->id());
      return true;
    }
    const auto uses = llvm::to_vector(term.value->uses());
    if (!TestEarlier(term, **exit)) TestInPlace(term, **exit);
    // A child loop may find the term true in its earlier rounds.
    const VPRegionBlock* home =
        term.value->def() ? ChildAround(*term.value->def(), loop_) : nullptr;
    for (const VPUse& use : uses) {
      if (home && home->Contains(use.recipe())) continue;
      const bool is_start = isa<VPLoopPhiRecipe>(use.recipe()) && use.index == 0;
      if (loop_.Contains(use.recipe()) && !is_start) Assume(use, term);
    }
    SimplifyLaterMasks(term);
    return true;
  }

 private:
  void Assume(const VPUse& use, const ExitTerm& term) const {
    use.user->SetOperand(use.index, loop_.plan().GetBool(!term.leaves_if));
  }

  // Where `m & c` has left, `m & !c` is `m`.
  void SimplifyLaterMasks(const ExitTerm& term) const {
    VPRecipe* test = term.value->def();
    if (!test || !OnSpine(*test, loop_) || !IsLogic(*test)) return;
    for (VPRecipe& later :
         llvm::make_range(std::next(test->getIterator()), test->parent()->end())) {
      if (!later.Is(Opcode::kLogicalAnd) && !later.Is(Opcode::kLogicalOr)) continue;
      loop_.plan().Spend(kMaxTests);
      if (AreEquivalentWhere({term.value, !term.leaves_if}, later.result(), later.operand(0)))
        later.result()->ReplaceAllUsesWith(later.operand(0));
    }
  }

  // The masks of the exits are built last, after those that they would simplify.
  void MoveUp(VPRecipe& logic, int depth = 0) const {
    if (!OnSpine(logic, loop_) || !IsLogic(logic) || depth == kMaxMovedSteps) return;
    for (const VPValue* operand : logic.operands()) {
      if (operand->def()) MoveUp(*operand->def(), depth + 1);
    }
    auto before = logic.getIterator();
    while (before != logic.parent()->begin() && !std::prev(before)->Has(kPinned) &&
           llvm::none_of(logic.operands(), [&](const VPValue* operand) {
             return operand->def() == &*std::prev(before);
           })) {
      --before;
    }
    if (&*before != &logic) logic.MoveBefore(&*before);
  }

  void TestInPlace(const ExitTerm& term, const VPRecipe& exit) {
    VPRecipe* def = term.value->def();
    if (def && loop_.loop().resumes) MoveUp(*def);
    const bool is_computed =
        def && loop_.Contains(def) && !(def->Has(kPhi) && OnSpine(*def, loop_));
    VPBuilder builder = is_computed ? OnSpineAfter(*def, loop_) : VPBuilder::After(loop_.iterate());
    builder.From(def ? *def : exit);
    // The source may not have come to this test, but leaving too soon is always right.
    split_.insert(
        builder.Create(Opcode::kExitIf, builder.Freeze(term.Test(term.value, builder)))->id());
  }

  // LLVM rotates `while (*p != x && ...) ++p` so that an iteration tests what the one before it
  // loaded. Such a test moves to the end of that iteration, and the first one to the guards.
  bool TestEarlier(const ExitTerm& term, VPRecipe& exit) {
    llvm::SetVector<VPRecipe*> slice;
    if (!CollectPure(term.value, slice)) return false;
    auto is_previous = [](VPRecipe* recipe) {
      auto* phi = dyn_cast<VPLoopPhiRecipe>(recipe);
      if (!phi) return false;
      // The masks of its load are about to go.
      const Cycle cycle(*phi);
      return cycle.empty() || llvm::any_of(cycle.recipes(), [&](const VPRecipe* member) {
               return member->MayRead() && !cycle.Contains(member->operand(0));
             });
    };
    if (llvm::none_of(slice, is_previous)) return false;
    auto test_with = [&](VPBuilder& builder, llvm::function_ref<VPValue*(VPLoopPhiRecipe&)> pick) {
      llvm::DenseMap<const VPValue*, VPValue*> copies;
      for (VPRecipe* recipe : slice) {
        if (auto* phi = dyn_cast<VPLoopPhiRecipe>(recipe)) {
          copies[phi->result()] = pick(*phi);
          continue;
        }
        const auto operands = llvm::map_to_vector(
            recipe->operands(), [&](VPValue* value) { return copies.lookup_or(value, value); });
        copies[recipe->result()] =
            builder.Insert(recipe->CloneWith(operands, recipe->ResultTypes()))->result();
      }
      return term.Test(copies[term.value], builder);
    };
    VPBuilder guards = skeleton_.InGuards();
    skeleton_.Require(
        guards.Not(test_with(guards, [&](auto& phi) { return skeleton_.InitialValue(phi); })),
        "the first iteration does not leave");
    VPBuilder end = VPBuilder::AtEnd(loop_.exiting()).From(exit);
    end.Create(Opcode::kExitIf, test_with(end, [](auto& phi) { return phi.next(); }));
    return true;
  }

  // Whether `value` is a pure function of loop phis and invariants. Operands come before users.
  bool CollectPure(const VPValue* value, llvm::SetVector<VPRecipe*>& slice, int depth = 0) const {
    VPRecipe* def = value->def();
    if (!loop_.Defines(value) || slice.contains(def)) return true;
    if (!def || !OnSpine(*def, loop_) || depth == kMaxDepth) return false;
    auto collect = [&](const VPValue* operand) { return CollectPure(operand, slice, depth + 1); };
    if (!isa<VPLoopPhiRecipe>(def) &&
        !(def->Has(kElementwise) && def->IsPure() && llvm::all_of(def->operands(), collect))) {
      return false;
    }
    slice.insert(def);
    return true;
  }

  const Skeleton& skeleton_;
  VPRegionBlock& loop_;
  llvm::DenseSet<unsigned> split_;  // The ids of the exits that test one term.
};

}  // namespace

PassResult SplitExits(const Skeleton& skeleton, const PassContext& context) {
  if (!skeleton.HasEarlyExit()) return PassResult::Unchanged();
  ExitSplitter splitter(skeleton);
  for (int tests = 0; tests < kMaxTests && splitter.Step(); ++tests)
    (void)Simplify(skeleton.plan(), context);
  for (VPRecipe* recipe : RecipesIn(*skeleton.loop)) {
    if (!recipe->Is(Opcode::kExitIf)) continue;
    if (AsInteger(recipe->operand(0))) return Refusal{"it leaves in its first iteration"};
    recipe->SetOperand(0, VPBuilder::Before(recipe).Freeze(recipe->operand(0)));
  }
  return PassResult::Changed();
}

}  // namespace vplan
