// What vplan-opt says about a file or a project.

#ifndef DRIVER_REPORT_REPORT_H_
#define DRIVER_REPORT_REPORT_H_

#include <string>
#include <vector>

#include "driver/report/finding.h"

namespace vplan {

// "vectorized", "declined", "other-level" or "failed".
llvm::StringRef NameOf(LoopReport::Verdict verdict);
// A loop counts once, however many versions it has for richer processors.
size_t CountLoops(const Report& report);
size_t CountVersions(const Report& report);
size_t CountOf(const Report& report, LoopReport::Verdict verdict);
// The general causes of the declined loops, the commonest first.
std::vector<std::pair<std::string, size_t>> CountCauses(const Report& report);

// A line with its position and its remark.
std::string PrintLoop(const LoopReport& loop);

// That line with its function for each loop, and below it the fixes.
std::string PrintLoops(const Report& report);

// The totals, and the commonest causes.
std::string PrintTotals(const Report& report);

}  // namespace vplan

#endif  // DRIVER_REPORT_REPORT_H_
