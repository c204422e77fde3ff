#ifndef INSPECTOR_PLAN_PANE_H_
#define INSPECTOR_PLAN_PANE_H_

#include "inspector/graph_view.h"
#include "inspector/session.h"

class QMenu;

namespace vplan::inspector {

// The middle of the window: the verdict, the step, and the plan as `graph` and as text. Its actions
// go into `menu` too.
QWidget* MakePlanPane(Session& session, GraphView* graph, QMenu& menu);

}  // namespace vplan::inspector

#endif  // INSPECTOR_PLAN_PANE_H_
