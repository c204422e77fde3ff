#include "inspector/export.h"

#include <QBuffer>
#include <QFileInfo>
#include <QPainter>
#include <QSvgGenerator>
#include <algorithm>
#include <cmath>

#include "driver/common/files.h"
#include "inspector/replay.h"

namespace vplan::inspector {
namespace {

constexpr qreal kMaxPixels = 64e6;
constexpr qreal kMaxSide = 30000;

absl::Status Fail(const QString& path, const QString& problem) {
  return absl::InvalidArgumentError((path + ": " + problem).toStdString());
}

absl::Status Save(const QByteArray& bytes, const QString& path) {
  return WriteFile(path.toStdString(), {bytes.data(), static_cast<size_t>(bytes.size())});
}

void Draw(PlanScene& scene, const QRectF& area, QPaintDevice& device) {
  QPainter painter(&device);
  painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
  scene.render(&painter, QRectF(0, 0, device.width(), device.height()), area);
}

}  // namespace

absl::Status SavePng(const QImage& image, const QString& path) {
  QBuffer buffer;
  if (!image.save(&buffer, "PNG")) return Fail(path, "the picture could not be made");
  return Save(buffer.data(), path);
}

absl::Status Export(const Session& session, PlanScene& scene, const QString& path) {
  if (session.num_steps() == 0) return Fail(path, "there is no plan to draw");
  const QString kind = QFileInfo(path).suffix().toLower();
  const QRect area = scene.itemsBoundingRect().toAlignedRect().adjusted(-16, -16, 16, 16);
  if (kind == "dot") {
    const absl::StatusOr<std::string> dot = StepAsDot(*session.loop(), session.step());
    return dot.ok() ? Save(QByteArray::fromStdString(*dot), path) : dot.status();
  }
  if (kind == "png") {
    const qreal scale = std::min({2.0, std::sqrt(kMaxPixels / area.width() / area.height()),
                                  kMaxSide / std::max(area.width(), area.height())});
    QImage image(area.size() * scale, QImage::Format_RGB32);
    image.fill(scene.backgroundBrush().color());
    Draw(scene, area, image);
    return SavePng(image, path);
  }
  if (kind != "svg") return Fail(path, "the name must end in .svg, .png or .dot");
  QBuffer buffer;
  QSvgGenerator svg;
  svg.setOutputDevice(&buffer);
  svg.setSize(area.size());
  svg.setViewBox(QRect(QPoint(), area.size()));
  svg.setTitle("VPlan");
  svg.setDescription(QString("Step %1").arg(session.step()));
  Draw(scene, area, svg);
  // A viewer may lack the font, and the layout needs one of fixed width.
  const QByteArray family = "font-family=\"" + CodeFont().family().toUtf8();
  return Save(QByteArray(buffer.data()).replace(family, family + ", monospace"), path);
}

}  // namespace vplan::inspector
