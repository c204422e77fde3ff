#ifndef INSPECTOR_NEST_PANE_H_
#define INSPECTOR_NEST_PANE_H_

#include <QTabWidget>

#include "inspector/session.h"

namespace vplan::inspector {

// Adds a page with the shapes that were priced for the loop's nest. It shows only if there are any,
// and comes to the front if one of them runs in the loop's place.
void AddNestPane(Session& session, QTabWidget& tabs);

}  // namespace vplan::inspector

#endif  // INSPECTOR_NEST_PANE_H_
