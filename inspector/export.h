#ifndef INSPECTOR_EXPORT_H_
#define INSPECTOR_EXPORT_H_

#include <QImage>

#include "absl/status/status.h"
#include "inspector/plan_scene.h"

namespace vplan::inspector {

// Writes the session's step as `scene` shows it: SVG, PNG or DOT, by the extension. Both of these
// replace a file only by a complete one.
absl::Status Export(const Session& session, PlanScene& scene, const QString& path);
absl::Status SavePng(const QImage& image, const QString& path);

}  // namespace vplan::inspector

#endif  // INSPECTOR_EXPORT_H_
