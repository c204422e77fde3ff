// Watches a run for what makes its inputs unfit to judge a pass by.

#ifndef VPLAN_INTERP_WATCHES_H_
#define VPLAN_INTERP_WATCHES_H_

#include <limits>
#include <optional>
#include <string>

#include "llvm/ADT/DenseMap.h"
#include "vplan/interp/interpreter.h"
#include "vplan/interp/survey.h"

namespace vplan::interp {

// Finds two accesses that meet in a byte although the plan says that they cannot.
class OverlapWatch : public RunObserver {
 public:
  // With `kDisjoint` or less it holds the plan to what the source promises. With `kGuarded` or less
  // it holds the vector loops to what their guards promise.
  OverlapWatch(const VPlan& plan, Separation weakest, Separation strongest)
      : plan_(plan), weakest_(weakest), strongest_(strongest) {}

  bool BeforeIteration(const VPRegionBlock& loop, uint64_t iteration) override;
  void BeforeAccess(const VPRecipe& recipe, uint64_t address, Memory& memory) override;

  // The first such byte.
  std::optional<uint64_t> overlap() const { return overlap_; }

 private:
  struct Touch {
    const VPRecipe* recipe;
    const VPRegionBlock* loop;  // The outermost, or null.
    uint64_t iteration;         // The first in which the recipe touched the byte.
  };

  bool IsForbidden(const Touch& earlier, const Touch& now) const;

  const VPlan& plan_;
  Separation weakest_;
  Separation strongest_;
  const VPRegionBlock* loop_ = nullptr;
  uint64_t iteration_ = 0;
  llvm::DenseMap<uint64_t, llvm::SmallVector<Touch, 2>> touches_;
  std::optional<uint64_t> overlap_;
};

// Decides whether a floating-point result is the same for every choice that LLVM leaves open.
class ExactnessWatch : public RunObserver {
 public:
  explicit ExactnessWatch(const Survey& survey) : survey_(survey) {}

  void AfterRecipe(const VPRecipe& recipe, llvm::ArrayRef<const Lanes*> operands,
                   llvm::ArrayRef<const Lanes*> results) override;

  bool exact() const;

 private:
  // Bounds every total that can be formed from the terms seen, in any order.
  struct Totals {
    void Add(double a, double b);
    double bound() const { return 4 * smaller + 2 * largest; }

    double smaller = 0;  // The sum of the smaller operands.
    double largest = 0;
  };

  void NoteSum(double a, double b, const llvm::Type* type);
  void NoteProduct(double a, double b, const llvm::Type* type);
  void NoteSignUse(const Lanes& value, const llvm::Type* type);

  const Survey& survey_;
  bool spoiled_ = false;
  int digits_ = std::numeric_limits<int>::max();        // Of the narrowest type.
  int max_exponent_ = std::numeric_limits<int>::max();  // Likewise.
  double grain_ = 1;                                    // Every term is a multiple of it.
  Totals sums_;
  Totals exponents_;  // Of the factors of products.
};

}  // namespace vplan::interp

#endif  // VPLAN_INTERP_WATCHES_H_
