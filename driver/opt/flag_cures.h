#ifndef DRIVER_OPT_FLAG_CURES_H_
#define DRIVER_OPT_FLAG_CURES_H_

#include <string>
#include <vector>

#include "driver/opt/job.h"
#include "driver/report/tracer.h"

namespace vplan {

// Some flags change the IR before there is a plan. Where a refusal suggests
// one, compiles `path` again with it, and gives the cure to the traced loops
// that are then vectorized.
void ConfirmFlagCures(const std::string& path, std::vector<std::string> clang_flags, const Job& job,
                      Tracer& tracer);

}  // namespace vplan

#endif  // DRIVER_OPT_FLAG_CURES_H_
