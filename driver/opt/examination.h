#ifndef DRIVER_OPT_EXAMINATION_H_
#define DRIVER_OPT_EXAMINATION_H_

#include <memory>

#include "driver/opt/job.h"
#include "driver/report/finding.h"
#include "driver/report/tracer.h"

namespace vplan {

// What to find out beyond the verdicts. Each takes time.
struct Questions {
  bool cures = false;
  bool explanations = false;
  bool trace = false;
  bool assembly = false;            // For the trace. The input needs a line table to link it.
  const Report* profile = nullptr;  // Its measurements go into the trace.
};

struct Examination {
  JobResult result;
  std::vector<Finding> findings;
  std::shared_ptr<Tracer> tracer;  // Null unless a trace or explanations were asked for.
};

// Runs `job` on `input`, as `RunJob` does.
absl::StatusOr<Examination> Examine(const Input& input, Job job, const Questions& questions);

}  // namespace vplan

#endif  // DRIVER_OPT_EXAMINATION_H_
