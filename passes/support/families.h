// The algebra of recurrences.
//
// An iteration applies a function to the variable that it carries. A *family* is a set of such
// functions that is closed under composition, and in which a few values, its *element*, name each
// one. Iterations can then be composed in any grouping, which is what a reduction and a scan do.
//
//   Family        Element                      Takes s to
//   Monoid        term                         combiner(s, term)
//   Lines         term, slope                  s * slope + term
//   Clamps        bound, term[, floor]         min(max(s + term, floor), bound)
//   Restarts      fresh, restarts[, inner...]  restarts ? fresh : inner(s)
//   LastOtherThan value                        value == sentinel ? s : value
//
// The parts may be scalars or vectors. A part that has no effect may be null.

#ifndef PASSES_SUPPORT_FAMILIES_H_
#define PASSES_SUPPORT_FAMILIES_H_

#include "vplan/ir/builder.h"

namespace vplan {

using Element = llvm::SmallVector<VPValue*, 3>;

class Family {
 public:
  virtual ~Family() = default;

  virtual Element Identity() const = 0;
  // What stands for the variable's `value` ahead of all iterations: whatever is composed after it,
  // the first part is the variable. In a family with constant functions, it is that constant.
  virtual Element Start(VPValue* value) const = 0;
  virtual VPValue* Apply(const Element& element, VPValue* state, VPBuilder& builder) const = 0;
  virtual Element Compose(const Element& first, const Element& then, VPBuilder& builder) const = 0;
  // A value with the effect of a null part. Null if any value will do.
  virtual VPValue* StandIn(unsigned /*part*/) const { return nullptr; }

  // `condition ? a : b`. So a masked step is the identity where its mask is off.
  Element Choose(VPValue* condition, const Element& a, const Element& b, VPBuilder& builder) const;
};

class Monoid final : public Family {
 public:
  Monoid(VPlan& plan, llvm::Type* type, Combiner combiner, Flags flags);

  Element Identity() const override { return {identity_}; }
  Element Start(VPValue* value) const override { return {value}; }
  VPValue* Apply(const Element& element, VPValue* state, VPBuilder& builder) const override;
  Element Compose(const Element& first, const Element& then, VPBuilder& builder) const override;

 private:
  const Combiner combiner_;
  const Flags flags_;
  VPValue* const identity_;
};

// In integers, which wrap.
class Lines final : public Family {
 public:
  Lines(VPlan& plan, llvm::Type* type);

  Element Identity() const override { return {zero_, one_}; }
  Element Start(VPValue* value) const override { return {value, zero_}; }
  VPValue* Apply(const Element& element, VPValue* state, VPBuilder& builder) const override;
  Element Compose(const Element& first, const Element& then, VPBuilder& builder) const override;

 private:
  VPValue* const zero_;
  VPValue* const one_;
};

// Its laws hold while no sum overflows, and the variable is within a quarter of its type's range
// of zero on each side that has a bound.
class Clamps final : public Family {
 public:
  struct Shape {
    Combiner outer = Combiner::kSMin;  // How `bound` is applied. With a floor, this is a minimum.
    bool has_floor = true;
    VPValue* only_bound = nullptr;  // Set if all elements have it, and the variable is within it.
    bool saturates = false;         // Sums of terms may overflow. That needs the only bound zero.
  };
  Clamps(VPlan& plan, llvm::Type* type, Shape shape);

  Element Identity() const override;
  Element Start(VPValue* value) const override;
  VPValue* Apply(const Element& element, VPValue* state, VPBuilder& builder) const override;
  Element Compose(const Element& first, const Element& then, VPBuilder& builder) const override;
  VPValue* StandIn(unsigned part) const override;

 private:
  VPValue* AddAndFloor(const Element& element, VPValue* state, VPBuilder& builder) const;

  VPlan& plan_;
  const Shape shape_;
  VPValue* const zero_;
};

// The product of another family with "keep or replace", which it is by itself if `inner` is null.
class Restarts final : public Family {
 public:
  // `flag` is the type of `restarts`: a mask, or an integer with all bits alike. If `is_compact`,
  // `fresh` is also the one part of the inner element, since no function needs both.
  Restarts(VPlan& plan, llvm::Type* flag, const Family* inner = nullptr, bool is_compact = false);

  Element Identity() const override;
  Element Start(VPValue* value) const override;
  VPValue* Apply(const Element& element, VPValue* state, VPBuilder& builder) const override;
  Element Compose(const Element& first, const Element& then, VPBuilder& builder) const override;

  // The function that never restarts.
  Element Wrap(const Element& inner) const;

 private:
  Element InnerOf(const Element& element) const;

  VPValue* const never_;
  VPValue* const always_;
  const Family* const inner_;
  const bool is_compact_;
};

// "Keep or replace" in one part, where some value never replaces.
class LastOtherThan final : public Family {
 public:
  explicit LastOtherThan(VPValue* sentinel) : sentinel_(sentinel) {}

  Element Identity() const override { return {sentinel_}; }
  Element Start(VPValue* value) const override { return {value}; }
  VPValue* Apply(const Element& element, VPValue* state, VPBuilder& builder) const override;
  Element Compose(const Element& first, const Element& then, VPBuilder& builder) const override;

 private:
  VPValue* const sentinel_;
};

// `condition ? a : b` for masks, as a conjunction where one of them is false.
VPValue* SelectMask(VPValue* condition, VPValue* a, VPValue* b, VPBuilder& builder);

}  // namespace vplan

#endif  // PASSES_SUPPORT_FAMILIES_H_
