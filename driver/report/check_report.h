// What the programs say about the option `check`.

#ifndef DRIVER_REPORT_CHECK_REPORT_H_
#define DRIVER_REPORT_CHECK_REPORT_H_

#include <string>

#include "driver/common/loop_report.h"

namespace vplan {

// A line for each vectorized loop that was not checked, then "N loops checked,
// M not checked".
std::string SummarizeChecks(llvm::ArrayRef<LoopReport> loops);

// Writes the reproducer of a failed loop to the current directory, and returns
// a line that says so. Empty if it has none.
std::string SaveReproducer(const LoopReport& loop);

}  // namespace vplan

#endif  // DRIVER_REPORT_CHECK_REPORT_H_
