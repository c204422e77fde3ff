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
  QString path;  // Source, IR, plans, a trace, a folder of traces or that of a build.
  QStringList clang_flags;
  QStringList flags;  // For vplan-opt.
};

// A build may have files that do not compile. `left_out` then gets the first error.
absl::StatusOr<Traces> Load(const Document& document, const Progress& progress = {},
                            QString* left_out = nullptr);

// The line of `errors` that tells most.
QString FirstError(const QString& errors);

// Plans the loop of `entry`, which has steps, again from its first, with the entry's flags. The
// result is the entry with that new loop.
absl::StatusOr<LoopEntry> PlanAgain(LoopEntry entry, const Progress& progress);

inline QString MessageOf(const absl::Status& status) { return Qs(std::string(status.message())); }

}  // namespace vplan::inspector

#endif  // INSPECTOR_LOADER_H_
