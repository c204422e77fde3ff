// A plan that verifies cannot crash a pass, or be miscompiled by one.
//
// Each seed goes through the pipeline. After each step, copies of it get one edit to an attribute or
// an operand. Such a mutant must be rejected by the verifier, or else go through the rest of the
// pipeline as a valid plan that computes what the interpreter gives for the mutant.

#include <cstdlib>
#include <random>

#include "gtest/gtest.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/MemoryBuffer.h"
#include "passes/pipeline.h"
#include "vplan/interp/checker.h"
#include "vplan/target/fake_target.h"
#include "vplan/text/parser.h"
#include "vplan/text/printer.h"
#include "vplan/verifier/verifier.h"
#include "llvm/ADT/SetVector.h"

namespace vplan {
namespace {

// What an edit does to the plan's meaning.
enum class Effect : uint8_t {
  kNone,     // It changes a decision that the interpreter ignores.
  kValues,   // The loop computes something else.
  kPromise,  // It may make a guard or a dependence untrue, which the verifier takes on trust.
};

class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  // Edits one recipe of a vector loop, or of the source loop if there is none yet.
  Effect Mutate(VPlan& plan) {
    const auto loops = plan.VectorLoops().empty() ? plan.Loops(LoopKind::kSource) : plan.VectorLoops();
    auto recipes = RecipesIn(*Pick(loops));
    const bool edits_attribute = OneIn(2);
    llvm::erase_if(recipes, [&](const VPRecipe* recipe) {
      return edits_attribute ? InfoOf(recipe->opcode()).attributes == 0 : recipe->num_operands() == 0;
    });
    if (recipes.empty()) return Effect::kNone;
    VPRecipe& recipe = *Pick(recipes);
    return edits_attribute ? MutateAttribute(recipe) : MutateOperand(recipe);
  }

 private:
  bool OneIn(unsigned ways) { return random_() % ways == 0; }
  template <typename Range>
  typename Range::value_type Pick(const Range& range) { return range[random_() % range.size()]; }

  Effect MutateAttribute(VPRecipe& recipe) {
    std::vector<Attr> keys;
    for (auto key = Attr{}; key < Attr::kGroup; key = static_cast<Attr>(static_cast<int>(key) + 1)) {
      if (InfoOf(recipe.opcode()).Takes(key)) keys.insert(keys.end(), recipe.HasAttr(key) ? 4 : 1, key);
    }
    const Attr key = Pick(keys);
    const int64_t old = recipe.Get(key);
    const int64_t small = random_() % 11;
    if (recipe.HasAttr(key) && OneIn(6)) {
      recipe.Remove(key);
    } else {
      recipe.Set(key, Pick(std::array{old - 1, old + 1, 2 * old, small, small}));
    }
    if (key == Attr::kAliasClass || key == Attr::kAlign || key == Attr::kScale) return Effect::kPromise;
    const bool is_decision = recipe.Is(Opcode::kLoopPhi) || (recipe.AccessesMemory() && recipe.form() == Form::kScalar);
    return is_decision ? Effect::kNone : EffectOfChanging(recipe);
  }

  Effect MutateOperand(VPRecipe& recipe) {
    const unsigned index = random_() % recipe.num_operands();
    const VPValue* old = recipe.operand(index);
    std::vector<VPValue*> values;
    for (const VPRecipe* other : RecipesIn(*recipe.parent()->EnclosingLoop())) {
      for (VPValue* value : other->operands()) {
        if (value != old && value->type() == old->type()) values.push_back(value);
      }
    }
    if (old->type().IsScalar() && old->scalar_type()->isIntegerTy()) {
      values.push_back(recipe.plan().GetInt(old->scalar_type(), random_() % 5 - 1));
    }
    if (values.empty()) return Effect::kNone;
    recipe.SetOperand(index, Pick(values));
    return recipe.AccessesMemory() && index + 1 >= recipe.inputs().size() ? Effect::kPromise : EffectOfChanging(recipe);
  }

  // Guards and dependences speak of addresses, and counts and bounds of when a loop ends.
  static Effect EffectOfChanging(const VPRecipe& changed) {
    llvm::SetVector<const VPRecipe*> affected;
    affected.insert(&changed);
    for (size_t i = 0; i < affected.size(); ++i) {
      const VPRecipe& recipe = *affected[i];
      if (recipe.Is(Opcode::kCounted) || recipe.Has(kControl) || recipe.Is(Opcode::kLoopUntil) || recipe.Is(Opcode::kBranchOnCount)) return Effect::kPromise;
      for (const VPValue* result : recipe.results()) {
        for (const VPRecipe* user : result->users()) {
          const auto* access = dyn_cast<VPMemoryRecipe>(user);
          if (access && (access->address() == result || access->history() == result)) return Effect::kPromise;
          if (user->parent()->EnclosingLoop() && !user->Is(Opcode::kResume)) affected.insert(user);
        }
      }
    }
    return Effect::kValues;
  }

  std::mt19937 random_;
};

bool HasEarlyExit(const VPlan& plan) {
  return llvm::any_of(RecipesIn(plan.root()), [](const VPRecipe* recipe) { return recipe->Is(Opcode::kExitIf); });
}

struct Tally {
  int rejected = 0;
  int compared = 0;
};

// Runs `passes` on a valid mutant.
void Follow(VPlan& plan, const VPlan& seed, Effect effect, llvm::ArrayRef<Pass> passes, const PassContext& context, Tally& tally) {
  // An edit to a vector loop does not reach the scalar loop, its copy. So the two then differ, and a
  // pass changes the result if it moves iterations from one to the other. Those before `set-width`
  // may, and `widen` does for a loop with an early exit.
  const bool has_copy = !plan.VectorLoops().empty();
  bool must_wait = effect == Effect::kValues && has_copy && !(plan.info().established & property::kWidth) && plan.info().phase < Phase::kVector;
  const bool compares = effect == Effect::kNone || (effect == Effect::kValues && !(has_copy && HasEarlyExit(plan)));
  std::unique_ptr<VPlan> reference = (effect == Effect::kNone ? seed : plan).Clone();
  for (const Pass& pass : passes) {
    if (RunPasses(pass, plan, context, nullptr)) return;
    const std::optional<VerifierError> error = Verify(plan);
    ASSERT_FALSE(error) << "after " << pass.name << ": " << error->message;
    if (must_wait && pass.name == "set-width") {
      reference = plan.Clone();
      must_wait = false;
    }
  }
  if (!compares) return;
  StepChecker checker(*reference);
  const std::optional<Mismatch> mismatch = checker.Check("the rest of the pipeline", plan);
  ASSERT_FALSE(mismatch) << mismatch->difference;
  tally.compared += !checker.WhyUnchecked();
}

TEST(MutationTest, EachMutantIsRejectedOrCompiledRight) {
  const char* wanted = std::getenv("MUTANTS_PER_STEP");
  const int mutants = wanted ? std::atoi(wanted) : 1;
  constexpr char kSeeds[] = "testdata/checker/mutation_seeds.vplan";
  llvm::LLVMContext llvm_context;
  auto seeds = ParsePlanFile((*llvm::MemoryBuffer::getFile(kSeeds))->getBuffer(), kSeeds, llvm_context);
  ASSERT_TRUE(seeds.ok()) << seeds.status();

  const FakeTarget target;
  const Pipeline pipeline = DefaultPipeline();
  Mutator mutator(testing::UnitTest::GetInstance()->random_seed() * GTEST_FLAG_GET(shuffle));
  Tally tally;
  int total = 0;
  for (const std::unique_ptr<VPlan>& seed : *seeds) {
    for (const Candidate& candidate : {Candidate{.uf = 2}, Candidate{.tail = Tail::kFold}}) {
      const PassContext context = {target, candidate};
      const std::unique_ptr<VPlan> plan = seed->Clone();
      std::string last_text;
      for (llvm::ArrayRef<Pass> rest = pipeline; !rest.empty(); rest = rest.drop_front()) {
        const bool is_new = std::exchange(last_text, PrintPlan(*plan)) != PrintPlan(*plan);
        for (int i = 0; is_new && i < mutants; ++i, ++total) {
          const std::unique_ptr<VPlan> mutant = plan->Clone();
          const Effect effect = mutator.Mutate(*mutant);
          if (Verify(*mutant)) {
            ++tally.rejected;
            continue;
          }
          SCOPED_TRACE("before " + rest.front().name + ":\n" + PrintPlan(*mutant));
          Follow(*mutant, *seed, effect, rest, context, tally);
        }
        if (RunPasses(rest.front(), *plan, context, nullptr)) {
          ASSERT_EQ(candidate.tail, Tail::kFold) << seed->info().function << " is refused by " << rest.front().name;
          break;
        }
      }
    }
  }
  std::printf("%d mutants: %d rejected, %d compared\n", total, tally.rejected, tally.compared);
  EXPECT_GT(tally.rejected, total / 10);
  EXPECT_GT(tally.compared, total / 20);
}

}  // namespace
}  // namespace vplan
