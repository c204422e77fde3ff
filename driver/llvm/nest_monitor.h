#ifndef DRIVER_LLVM_NEST_MONITOR_H_
#define DRIVER_LLVM_NEST_MONITOR_H_

#include <vector>

#include "driver/common/setup.h"
#include "vplan/frontend/nests/import_nest.h"
#include "vplan/nest/history.h"
#include "vplan/trace/trace.h"

namespace vplan {

// Whether the options or the observers want to see the shapes of a nest.
bool WantsShapes(const Setup& setup);

// Does to the shapes what the options ask for: prints and checks them. Gives them in words, with
// none if there was no choice. This comes before the nest at `loop` is emitted.
trace::Nest MonitorShapes(const Setup& setup, const llvm::Loop& loop,
                          const nest::ImportedNest& imported, const nest::History& history);

}  // namespace vplan

#endif  // DRIVER_LLVM_NEST_MONITOR_H_
