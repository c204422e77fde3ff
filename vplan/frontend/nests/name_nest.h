#ifndef VPLAN_FRONTEND_NESTS_NAME_NEST_H_
#define VPLAN_FRONTEND_NESTS_NAME_NEST_H_

#include "vplan/frontend/nests/import_nest.h"
#include "vplan/nest/text.h"

namespace vplan::nest {

// Finds the source's names for what the versions of a nest use: in the debug information if there
// is any, and else in the IR. Indices have lost theirs by now. The IR must be as it was when the
// nest was imported.
Names NameNest(const ImportedNest& nest, const History& history);

}  // namespace vplan::nest

#endif  // VPLAN_FRONTEND_NESTS_NAME_NEST_H_
