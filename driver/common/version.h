#ifndef DRIVER_COMMON_VERSION_H_
#define DRIVER_COMMON_VERSION_H_

namespace vplan {

inline constexpr char kVersion[] = "0.1.0";

}  // namespace vplan

#endif  // DRIVER_COMMON_VERSION_H_
