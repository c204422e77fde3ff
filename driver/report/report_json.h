// The stored forms of a report, as docs/reports.md describes them.

#ifndef DRIVER_REPORT_REPORT_JSON_H_
#define DRIVER_REPORT_REPORT_JSON_H_

#include <string>

#include "absl/status/statusor.h"
#include "driver/report/finding.h"

namespace vplan {

inline constexpr int kReportJsonVersion = 1;
inline constexpr int kProfileVersion = 1;

std::string PrintJson(const Report& report);

// `report` has a workload, and a finding for each id.
std::string PrintProfile(const Report& report);

// Whether `text` starts as a report or a profile does.
bool LooksLikeReport(llvm::StringRef text);

// Reads either. Errors name the file.
absl::StatusOr<Report> ReadReport(llvm::StringRef path);
absl::StatusOr<Report> ReadProfile(llvm::StringRef path);

}  // namespace vplan

#endif  // DRIVER_REPORT_REPORT_JSON_H_
