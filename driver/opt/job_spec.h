#ifndef DRIVER_OPT_JOB_SPEC_H_
#define DRIVER_OPT_JOB_SPEC_H_

#include <optional>
#include <string>
#include <vector>

#include "driver/common/setup.h"

namespace vplan {

enum class Emit : uint8_t { kNothing, kPlans, kDot, kIr, kAssembly, kCommentedAssembly };

struct Job {
  Setup setup;
  std::string cpu;  // In place of the input's processor and its features, unless empty.
  Emit emit = Emit::kNothing;

  // The rest is for plan files. Without it, a plan as imported is planned and
  // any other is kept.
  std::optional<std::vector<std::string>> passes;  // Run just these.
  std::string start_after;                         // Run the passes after this one.

  bool function_may_lack =
      false;  // It is no error if the option `function` names none of the input.
};

}  // namespace vplan

#endif  // DRIVER_OPT_JOB_SPEC_H_
