#ifndef DRIVER_REPORT_SARIF_H_
#define DRIVER_REPORT_SARIF_H_

#include <string>

#include "driver/report/finding.h"

namespace vplan {

// The report in SARIF 2.1.0, for code scanning and for editors. Paths below the working directory
// are relative to SRCROOT.
std::string PrintSarif(const Report& report);

}  // namespace vplan

#endif  // DRIVER_REPORT_SARIF_H_
