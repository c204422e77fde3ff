// What changed between the reports on two builds.

#ifndef DRIVER_REPORT_COMPARISON_H_
#define DRIVER_REPORT_COMPARISON_H_

#include <string>

#include "driver/report/finding.h"

namespace vplan {

struct Comparison {
  std::string text;  // A few lines for each loop that differs, and the totals.
  size_t lost = 0;   // The loops that were vectorized, and are not.
};

// Both are ranked. A loop is known again by its function and its text, so it may have moved.
Comparison Compare(const Report& before, const Report& after);

}  // namespace vplan

#endif  // DRIVER_REPORT_COMPARISON_H_
