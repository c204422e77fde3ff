#ifndef PASSES_RECURRENCES_SERIAL_CYCLES_H_
#define PASSES_RECURRENCES_SERIAL_CYCLES_H_

#include "vplan/analysis/knots.h"

namespace vplan {

// Gives the phis of `knot` Role::kSerial, so that it runs lane after lane while the work around it
// is widened. Declines where there is too little such work to pay for moving the lanes in and out.
bool FormSerial(const Knot& knot);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_SERIAL_CYCLES_H_
