#include "passes/blocks/likeness.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/MapVector.h"
#include "vplan/ir/combiner.h"

namespace vplan {
namespace {

constexpr unsigned kAllSteps = Resemblance::kAllSteps;

uint64_t Mix(uint64_t key) { return (key ^ key >> 29) * 0x9e3779b97f4a7c15; }

bool HasVectorForm(const VPRecipe& recipe) {
  auto fits = [](const VPValue* value) { return FitsLane(value->scalar_type()); };
  if (!fits(recipe.result())) return false;
  if (recipe.Is(Opcode::kLoad) || recipe.Is(Opcode::kLoopPhi)) return true;
  return recipe.Has(kElementwise) && !recipe.mask() && !recipe.Is(Opcode::kCall) &&
         !recipe.Is(Opcode::kBlend) && llvm::all_of(recipe.operands(), fits);
}

}  // namespace

bool FitsLane(const llvm::Type* type) {
  const unsigned bits = BitsOf(type);
  return !type->isPointerTy() &&
         (bits == 1 || (bits >= 8 && bits <= 64 && llvm::isPowerOf2_32(bits)));
}

Likeness::Likeness(const BlockView& view, Places& places) {
  for (const VPRecipe& recipe : *view.body) {
    if (recipe.num_results() != 1) continue;
    Facts facts = Describe(recipe, places);
    facts.position = facts_.size();
    facts_[recipe.result()] = facts;
    if (!facts.joins_areas || !facts.is_packable) continue;
    const auto [area, row, offset] = facts.anchor;
    const auto [entry, is_new] = joins_.try_emplace({facts.keys[false].back(), row, offset});
    entry->second = is_new ? recipe.result() : nullptr;
  }
  view.plan().Spend(facts_.size());
}

const Likeness::Facts& Likeness::Of(const VPValue* value) const {
  const auto [entry, is_new] = facts_.try_emplace(value);
  if (is_new) {
    const bool is_constant = isa<VPConstant>(value);
    const uint64_t kind = llvm::hash_combine(value->scalar_type(), is_constant);
    entry->second.keys[false].fill(kind);
    entry->second.keys[true].fill(is_constant ? uint64_t{llvm::hash_value(value)} : kind);
  }
  return entry->second;
}

Likeness::Facts Likeness::Describe(const VPRecipe& recipe, Places& places) const {
  Facts facts{.is_packable = HasVectorForm(recipe), .has_one_use = recipe.result()->HasOneUse()};
  const uint64_t step = llvm::hash_combine(
      recipe.opcode(), recipe.result()->scalar_type(), recipe.operand(0)->scalar_type(),
      recipe.Get(Attr::kPredicate), recipe.Get(Attr::kIntrinsic), facts.is_packable);
  for (auto& keys : facts.keys) keys.fill(step);
  if (recipe.Has(kPhi)) return facts;
  if (const auto* load = dyn_cast<VPMemoryRecipe>(&recipe)) {
    const Place place = places.Of(*load);
    const unsigned area = places.row(place.row).area;
    facts.anchor = {area, place.row, place.offset};
    facts.anchor_bytes = place.bytes;
    for (auto& keys : facts.keys) keys.back() = llvm::hash_combine(step, area);
    return facts;
  }
  const std::optional<Combiner> combiner =
      recipe.result()->scalar_type()->isIntegerTy() ? CombinerOf(recipe) : std::nullopt;
  facts.terms = combiner ? 0 : 1;
  for (const auto [index, operand] : llvm::enumerate(recipe.operands())) {
    const Facts& input = Of(operand);
    facts.joins_areas |=
        input.joins_areas || (facts.anchor_bytes && input.anchor_bytes &&
                              std::get<0>(facts.anchor) != std::get<0>(input.anchor));
    if (input.anchor < facts.anchor) facts.anchor_bytes = input.anchor_bytes;
    facts.anchor = std::min(facts.anchor, input.anchor);
    facts.depth = std::max(facts.depth, input.depth + 1);
    // In all steps, the order of the terms of a sum and its brackets make no difference.
    const bool continues = combiner && input.has_one_use && CombinerOf(*operand->def()) == combiner;
    if (combiner) facts.terms += continues ? input.terms : 1;
    const size_t role = recipe.Has(kCommutative) || combiner ? 0 : index;
    for (auto [keys, of_input] : llvm::zip(facts.keys, input.keys)) {
      for (unsigned steps = 1; steps + 1 < kAllSteps; ++steps)
        keys[steps] += Mix(of_input[steps - 1] + role);
      keys.back() += continues ? of_input.back() : Mix(of_input.back() + role);
    }
  }
  return facts;
}

uint64_t Likeness::KeyOf(const VPValue* value, Resemblance resemblance) const {
  return Of(value).keys[resemblance.constants][resemblance.steps - 1];
}

int Likeness::Score(const VPValue* a, const VPValue* b) const {
  const Facts& first = Of(a);
  const Facts& second = Of(b);
  int score = (a == b) + (std::get<0>(first.anchor) == std::get<0>(second.anchor));
  for (const bool constants : {false, true}) {
    for (const auto [x, y] : llvm::zip(first.keys[constants], second.keys[constants]))
      score += 2 * (x == y);
  }
  return score;
}

bool Likeness::Precedes(const VPValue* a, const VPValue* b) const {
  const Facts& first = Of(a);
  const Facts& second = Of(b);
  return std::tie(first.anchor, first.position) < std::tie(second.anchor, second.position);
}

std::vector<Bundle> Likeness::Classes(llvm::ArrayRef<VPValue*> values,
                                      Resemblance resemblance) const {
  llvm::MapVector<uint64_t, Bundle> classes;
  for (VPValue* value : values) {
    // The top bit would make it one of the map's reserved keys.
    if (IsPackable(value)) classes[KeyOf(value, resemblance) >> 1].push_back(value);
  }
  const auto bundles = llvm::make_second_range(classes);
  return {bundles.begin(), bundles.end()};
}

std::vector<Bundle> Likeness::FinestClasses(llvm::ArrayRef<VPValue*> values, size_t fewest) const {
  std::vector<Bundle> classes = Classes(values, kSameOperation);
  for (const bool constants : {false, true}) {
    for (unsigned steps = 2; steps <= kAllSteps; ++steps) {
      for (const Bundle& whole : std::exchange(classes, {})) {
        const std::vector<Bundle> parts = Classes(whole, {steps, constants});
        const bool splits =
            llvm::all_of(parts, [&](const Bundle& part) { return part.size() >= fewest; });
        llvm::append_range(classes, splits ? llvm::ArrayRef(parts) : llvm::ArrayRef<Bundle>(whole));
      }
    }
  }
  return classes;
}

Bundle Likeness::RowAround(const VPValue* value) const {
  const Facts& facts = Of(value);
  auto [area, row, offset] = facts.anchor;
  auto at = [&](int64_t where) -> VPValue* {
    const auto found = joins_.find({facts.keys[false].back(), row, where});
    return found == joins_.end() ? nullptr : found->second;
  };
  Bundle scalars;
  if (at(offset) != value) return scalars;
  while (at(offset - facts.anchor_bytes)) offset -= facts.anchor_bytes;
  for (; VPValue* next = at(offset); offset += facts.anchor_bytes) scalars.push_back(next);
  return scalars;
}

std::vector<Bundle> Likeness::TakeBundles(Bundle& values, unsigned most_lanes) const {
  llvm::sort(values, [&](const VPValue* a, const VPValue* b) { return Precedes(a, b); });
  // A bundle then holds whole classes, which need not be shuffled.
  Bundle sorted;
  for (const Bundle& like : FinestClasses(values, kFewestLanes)) sorted.append(like);
  llvm::copy_if(values, std::back_inserter(sorted),
                [&](VPValue* value) { return !IsPackable(value); });
  values = std::move(sorted);
  std::vector<Bundle> bundles;
  for (unsigned lanes = most_lanes; lanes >= kFewestLanes; lanes /= 2) {
    for (const unsigned steps : {kAllSteps, 3U, 1U}) {
      llvm::DenseMap<const VPValue*, unsigned> taken;
      for (const Bundle& like : Classes(values, {steps})) {
        for (llvm::ArrayRef<VPValue*> rest = like; rest.size() >= lanes;
             rest = rest.drop_front(lanes)) {
          for (const VPValue* value : bundles.emplace_back(rest.take_front(lanes))) ++taken[value];
        }
      }
      llvm::erase_if(values,
                     [&](const VPValue* value) { return taken[value] > 0 && taken[value]-- > 0; });
    }
  }
  return bundles;
}

}  // namespace vplan
