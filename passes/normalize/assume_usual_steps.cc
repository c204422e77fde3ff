#include "passes/normalize/assume_usual_steps.h"

#include <map>

#include "llvm/ADT/Sequence.h"
#include "passes/cleanup/simplify.h"
#include "passes/support/first_iteration.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/spine.h"

namespace vplan {
namespace {

constexpr int kMaxDepth = 12;
constexpr int kMaxChoices = 8;
constexpr int64_t kUnknown = 1 << 20;

// How little a value can be ahead of a phi, or how small a term can be.
class Steps {
 public:
  explicit Steps(const VPLoopPhiRecipe& phi) : phi_(phi) {}

  struct Least {
    int64_t size = kUnknown;
    VPValue* condition = nullptr;  // The first choice on the way there.
    bool holds = false;
  };

  Least Of(const VPValue* value, bool is_term = false, int depth = 0) {
    if (is_term ? AsInteger(value) && AsInteger(value)->ult(kUnknown) : value == phi_.result())
      return {is_term ? AsInteger(value)->getSExtValue() : 0};
    const VPRecipe* def = value->def();
    if (!def || depth == kMaxDepth || ChildAround(*def, phi_.loop())) return {};
    if (auto found = known_.find({value, is_term}); found != known_.end()) return found->second;
    Least least;
    if (const auto* select = dyn_cast<VPSelectRecipe>(def)) {
      const Least a = Of(select->if_true(), is_term, depth + 1);
      const Least b = Of(select->if_false(), is_term, depth + 1);
      least = a.size == b.size
                  ? (a.condition ? a : b)
                  : Least{std::min(a.size, b.size), select->condition(), a.size < b.size};
    } else if (is_term && def->Is(Opcode::kZExt)) {
      least = def->operand(0)->bits() == 1 ? Least{0, def->operand(0), false}
                                           : Of(def->operand(0), true, depth + 1);
    } else if (def->Is(Opcode::kAdd) || (def->Is(Opcode::kGep) && def->Get(Attr::kScale) > 0)) {
      const int64_t scale = def->Is(Opcode::kGep) ? std::min(def->Get(Attr::kScale), kUnknown) : 1;
      for (const unsigned side : llvm::seq(def->Is(Opcode::kAdd) ? 2 : 1)) {
        const Least base = Of(def->operand(side), is_term, depth + 1);
        const Least term = Of(def->operand(1 - side), true, depth + 1);
        if (base.size + scale * term.size >= least.size) continue;
        least = base.condition ? base : term;
        least.size = base.size + scale * term.size;
      }
    }
    return known_[{value, is_term}] = least;
  }

 private:
  const VPLoopPhiRecipe& phi_;
  std::map<std::pair<const VPValue*, bool>, Least> known_;
};

bool AssumeOneChoice(VPRegionBlock& loop) {
  const llvm::DenseSet<const VPRecipe*> addressing = SteeringRecipes(loop, /*exits_too=*/false);
  for (const VPLoopPhiRecipe* phi : loop.LoopPhis()) {
    if (!addressing.contains(phi)) continue;
    const Steps::Least least = Steps(*phi).Of(phi->next());
    if (least.size == 0 || least.size == kUnknown || !least.condition ||
        !loop.Defines(least.condition))
      continue;
    ExitUnless(least.condition, least.holds, loop);
    return true;
  }
  return false;
}

}  // namespace

PassResult AssumeUsualSteps(const Skeleton& skeleton, const PassContext& context) {
  if (!skeleton.loop->loop().resumes) return PassResult::Unchanged();
  int choices = 0;
  for (; choices < kMaxChoices && AssumeOneChoice(*skeleton.loop); ++choices)
    (void)Simplify(skeleton.plan(), context);
  return PassResult::Changed(choices > 0);
}

}  // namespace vplan
