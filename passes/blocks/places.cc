#include "passes/blocks/places.h"

#include "passes/support/polynomial_expander.h"

namespace vplan {

Place Places::Of(const VPMemoryRecipe& access) {
  if (auto known = places_.find(&access); known != places_.end()) return known->second;
  const Polynomial address = affine_.Of(access.address());
  // No sum of offsets may overflow.
  const int64_t offset = llvm::isInt<32>(address.ConstantTerm()) ? address.ConstantTerm() : 0;
  const auto [entry, is_new] = row_numbers_.try_emplace(address - Polynomial(offset), rows_.size());
  const Place place = {entry->second, offset, access.element_bytes()};
  if (is_new) {
    const std::optional<unsigned> pointer = affine_.PointerAtom(address);
    const unsigned area =
        pointer ? areas_.try_emplace(*pointer, place.row).first->second : place.row;
    rows_.push_back({entry->first, area, offset, place.end()});
  }
  Row& row = rows_[place.row];
  row.begin = std::min(row.begin, offset);
  row.end = std::max(row.end, place.end());
  row.is_touched |= !access.mask();
  return places_[&access] = place;
}

VPValue* Places::SafeAddressOf(const VPMemoryRecipe& access, VPBuilder& builder) {
  const Place place = Of(access);
  const Polynomial& start = rows_[place.row].start;
  const std::optional<unsigned> pointer = affine_.PointerAtom(start);
  if (!access.mask() || !pointer) return access.mask() ? nullptr : access.address();
  VPValue* row = builder.Gep(affine_.atom(*pointer).value,
                             Expand(start - Polynomial(1, {*pointer}), builder, std::identity()));
  return builder.Gep(row, builder.Index(place.offset));
}

VPValue* Places::Expand(const Polynomial& polynomial, VPBuilder& builder,
                        llvm::function_ref<VPValue*(VPValue*)> substitute) const {
  return ExpandPolynomial(polynomial, builder, [&](unsigned id) {
    return Atom{substitute(affine_.atom(id).value), affine_.atom(id).extension};
  });
}

std::vector<VPMemoryRecipe*> AccessesOf(const BlockView& view) {
  std::vector<VPMemoryRecipe*> accesses;
  for (VPRecipe& recipe : *view.body) {
    if (auto* access = dyn_cast<VPMemoryRecipe>(&recipe)) accesses.push_back(access);
  }
  return accesses;
}

}  // namespace vplan
