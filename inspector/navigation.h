// The panes that pick a loop and a step.

#ifndef INSPECTOR_NAVIGATION_H_
#define INSPECTOR_NAVIGATION_H_

#include "inspector/session.h"

class QMenu;
class QWidget;

namespace vplan::inspector {

QWidget* MakeLoopsPane(Session& session);
// Its actions go into `menu` too.
QWidget* MakeStepsPane(Session& session, QMenu& menu);

}  // namespace vplan::inspector

#endif  // INSPECTOR_NAVIGATION_H_
