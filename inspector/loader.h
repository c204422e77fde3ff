// Gets traces from files. The vectorizer runs in a process of its own, vplan-opt, so that it can be
// cancelled at once and a pass that crashes does not take the window with it.

#ifndef INSPECTOR_LOADER_H_
#define INSPECTOR_LOADER_H_

#include <QStringList>

#include "absl/status/statusor.h"
#include "inspector/session.h"
#include "inspector/task.h"

namespace vplan::inspector {

struct Document {
  QString path;  // Source, IR, plans, a trace or a folder of traces.
  QStringList clang_flags;
  QStringList flags;  // For vplan-opt.
};

absl::StatusOr<Traces> Load(const Document& document, const Progress& progress = {});

// Plans a loop that has steps again, from its first, with these flags for vplan-opt. The result has
// that one loop.
absl::StatusOr<std::shared_ptr<const trace::Trace>> PlanAgain(const LoopEntry& entry,
                                                              const QStringList& flags,
                                                              const Progress& progress);

inline QString MessageOf(const absl::Status& status) { return Qs(std::string(status.message())); }

}  // namespace vplan::inspector

#endif  // INSPECTOR_LOADER_H_
