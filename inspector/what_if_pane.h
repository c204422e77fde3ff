#ifndef INSPECTOR_WHAT_IF_PANE_H_
#define INSPECTOR_WHAT_IF_PANE_H_

#include "inspector/session.h"
#include "inspector/task.h"

class QWidget;

namespace vplan::inspector {

// Plans the loop again under other options, as `task`. The result joins the session's loops.
QWidget* MakeWhatIfPane(Session& session, Task& task);

}  // namespace vplan::inspector

#endif  // INSPECTOR_WHAT_IF_PANE_H_
