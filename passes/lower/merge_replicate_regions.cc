#include "passes/lower/merge_replicate_regions.h"

#include <optional>

#include "llvm/ADT/SmallPtrSet.h"
#include "passes/support/replicate_region.h"

namespace vplan {
namespace {

// Small enough that a product or two cannot overflow.
std::optional<int64_t> Small(std::optional<int64_t> value) {
  return value && llvm::isInt<24>(*value) ? value : std::nullopt;
}

std::optional<int64_t> SmallConstant(const VPValue* value) {
  return AsInteger(value) ? Small(AsInteger(value)->trySExtValue()) : std::nullopt;
}

using Strides = llvm::DenseMap<const VPValue*, std::optional<int64_t>>;

// What a pointer or an i64 gains from one lane to the next, if that is a constant.
std::optional<int64_t> LaneStride(const VPValue* value, Strides& known) {
  constexpr size_t kMaxValues = 256;
  if (value->type().IsScalar()) return 0;
  const VPRecipe& def = *value->def();
  if (def.Is(Opcode::kScalarSteps)) return SmallConstant(def.operand(1));
  if (!def.Is(Opcode::kGep) && !def.Is(Opcode::kAdd)) return std::nullopt;
  const auto [entry, is_new] = known.try_emplace(value);
  if (!is_new || known.size() > kMaxValues) return entry->second;
  const std::optional<int64_t> base = LaneStride(def.operand(0), known);
  const std::optional<int64_t> index = base ? LaneStride(def.operand(1), known) : std::nullopt;
  const std::optional<int64_t> scale = def.Is(Opcode::kGep) ? Small(def.Get(Attr::kScale)) : 1;
  return known[value] = index && scale ? Small(*base + *index * *scale) : std::nullopt;
}

struct Address {
  const VPValue* base;
  int64_t offset = 0;
};

Address Decompose(const VPValue* pointer) {
  Address address{pointer};
  while (const VPRecipe* gep = DefinedBy(address.base, Opcode::kGep)) {
    const std::optional<int64_t> index = SmallConstant(gep->operand(1));
    const std::optional<int64_t> scale = Small(gep->Get(Attr::kScale));
    if (!index || !scale) break;
    address = {gep->operand(0), address.offset + *index * *scale};
  }
  return address;
}

// Whether `second` in one lane may touch what `first` touches in a later lane.
bool MayMeetLaterLane(const VPMemoryRecipe& first, const VPMemoryRecipe& second) {
  const Address a = Decompose(first.address());
  const Address b = Decompose(second.address());
  Strides strides;
  const std::optional<int64_t> stride =
      a.base == b.base ? LaneStride(a.base, strides) : std::nullopt;
  if (!stride || *stride == 0) return true;
  for (int64_t ahead = 1; ahead < a.base->type().lanes.getFixedValue(); ++ahead) {
    const int64_t distance = a.offset + ahead * *stride - b.offset;
    if (-first.element_bytes() < distance && distance < second.element_bytes()) return true;
  }
  return false;
}

bool CanInterleave(const VPBasicBlock& first, const VPBasicBlock& second) {
  for (const VPRecipe& a : first) {
    if (!a.AccessesMemory()) continue;
    for (const VPRecipe& b : second) {
      a.plan().Spend(1);
      if (b.AccessesMemory() && (a.MayWrite() || b.MayWrite()) &&
          a.plan().SeparationOf(a, b) == Separation::kNone &&
          MayMeetLaterLane(cast<VPMemoryRecipe>(a), cast<VPMemoryRecipe>(b))) {
        return false;
      }
    }
  }
  return true;
}

// Moves the work of `first` down into `second`. The recipes between them that
// need the first's results move past both.
bool Merge(const ReplicateRegion& first, const ReplicateRegion& second) {
  auto* between = dyn_cast<VPBasicBlock>(first.region()->successors().front());
  auto* after = dyn_cast<VPBasicBlock>(second.region()->successors().front());
  if (first.mask() != second.mask() || !between || !after || between->predecessors().size() != 1 ||
      between->successors() != llvm::ArrayRef<VPBlock*>(second.region()) ||
      after->predecessors().size() != 1 || !CanInterleave(*first.work(), *second.work())) {
    return false;
  }

  const bool first_writes = llvm::any_of(*first.work(), std::mem_fn(&VPRecipe::MayWrite));
  llvm::SmallPtrSet<const VPRecipe*, 8> late;
  auto needs = [&](const VPRecipe& recipe, const VPBasicBlock* block) {
    return llvm::any_of(recipe.operands(), [&](const VPValue* operand) {
      const VPRecipe* def = operand->def();
      return def && (late.contains(def) || def->parent() == block);
    });
  };
  for (const VPRecipe& recipe : *between) {
    const bool is_late = needs(recipe, first.phis());
    if (recipe.HasSideEffects() || recipe.Has(kPinned)) return false;
    if (recipe.MayRead() && (is_late || first_writes)) return false;
    if (is_late) late.insert(&recipe);
  }
  if (llvm::any_of(*second.work(), [&](const VPRecipe& user) { return needs(user, nullptr); })) {
    return false;
  }

  const auto position = after->AfterPhis();
  for (VPRecipe& recipe : llvm::make_early_inc_range(*between)) {
    if (late.contains(&recipe)) after->Insert(position, between->Remove(&recipe));
  }
  const auto start = second.work()->begin();
  for (VPRecipe& recipe : llvm::make_early_inc_range(*first.work())) {
    second.work()->Insert(start, first.work()->Remove(&recipe));
  }
  for (VPRecipe& phi : llvm::make_early_inc_range(*first.phis())) {
    phi.result()->ReplaceUsesIf(
        phi.operand(0), [&](const VPUse& use) { return second.region()->Contains(use.recipe()); });
    if (phi.HasUsedResult()) {
      phi.MoveToEnd(second.phis());
    } else {
      phi.Erase();
    }
  }
  first.Erase();
  return true;
}

}  // namespace

PassResult MergeReplicateRegions(VPlan& plan, const PassContext& context) {
  const std::vector<ReplicateRegion> regions = ReplicateRegion::AllIn(plan);
  bool changed = false;
  for (size_t i = 1; i < regions.size() && !plan.OutOfBudget(); ++i)
    changed |= Merge(regions[i - 1], regions[i]);
  return PassResult::Changed(changed);
}

}  // namespace vplan
