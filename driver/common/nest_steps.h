#ifndef DRIVER_COMMON_NEST_STEPS_H_
#define DRIVER_COMMON_NEST_STEPS_H_

namespace vplan {

// These come before planning, so they are in no pipeline. The option `disable` takes them too.
inline constexpr char kReshapeNests[] = "reshape-nests";
inline constexpr char kSplitRanges[] = "split-ranges";

}  // namespace vplan

#endif  // DRIVER_COMMON_NEST_STEPS_H_
