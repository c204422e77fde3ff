// What vplan-opt says about a file or a project.

#ifndef DRIVER_REPORT_REPORT_H_
#define DRIVER_REPORT_REPORT_H_

#include <string>
#include <vector>

#include "driver/common/loop_report.h"

namespace vplan {

inline constexpr int kReportJsonVersion = 1;

struct Report {
  size_t files = 1;
  std::vector<LoopReport> loops;
  std::vector<std::string> errors;  // One for each file that could not be compiled.
};

// A line with its position and its remark.
std::string PrintLoop(const LoopReport& loop);

// The totals, and the commonest causes.
std::string PrintTotals(const Report& report);

// As docs/using.md describes it.
std::string PrintJson(const Report& report);

}  // namespace vplan

#endif  // DRIVER_REPORT_REPORT_H_
