#ifndef VPLAN_ANALYSIS_ORDERING_H_
#define VPLAN_ANALYSIS_ORDERING_H_

#include <optional>

#include "vplan/ir/combiner.h"

namespace vplan {

// A predicate that prefers smaller or greater values, as the set of outcomes for which it holds.
class Ordering {
 public:
  // Null for a predicate that prefers neither.
  static std::optional<Ordering> Of(Predicate predicate) {
    const int number = static_cast<int>(predicate);
    if (predicate < Predicate::kEq) {
      if (!(number & kGreater) == !(number & kLess)) return std::nullopt;
      return Ordering(Predicate::kOgt, number);
    }
    if (predicate < Predicate::kUgt) return std::nullopt;
    const Predicate family = predicate < Predicate::kSgt ? Predicate::kUgt : Predicate::kSgt;
    return Ordering(family, kGreater + number - static_cast<int>(family));
  }

  Predicate predicate() const {
    return static_cast<Predicate>(static_cast<int>(family_) + outcomes_ - kGreater);
  }
  bool is_float() const { return family_ == Predicate::kOgt; }
  bool is_strict() const { return !(outcomes_ & kEqual); }
  bool holds_for_nan() const { return outcomes_ & kUnordered; }
  // What gives the value that it prefers.
  Combiner combiner() const {
    const bool greater = outcomes_ & kGreater;
    if (is_float()) return greater ? Combiner::kMaxNum : Combiner::kMinNum;
    if (family_ == Predicate::kSgt) return greater ? Combiner::kSMax : Combiner::kSMin;
    return greater ? Combiner::kUMax : Combiner::kUMin;
  }

  Ordering Swapped() const { return {family_, outcomes_ ^ (kGreater | kLess)}; }
  Ordering Negated() const {
    return {family_, outcomes_ ^ (kEqual | kGreater | kLess | (is_float() ? kUnordered : 0))};
  }
  Ordering WithoutNans() const { return {family_, outcomes_ & ~kUnordered}; }
  // For integers.
  Ordering WithSign(bool is_signed) const {
    return {is_signed ? Predicate::kSgt : Predicate::kUgt, outcomes_};
  }

  bool operator==(const Ordering&) const = default;

 private:
  // The bits of a floating-point predicate.
  static constexpr int kEqual = 1;
  static constexpr int kGreater = 2;
  static constexpr int kLess = 4;
  static constexpr int kUnordered = 8;

  Ordering(Predicate family, int outcomes) : family_(family), outcomes_(outcomes) {}

  Predicate family_;  // Its "greater than".
  int outcomes_;
};

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_ORDERING_H_
