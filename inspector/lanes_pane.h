#ifndef INSPECTOR_LANES_PANE_H_
#define INSPECTOR_LANES_PANE_H_

#include "inspector/session.h"
#include "inspector/task.h"

class QWidget;

namespace vplan::inspector {

// While it is visible, runs the session's step as `task`, and shows its values lane by lane.
QWidget* MakeLanesPane(Session& session, Task& task);

}  // namespace vplan::inspector

#endif  // INSPECTOR_LANES_PANE_H_
