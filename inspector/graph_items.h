// What the graph is drawn from.

#ifndef INSPECTOR_GRAPH_ITEMS_H_
#define INSPECTOR_GRAPH_ITEMS_H_

#include <QFont>
#include <QGraphicsItem>
#include <QPainterPath>
#include <QPen>
#include <QString>
#include <vector>

#include "inspector/theme.h"
#include "vplan/trace/history.h"

namespace vplan::inspector {

// Shared by the items of a scene.
struct Look {
  Look();

  Theme theme;
  QFont font;
  QFont bold;
  qreal advance;  // Of a character.
  qreal ascent;
  qreal line_height;
};

// A recipe, or a live-in if the row has none.
class RowItem final : public QGraphicsItem {
 public:
  enum { Type = UserType + 1 };
  enum class Emphasis : uint8_t { kNone, kRelated, kSelected };

  RowItem(const Look& look, const trace::Row& row, QString text, QGraphicsItem* parent);

  int type() const override { return Type; }
  QRectF boundingRect() const override { return {QPointF(), size_}; }
  void paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) override;

  // Widens it to its block.
  void SetWidth(qreal width);
  // Shows a cost as a share of its loop's `sum`, and as hot as it is near to `hottest`.
  void SetCycles(double cycles);
  double cycles() const { return cycles_; }
  void SetScale(double hottest, double sum) {
    hottest_ = hottest;
    sum_ = sum;
  }
  QString HeatFigure() const;
  // Where edges meet it, in the scene.
  QPointF LeftPort() const;
  QPointF RightPort() const;

  const trace::Row row;
  const QString text;
  std::string live_in;
  Emphasis emphasis = Emphasis::kNone;
  bool found = false;
  bool at_fault = false;

 private:
  const Look& look_;
  std::vector<qsizetype> breaks_;  // Where each line starts, and where the last ends.
  QSizeF size_;
  double cycles_ = 0;
  double hottest_ = 1;
  double sum_ = 1;
};

// A basic block or a region, or the live-ins if `block` is null. Its contents are its children.
class BoxItem final : public QGraphicsItem {
 public:
  enum { Type = UserType + 2 };

  BoxItem(const Look& look, const trace::Block* block, QString title, bool collapsed);

  int type() const override { return Type; }
  QRectF boundingRect() const override { return QRectF(QPointF(), size_).adjusted(-1, -1, 1, 1); }
  void paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) override;

  bool IsRegion() const { return block && block->kind != trace::Block::Kind::kBasic; }
  QRectF TitleRect() const { return {0, 0, size_.width(), look_.line_height + 6}; }
  QSizeF size() const { return size_; }
  // Makes room for the title and for contents of this size.
  void Fit(QSizeF contents);

  const trace::Block* const block;
  const bool collapsed;

 private:
  const Look& look_;
  QString title_;
  QSizeF size_;
};

// A line with an arrowhead and, at `label_at`, a label.
class ArrowItem final : public QGraphicsItem {
 public:
  enum { Type = UserType + 3 };
  enum class Kind : uint8_t { kControl, kData, kMask, kDependence };

  ArrowItem(const Look& look, Kind kind, const QPainterPath& path, QPointF tip, QString label = {},
            QPointF label_at = {});

  int type() const override { return Type; }
  QRectF boundingRect() const override { return bounds_; }
  // Clicks go through it.
  QPainterPath shape() const override { return {}; }
  void paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) override;

  const Kind kind;

 private:
  const Look& look_;
  QPainterPath path_;
  QPolygonF head_;
  QString label_;
  QRectF label_box_;
  QRectF bounds_;
};

}  // namespace vplan::inspector

#endif  // INSPECTOR_GRAPH_ITEMS_H_
