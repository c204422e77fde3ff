#ifndef DRIVER_MEASURE_WORKLOAD_H_
#define DRIVER_MEASURE_WORKLOAD_H_

#include "absl/status/status.h"
#include "driver/report/finding.h"
#include "llvm/Support/raw_ostream.h"

namespace vplan {

// Runs the shell's `command`, whose programs were built under the option `record`. `report` has
// their loops, each id once, and gets the measurements and the workload.
absl::Status RunWorkload(llvm::StringRef command, Report& report, llvm::raw_ostream& progress);

}  // namespace vplan

#endif  // DRIVER_MEASURE_WORKLOAD_H_
