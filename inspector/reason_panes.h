// The panes that tell why a loop is as fast as it is.

#ifndef INSPECTOR_REASON_PANES_H_
#define INSPECTOR_REASON_PANES_H_

#include "inspector/session.h"

class QWidget;

namespace vplan::inspector {

// What `vplan-opt --explain` tells, as a list that selects what it names.
QWidget* MakeWhyPane(Session& session);
// The candidates beside the scalar loop.
QWidget* MakeCostsPane(Session& session);

}  // namespace vplan::inspector

#endif  // INSPECTOR_REASON_PANES_H_
