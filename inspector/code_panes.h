// The texts that are linked to the selection.

#ifndef INSPECTOR_CODE_PANES_H_
#define INSPECTOR_CODE_PANES_H_

#include "inspector/session.h"

class QWidget;

namespace vplan::inspector {

QWidget* MakeSourcePane(Session& session);
// Ours, and beside it what clang makes with its own vectorizer.
QWidget* MakeAssemblyPane(Session& session);
QWidget* MakeInputIrPane(Session& session);
QWidget* MakeOutputIrPane(Session& session);
// The plan, with the changes of its step.
QWidget* MakePlanTextPane(Session& session);

}  // namespace vplan::inspector

#endif  // INSPECTOR_CODE_PANES_H_
