#include "inspector/graph_items.h"

#include <QFontMetricsF>
#include <QLineF>
#include <QPainter>
#include <algorithm>

namespace vplan::inspector {
namespace {

// In characters.
constexpr qsizetype kWrapAt = 84;
constexpr int kMarkWidth = 2;
constexpr int kHangingIndent = 4;
constexpr int kHeatWidth = 6;

}  // namespace

Look::Look() : theme(Theme::Current()), font(CodeFont()), bold(font) {
  bold.setBold(true);
  const QFontMetricsF metrics(font);
  advance = metrics.horizontalAdvance(QString(100, 'x')) / 100;
  ascent = qRound(metrics.ascent()) + 1;
  line_height = qRound(metrics.height()) + 3;
}

RowItem::RowItem(const Look& look, const trace::Row& row, QString row_text, QGraphicsItem* parent)
    : QGraphicsItem(parent), row(row), text(std::move(row_text)), look_(look), breaks_{0} {
  qsizetype widest = 0;
  do {
    const qsizetype start = breaks_.back();
    const qsizetype indent = start == 0 ? 0 : kHangingIndent;
    qsizetype end = std::min(start + kWrapAt - indent, text.size());
    if (const qsizetype space = text.lastIndexOf(' ', end); end < text.size() && space > start) {
      // Attributes and the type read best in one piece.
      const qsizetype tail = std::max(text.lastIndexOf(" {", end), text.lastIndexOf(" : ", end));
      end = (tail > start + kWrapAt / 2 ? tail : space) + 1;
    }
    widest = std::max(widest, indent + end - start);
    breaks_.push_back(end);
  } while (breaks_.back() < text.size());
  size_ = {(widest + kMarkWidth + 1) * look.advance, (breaks_.size() - 1) * look.line_height};
}

void RowItem::SetWidth(qreal width) {
  prepareGeometryChange();
  size_.setWidth(width);
}

void RowItem::SetCycles(double cycles) {
  cycles_ = cycles;
  SetWidth(size_.width() + kHeatWidth * look_.advance);
}

QString RowItem::HeatFigure() const {
  const int percent = qRound(100 * cycles_ / sum_);
  return percent == 0 ? "<1%" : QString::number(percent) + "%";
}

QPointF RowItem::LeftPort() const { return mapToScene(0, look_.line_height / 2); }
QPointF RowItem::RightPort() const { return mapToScene(size_.width(), look_.line_height / 2); }

void RowItem::paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) {
  const Theme& theme = look_.theme;
  const QRectF box = boundingRect().adjusted(1, 0, -1, 0);
  const QColor fill = emphasis == Emphasis::kSelected  ? theme.selected
                      : found                          ? theme.found
                      : emphasis == Emphasis::kRelated ? theme.related
                                                       : theme.FillOf(row.change);
  if (fill.alpha() > 0) painter->fillRect(box, fill);
  painter->setFont(look_.font);
  if (cycles_ > 0) {
    const QString figure = HeatFigure();
    const qreal width = kHeatWidth * look_.advance;
    const QRectF cell(box.right() - width, 0, width, look_.line_height);
    painter->fillRect(cell, Translucent(theme.heat, 15 + 200 * cycles_ / hottest_));
    painter->setPen(theme.text);
    painter->drawText(QPointF(cell.right() - (figure.size() + 1) * look_.advance, look_.ascent),
                      figure);
  }
  if (emphasis == Emphasis::kSelected || found || at_fault) {
    painter->setPen(
        QPen(at_fault ? theme.fault : theme.loop, 1.2,
             at_fault || emphasis == Emphasis::kSelected ? Qt::SolidLine : Qt::DotLine));
    painter->setBrush(Qt::NoBrush);
    painter->drawRect(box.adjusted(0.5, 0.5, -0.5, -0.5));
  } else if (emphasis == Emphasis::kRelated) {
    painter->fillRect(QRectF(1, 0, 2, size_.height()), theme.loop);
  }
  if (at_fault || row.change != trace::Change::kNone) {
    painter->setPen(at_fault ? theme.fault : theme.text);
    painter->drawText(QPointF(look_.advance * 0.6, look_.ascent),
                      at_fault ? QChar('!') : MarkOf(row.change));
  }

  const bool removed = row.change == trace::Change::kRemoved;
  const qsizetype body = row.recipe ? text.indexOf(' ') + 1 : 0;
  qsizetype tail = text.size();
  for (const char* start : {" : ", " {"}) {
    if (const qsizetype at = text.indexOf(start); at >= body) tail = std::min(tail, at);
  }
  const QColor prefix = text.startsWith("REPLICATE")                           ? theme.replicate
                        : text.startsWith("WIDEN") || text.startsWith("BLEND") ? theme.loop
                                                                               : theme.faint;
  const std::tuple<qsizetype, qsizetype, QColor> parts[] = {
      {0, body, prefix}, {body, tail, theme.text}, {tail, text.size(), theme.faint}};
  for (size_t line = 0; line + 1 < breaks_.size(); ++line) {
    const qreal y = line * look_.line_height + look_.ascent;
    auto x = [&](qsizetype at) {
      return (kMarkWidth + (line > 0 ? kHangingIndent : 0) + at - breaks_[line]) * look_.advance;
    };
    for (auto [from, to, color] : parts) {
      from = std::max(from, breaks_[line]);
      to = std::min(to, breaks_[line + 1]);
      if (from >= to) continue;
      painter->setPen(removed ? theme.faint : color);
      painter->drawText(QPointF(x(from), y), text.mid(from, to - from));
      if (removed) painter->drawLine(QLineF(x(from), y - 4, x(to), y - 4));
    }
  }
}

BoxItem::BoxItem(const Look& look, const trace::Block* block, QString title, bool collapsed)
    : block(block), collapsed(collapsed), look_(look), title_(std::move(title)) {
  if (IsRegion()) {
    title_.prepend(block->kind == trace::Block::Kind::kLoop ? "↻ " : "⋮ ");
    title_.prepend(collapsed ? "▸ " : "▾ ");
  }
}

void BoxItem::Fit(QSizeF contents) {
  prepareGeometryChange();
  size_ = {std::max(contents.width(), (title_.size() + 2) * look_.advance),
           TitleRect().height() + contents.height()};
}

void BoxItem::paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) {
  const Theme& theme = look_.theme;
  const bool is_loop = block && block->kind == trace::Block::Kind::kLoop;
  const QColor color = !IsRegion() ? theme.border : is_loop ? theme.loop : theme.replicate;
  const qreal radius = is_loop ? 10 : IsRegion() ? 0 : 3;
  QPainterPath outline;
  outline.addRoundedRect(QRectF(QPointF(), size_), radius, radius);
  QPainterPath title;
  title.addRect(TitleRect());
  painter->fillPath(outline, IsRegion() ? theme.canvas : theme.block);
  if (IsRegion()) painter->fillPath(outline, Translucent(color, 14));
  painter->fillPath(title & outline, IsRegion() ? Translucent(color, 40) : theme.title);
  const Qt::PenStyle style = !block                   ? Qt::DotLine
                             : IsRegion() && !is_loop ? Qt::DashLine
                                                      : Qt::SolidLine;
  painter->strokePath(outline, QPen(color, IsRegion() ? 1.6 : 1, style));
  painter->setFont(look_.bold);
  painter->setPen(theme.text);
  painter->drawText(QPointF(look_.advance, look_.ascent + 3), title_);
}

ArrowItem::ArrowItem(const Look& look, Kind kind, const QPainterPath& path, QPointF tip,
                     QString label, QPointF label_at)
    : kind(kind), look_(look), path_(path), label_(std::move(label)) {
  const QPointF base = path_.currentPosition();
  const QPointF across = QPointF((tip - base).y(), -(tip - base).x()) * 0.45;
  head_ << tip << base + across << base - across;
  if (!label_.isEmpty()) {
    label_box_ = QRectF(label_at - QPointF(0, look.line_height / 2),
                        QSizeF((label_.size() + 1) * look.advance, look.line_height));
  }
  bounds_ = (path_.controlPointRect() | head_.boundingRect() | label_box_).adjusted(-3, -3, 3, 3);
  setAcceptedMouseButtons(Qt::NoButton);
}

void ArrowItem::paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) {
  const Theme& theme = look_.theme;
  const QPen pens[] = {
      {theme.border, 1.3}, {theme.data, 1.4}, {theme.mask, 1.5, Qt::DashLine}, {theme.fault, 2.5}};
  QPen pen = pens[static_cast<size_t>(kind)];
  painter->strokePath(path_, pen);
  pen.setStyle(Qt::SolidLine);
  pen.setWidthF(1);
  painter->setPen(pen);
  painter->setBrush(kind == Kind::kMask ? theme.block : pen.color());
  painter->drawPolygon(head_);
  if (label_.isEmpty()) return;
  if (kind == Kind::kDependence) {
    painter->setBrush(theme.block);
    painter->drawRoundedRect(label_box_, 3, 3);
  }
  painter->setFont(look_.font);
  painter->setPen(kind == Kind::kControl ? theme.faint : pen.color());
  painter->drawText(label_box_.topLeft() + QPointF(look_.advance / 2, look_.ascent), label_);
}

}  // namespace vplan::inspector
