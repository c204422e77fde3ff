#include "vplan/interp/watches.h"

#include <cmath>

#include "llvm/IR/Intrinsics.h"
#include "vplan/interp/step.h"

namespace vplan::interp {

bool OverlapWatch::BeforeIteration(const VPRegionBlock& loop, uint64_t iteration) {
  if (!loop.EnclosingLoop()) {
    loop_ = &loop;
    iteration_ = iteration;
  }
  return true;
}

bool OverlapWatch::IsForbidden(const Touch& earlier, const Touch& now) const {
  if (!earlier.recipe->MayWrite() && !now.recipe->MayWrite()) return false;
  const bool one_loop = now.loop && earlier.loop == now.loop;
  if (strongest_ == Separation::kDisjoint && one_loop && now.loop->loop().parallel &&
      earlier.iteration != now.iteration) {
    return true;
  }
  const Separation separation = plan_.SeparationOf(*earlier.recipe, *now.recipe);
  if (separation < weakest_ || separation > strongest_) return false;
  return separation == Separation::kDisjoint ||
         (one_loop && now.loop->loop().kind == LoopKind::kVector);
}

void OverlapWatch::BeforeAccess(const VPRecipe& recipe, uint64_t address, Memory& memory) {
  // It reads lanes that the plan drops, and the backend is told nothing of what it may alias.
  if (recipe.Is(Opcode::kLoadAhead)) return;
  const Touch now{&recipe, loop_ && loop_->Contains(&recipe) ? loop_ : nullptr, iteration_};
  const uint64_t end = address + cast<VPMemoryRecipe>(recipe).element_bytes();
  for (uint64_t byte = address; byte < end && !overlap_; ++byte) {
    auto& touches = touches_[byte];
    bool known = false;
    for (const Touch& earlier : touches) {
      if (IsForbidden(earlier, now)) overlap_ = byte;
      known |= earlier.recipe == &recipe;
    }
    if (!known) touches.push_back(now);
  }
}

void ExactnessWatch::Totals::Add(double a, double b) {
  smaller += std::min(std::abs(a), std::abs(b));
  largest = std::max({largest, std::abs(a), std::abs(b)});
}

void ExactnessWatch::NoteSum(double a, double b, const llvm::Type* type) {
  digits_ = std::min<int>(digits_, llvm::APFloat::semanticsPrecision(type->getFltSemantics()));
  sums_.Add(a, b);
  spoiled_ |= !std::isfinite(a) || !std::isfinite(b);
  while (!spoiled_ && (std::fmod(a, grain_) != 0 || std::fmod(b, grain_) != 0)) {
    grain_ /= 2;
    spoiled_ = grain_ < std::ldexp(1, -digits_);
  }
}

void ExactnessWatch::NoteProduct(double a, double b, const llvm::Type* type) {
  max_exponent_ =
      std::min<int>(max_exponent_, llvm::APFloat::semanticsMaxExponent(type->getFltSemantics()));
  int exponent_a = 0;
  int exponent_b = 0;
  // Only powers of two multiply exactly however many there are.
  spoiled_ |= std::abs(std::frexp(a, &exponent_a)) != 0.5;
  spoiled_ |= std::abs(std::frexp(b, &exponent_b)) != 0.5;
  exponents_.Add(exponent_a - 1, exponent_b - 1);
}

void ExactnessWatch::NoteSignUse(const Lanes& value, const llvm::Type* type) {
  if (!type->isFloatingPointTy()) return;
  for (const Lane& lane : value) {
    const llvm::APFloat number = lane.AsFloat(type);
    spoiled_ |= !lane.poison && (number.isNaN() || (survey_.open_zeros && number.isZero()));
  }
}

void ExactnessWatch::AfterRecipe(const VPRecipe& recipe, llvm::ArrayRef<const Lanes*> operands,
                                 llvm::ArrayRef<const Lanes*> results) {
  if (spoiled_ || operands.empty()) return;
  const llvm::Type* type = recipe.operand(0)->scalar_type();
  if (!type->isFloatingPointTy()) return;
  if (recipe.Is(Opcode::kBitCast) || recipe.Get(Attr::kIntrinsic) == llvm::Intrinsic::copysign ||
      (recipe.Is(Opcode::kFDiv) && survey_.open_zeros)) {
    NoteSignUse(*operands.back(), type);
  }
  if (!survey_.reorderable.contains(&recipe)) return;
  for (size_t lane = 0; lane < results[0]->size(); ++lane) {
    if ((*results[0])[lane].poison) continue;
    const double a = LaneOf(*operands[0], lane).AsDouble(type);
    const double b = LaneOf(*operands[1], lane).AsDouble(type);
    if (recipe.Is(Opcode::kFMul)) {
      NoteProduct(a, b, type);
    } else if (recipe.Is(Opcode::kIntrinsic)) {
      spoiled_ |= std::fma(a, b, -(a * b)) != 0;
      NoteSum(a * b, LaneOf(*operands[2], lane).AsDouble(type), type);
    } else {
      NoteSum(a, b, type);
    }
  }
}

bool ExactnessWatch::exact() const {
  return !spoiled_ && sums_.bound() < std::ldexp(grain_, digits_) &&
         exponents_.bound() < max_exponent_;
}

}  // namespace vplan::interp
