// Tells where the time goes, and what to do about it.

#ifndef DRIVER_REPORT_RANKING_H_
#define DRIVER_REPORT_RANKING_H_

#include <string>
#include <vector>

#include "driver/report/finding.h"

namespace vplan {

// No fix is sought for a loop with less of the time.
inline constexpr double kLeastFixedShare = 0.02;

// How much faster the program runs if `share` of its time runs `gain` times as fast.
double ProgramGain(double share, double gain);

// `path` from the working directory on, if it lies below that.
std::string ShortPath(llvm::StringRef path);

// "in blur", or "in blur, 3 copies".
std::string DescribeOwner(const Finding& loop);

// Sentences on its runs, its speed, its guards and its exits.
std::vector<std::string> DescribeMeasurement(const Report& report, const Finding& loop);

// What there is to gain from it for the whole program, or has been gained. It may be empty.
std::string DescribeOutlook(const Report& report, const Finding& loop);

// "Declare 'out' restrict (the loop 4.0x, the program 1.30x)".
std::string DescribeFix(const Report& report, const Finding& loop, const Fix& fix);

// Indented lines, with the promises and the diffs.
std::string PrintFixes(const Report& report, const Finding& loop);

// For a ranked report that has a workload: the hot loops, or else `all`, and the rest of the time.
std::string PrintRanking(const Report& report, bool all);

// The diff of each loop's mildest edit, for `patch -p0`. Of edits that meet, only the first is
// kept.
std::string PrintPatch(const Report& report);

}  // namespace vplan

#endif  // DRIVER_REPORT_RANKING_H_
