#include "passes/memory/unmask_lookahead.h"

#include "llvm/IR/Intrinsics.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/masks.h"
#include "vplan/analysis/spine.h"

namespace vplan {
namespace {

constexpr int64_t kMaxDistance = 8;

// Whether an iteration that skips `load` is sure to go on to the next.
bool LeavesOnlyAfter(const VPRecipe& load, const VPRegionBlock& loop) {
  const auto recipes = RecipesIn(loop);
  return std::none_of(llvm::find(recipes, &load), recipes.end(), [&](const VPRecipe* exit) {
    if (!exit->Is(Opcode::kExitIf)) return false;
    const VPRecipe* freeze = DefinedBy(exit->operand(0), Opcode::kFreeze);
    return !Condition::Of((freeze ? freeze : exit)->operand(0)).Implies(Condition::Of(load.mask()));
  });
}

// How many iterations later an access without a mask covers `load`, or 0.
int64_t DistanceToCover(const MemoryAccess& load, const Stream& stream, int64_t farthest,
                        const VPRegionBlock& loop) {
  const int64_t stride = stream.ConstantStride().value_or(0);
  for (const MemoryAccess& other : stream.accesses) {
    const int64_t gap = load.offset - other.offset;
    if (stride != 0 && gap % stride == 0 && gap / stride > 0 && gap / stride <= farthest &&
        !other.recipe->mask() && other.bytes >= load.bytes &&
        other.recipe->Get(Attr::kAlign) >= load.recipe->Get(Attr::kAlign) &&
        RunsBeforeExits(*other.recipe, loop)) {
      return gap / stride;
    }
  }
  return 0;
}

bool CanMask(const VPRecipe& load, const Target& target) {
  const unsigned register_bits = std::max(target.machine().vector_bits, 128U);
  const auto lanes = llvm::ElementCount::get(std::max(register_bits / load.result()->bits(), 2U),
                                             target.machine().scalable_bits > 0);
  return target.Supports(Feature::kMaskedLoad, VPType::Vector(load.result()->scalar_type(), lanes));
}

}  // namespace

PassResult UnmaskLookahead(const Skeleton& skeleton, const PassContext& context) {
  const VPRegionBlock& loop = *skeleton.loop;
  const bool has_exit = skeleton.HasEarlyExit();
  auto gains = [&](const VPRecipe* load) {
    return load->Is(Opcode::kLoad) && load->mask() && !load->HasAttr(Attr::kAccess) &&
           OnSpine(*load, loop) &&
           (has_exit ? LeavesOnlyAfter(*load, loop) : !CanMask(*load, context.target));
  };
  if (llvm::none_of(RecipesIn(loop), gains)) return PassResult::Unchanged();

  const DependenceGraph graph(loop);
  llvm::SmallVector<VPRecipe*> covered;
  int64_t farthest = 0;
  for (const MemoryAccess& access : graph.accesses()) {
    if (!gains(access.recipe)) continue;
    const int64_t distance =
        DistanceToCover(access, graph.streams()[access.stream], has_exit ? 1 : kMaxDistance, loop);
    if (distance > 0) covered.push_back(access.recipe);
    farthest = std::max(farthest, distance);
  }
  if (covered.empty()) return PassResult::Unchanged();

  for (VPRecipe* load : covered) load->SetMask(nullptr);
  if (skeleton.HasLimit()) {
    VPBuilder entry = VPBuilder::AtEnd(skeleton.plan().entry()).From(*covered.front());
    skeleton.LowerLimit(
        entry.Intrinsic(llvm::Intrinsic::usub_sat, {skeleton.limit(), entry.Index(farthest)}));
    uint64_t& trips = skeleton.loop->loop().expected_trips;
    if (std::cmp_greater(trips, farthest)) trips -= farthest;
  }
  return PassResult::Changed();
}

}  // namespace vplan
