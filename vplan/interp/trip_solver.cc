#include "vplan/interp/trip_solver.h"

#include <cmath>

#include "vplan/interp/explorer.h"

namespace vplan::interp {
namespace {

class Solver {
 public:
  Solver(const Survey& survey, uint64_t trips, Inputs& inputs, Random& random)
      : survey_(survey), trips_(static_cast<int64_t>(trips)), inputs_(inputs), random_(random) {
    for (const VPExternalDef* input : survey.inputs) {
      if (survey.PurposesOf(input) & kForCount && !input->scalar_type()->isFloatingPointTy()) {
        unknowns_.push_back(input);
      }
    }
  }

  void Run() {
    constexpr int kRounds = 40;
    double miss = std::abs(Miss());
    for (int round = 0; round < kRounds && miss != 0 && !unknowns_.empty(); ++round) {
      const VPExternalDef* unknown = random_.Pick(unknowns_);
      const llvm::APInt before = ValueOf(unknown);
      if (random_.OneIn(2)) Jump(unknown);
      FollowSlope(unknown);
      const double new_miss = std::abs(Miss());
      if (new_miss > miss) ValueOf(unknown) = before;
      miss = std::min(miss, new_miss);
    }
  }

 private:
  llvm::APInt& ValueOf(const VPExternalDef* input) {
    return inputs_.live_ins[input->description().name].bits;
  }

  double Miss() const {
    return static_cast<double>(CountedTrips(survey_, inputs_).value_or(UINT64_MAX)) -
           static_cast<double>(trips_);
  }

  // Gets off a plateau, and brings the two ends of a range into one object.
  void Jump(const VPExternalDef* unknown) {
    const VPExternalDef* other = random_.Pick(unknowns_);
    llvm::APInt& value = ValueOf(unknown);
    const int64_t distance = trips_ * random_.Pick({1, 1, 2, 4, 8, 12, 16});
    if (other != unknown && other->scalar_type() == unknown->scalar_type()) {
      value = ValueOf(other) + (random_.OneIn(3) ? -distance : distance);
    } else if (!unknown->scalar_type()->isPointerTy()) {
      value = Lane::Int(unknown->bits(), random_.OneIn(4) ? 1 : distance).bits;
    }
  }

  void FollowSlope(const VPExternalDef* unknown) {
    constexpr double kFarthest = 1 << 24;
    llvm::APInt& value = ValueOf(unknown);
    const double miss = Miss();
    // Multiples of the usual steps and element sizes.
    for (const int probe : {unknown->bits() > 8 ? 240 : 12, 1}) {
      value += probe;
      const double slope = (Miss() - miss) / probe;
      value -= probe;
      if (slope == 0 || std::abs(slope) > kFarthest || std::abs(miss / slope) > kFarthest) continue;
      value += std::llround(-miss / slope);
      return;
    }
  }

  const Survey& survey_;
  const int64_t trips_;
  Inputs& inputs_;
  Random& random_;
  std::vector<const VPExternalDef*> unknowns_;
};

}  // namespace

void SolveForTrips(const Survey& survey, uint64_t trips, Inputs& inputs, Random& random) {
  Solver(survey, trips, inputs, random).Run();
}

}  // namespace vplan::interp
