#ifndef PASSES_RECURRENCES_SCANS_H_
#define PASSES_RECURRENCES_SCANS_H_

#include "vplan/analysis/knots.h"
#include "vplan/analysis/recurrences.h"
#include "vplan/analysis/roles.h"

namespace vplan {

// Whether `FormScan` would take this cycle at any distance.
bool IsScannable(const Cycle& cycle);

// Puts `knot` into one of the forms of a `Scan`, and says whether it could.
bool FormScan(const Knot& knot);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_SCANS_H_
