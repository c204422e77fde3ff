#include "passes/support/families.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/IR/Intrinsics.h"
#include "vplan/ir/combiner.h"

namespace vplan {
namespace {

VPValue* Bound(Combiner side, VPValue* value, VPValue* bound, VPBuilder& builder) {
  if (!value || !bound) return value ? value : bound;
  return builder.Combine(side, value, bound);
}

}  // namespace

Element Family::Choose(VPValue* condition, const Element& a, const Element& b,
                       VPBuilder& builder) const {
  Element chosen;
  for (const unsigned part : llvm::seq<unsigned>(a.size())) {
    VPValue* x = a[part] || !b[part] ? a[part] : StandIn(part);
    VPValue* y = b[part] || !a[part] ? b[part] : StandIn(part);
    if (!x || !y) {
      chosen.push_back(x ? x : y);
    } else {
      chosen.push_back(x->bits() == 1 ? SelectMask(condition, x, y, builder)
                                      : builder.Select(condition, x, y));
    }
  }
  return chosen;
}

Monoid::Monoid(VPlan& plan, llvm::Type* type, Combiner combiner, Flags flags)
    : combiner_(combiner), flags_(flags), identity_(IdentityOf(combiner, type, flags, plan)) {}

VPValue* Monoid::Apply(const Element& element, VPValue* state, VPBuilder& builder) const {
  if (!element[0]) return state;
  return state == identity_ ? element[0] : builder.Combine(combiner_, state, element[0], flags_);
}

Element Monoid::Compose(const Element& first, const Element& then, VPBuilder& builder) const {
  return {first[0] ? Apply(then, first[0], builder) : nullptr};
}

Lines::Lines(VPlan& plan, llvm::Type* type)
    : zero_(plan.GetInt(type, 0)), one_(plan.GetInt(type, 1)) {}

VPValue* Lines::Apply(const Element& element, VPValue* state, VPBuilder& builder) const {
  return builder.Add(builder.Mul(state, element[1]), element[0]);
}

Element Lines::Compose(const Element& first, const Element& then, VPBuilder& builder) const {
  return {Apply(then, first[0], builder), builder.Mul(first[1], then[1])};
}

Clamps::Clamps(VPlan& plan, llvm::Type* type, Shape shape)
    : plan_(plan), shape_(shape), zero_(plan.GetInt(type, 0)) {}

Element Clamps::Identity() const {
  return shape_.has_floor ? Element{nullptr, zero_, nullptr} : Element{nullptr, zero_};
}

Element Clamps::Start(VPValue* value) const {
  return shape_.has_floor ? Element{value, zero_, value} : Element{value, zero_};
}

VPValue* Clamps::AddAndFloor(const Element& element, VPValue* state, VPBuilder& builder) const {
  VPValue* sum = state ? builder.Add(state, element[1]) : nullptr;
  return shape_.has_floor ? Bound(Combiner::kSMax, sum, element[2], builder) : sum;
}

VPValue* Clamps::Apply(const Element& element, VPValue* state, VPBuilder& builder) const {
  return Bound(shape_.outer, AddAndFloor(element, state, builder), element[0], builder);
}

Element Clamps::Compose(const Element& first, const Element& then, VPBuilder& builder) const {
  Element both = {first[0] ? Apply(then, first[0], builder) : then[0],
                  shape_.saturates
                      ? builder.Intrinsic(llvm::Intrinsic::sadd_sat, {first[1], then[1]})
                      : builder.Add(first[1], then[1])};
  if (shape_.has_floor) both.push_back(AddAndFloor(then, first[2], builder));
  return both;
}

VPValue* Clamps::StandIn(unsigned part) const {
  if (shape_.only_bound) return shape_.only_bound;
  const llvm::APInt quarter = llvm::APInt::getOneBitSet(zero_->bits(), zero_->bits() - 2);
  return plan_.GetInt(part == 0 && shape_.outer == Combiner::kSMin ? quarter : -quarter);
}

Restarts::Restarts(VPlan& plan, llvm::Type* flag, const Family* inner, bool is_compact)
    : never_(plan.GetInt(flag, 0)),
      always_(plan.GetInt(llvm::APInt::getAllOnes(BitsOf(flag)))),
      inner_(inner),
      is_compact_(is_compact) {}

Element Restarts::Wrap(const Element& inner) const {
  if (is_compact_) return {inner[0], never_};
  Element element = {nullptr, never_};
  element.append(inner);
  return element;
}

Element Restarts::InnerOf(const Element& element) const {
  return is_compact_ ? Element{element[0]} : Element(llvm::drop_begin(element, 2));
}

Element Restarts::Identity() const { return Wrap(inner_ ? inner_->Identity() : Element()); }

Element Restarts::Start(VPValue* value) const {
  Element element = {value, always_};
  element.resize(Identity().size());
  return element;
}

VPValue* Restarts::Apply(const Element& element, VPValue* state, VPBuilder& builder) const {
  if (element[1] == always_) return element[0];
  VPValue* goes_on = inner_ ? inner_->Apply(InnerOf(element), state, builder) : state;
  if (element[1] == never_) return goes_on;
  VPValue* restarts =
      never_->bits() == 1 ? element[1] : builder.Compare(Predicate::kSlt, element[1], never_);
  return builder.Select(restarts, element[0], goes_on);
}

Element Restarts::Compose(const Element& first, const Element& then, VPBuilder& builder) const {
  Element both = {first[0] ? Apply(then, first[0], builder) : then[0],
                  builder.Binary(Opcode::kOr, first[1], then[1])};
  if (inner_ && !is_compact_) both.append(inner_->Compose(InnerOf(first), InnerOf(then), builder));
  return both;
}

VPValue* LastOtherThan::Apply(const Element& element, VPValue* state, VPBuilder& builder) const {
  return builder.Select(builder.Compare(Predicate::kEq, element[0], sentinel_), state, element[0]);
}

Element LastOtherThan::Compose(const Element& first, const Element& then,
                               VPBuilder& builder) const {
  return {Apply(then, first[0], builder)};
}

VPValue* SelectMask(VPValue* condition, VPValue* a, VPValue* b, VPBuilder& builder) {
  if (IsZero(b)) return builder.And(condition, a);
  return IsZero(a) ? builder.And(builder.Not(condition), b) : builder.Select(condition, a, b);
}

}  // namespace vplan
