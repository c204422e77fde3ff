#ifndef DRIVER_MEASURE_FIXES_H_
#define DRIVER_MEASURE_FIXES_H_

#include "driver/opt/compiler_command.h"
#include "driver/opt/job.h"
#include "driver/report/finding.h"

namespace vplan {

// Compiles the files of the hot loops of `report`, or without a workload of its scalar loops, with
// each edit and flag that may help. Those under which a loop gains become its fixes. No file
// changes.
void TryFixes(llvm::ArrayRef<Compilation> compilations, llvm::ArrayRef<std::string> clang_flags,
              const Job& job, Report& report, llvm::raw_ostream& progress);

}  // namespace vplan

#endif  // DRIVER_MEASURE_FIXES_H_
