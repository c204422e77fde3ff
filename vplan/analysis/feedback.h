#ifndef VPLAN_ANALYSIS_FEEDBACK_H_
#define VPLAN_ANALYSIS_FEEDBACK_H_

#include <optional>

#include "vplan/ir/skeleton.h"

namespace vplan {

// A loop whose one store feeds a load some iterations later, as a filter over the channels of
// pixels does:
//
//   for (i = channels; i < n; i++) row[i] += predict(row[i - channels], above[i]);
//
// It is so plain that a vector of any length can run it.
struct Feedback {
  // If the distance is not a constant, the code must suggest that it is short.
  static std::optional<Feedback> Of(const Section& section);

  VPMemoryRecipe* store;
  VPMemoryRecipe* load;
  std::optional<int64_t> distance;  // In iterations, if it is a constant.
};

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_FEEDBACK_H_
