#include "inspector/graph_view.h"

#include <QApplication>
#include <QMouseEvent>
#include <QScrollBar>
#include <algorithm>
#include <cmath>

namespace vplan::inspector {
namespace {

constexpr qreal kLeastZoom = 0.02;
constexpr qreal kLeastLegibleZoom = 0.8;
constexpr qreal kMostZoom = 4;
// Around the plan, so that any part of it can stay where it is on the screen.
constexpr qreal kMargin = 5000;

}  // namespace

GraphView::GraphView(Session& session) : session_(session), scene_(session) {
  setObjectName("graph");
  setScene(&scene_);
  setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
  setDragMode(ScrollHandDrag);
  setViewportUpdateMode(FullViewportUpdate);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setAcceptDrops(false);
  connect(&session, &Session::LoopChanged, this, [this] {
    new_loop_ = true;
    scene_.options.toggled.clear();
  });
  connect(&session, &Session::StepChanged, this, [this] {
    stepping_ = true;
    if (!std::exchange(new_loop_, false)) return Refresh();
    Rebuild();
    ShowLoop();
  });
  connect(&session, &Session::SelectionChanged, this, [this] {
    const trace::Recipe* recipe = session_.selection().recipe;
    selected_id_ = recipe ? recipe->id : 0;
    if (!std::exchange(stepping_, false)) ShowSelection();
  });
}

void GraphView::Rebuild() {
  scene_.Rebuild();
  scene_.Highlight();
  setSceneRect(scene_.itemsBoundingRect().adjusted(-kMargin, -kMargin, kMargin, kMargin));
}

void GraphView::Refresh() {
  // The selection if it is in sight, then the other recipes in sight from the middle outward.
  struct Anchor {
    int rank;
    unsigned id;
    bool in_remainder;
    QPoint at;
  };
  std::vector<Anchor> anchors;
  const QRect sight = viewport()->rect();
  for (const RowItem* item : scene_.rows()) {
    const QRect box = mapFromScene(item->sceneBoundingRect()).boundingRect();
    if (!item->row.recipe || !box.intersects(sight)) continue;
    const trace::Block& block = *qgraphicsitem_cast<BoxItem*>(item->parentItem())->block;
    const unsigned id = item->row.recipe->id;
    const int rank =
        std::abs(box.center().y() - sight.center().y()) + (block.depth == 0) * sight.height();
    anchors.push_back({id == selected_id_ ? -1 : rank, id, block.remainder, box.topLeft()});
  }
  std::ranges::sort(anchors, {}, &Anchor::rank);

  const QPointF center = mapToScene(sight.center());
  Rebuild();
  untouched_ = false;
  for (const Anchor& anchor : anchors) {
    const trace::Recipe* recipe =
        anchor.rank < 0
            ? session_.selection().recipe
            : session_.history().Follow(anchor.id, session_.step(), anchor.in_remainder);
    const RowItem* item = scene_.RowOf(recipe);
    if (!item) continue;
    // A recipe that leaves its loop does not drag the view along, unless it is selected.
    const bool was_in_loop = anchor.rank < sight.height();
    if (anchor.rank >= 0 && was_in_loop && item->parentItem() == item->topLevelItem()) continue;
    return Pin(item, anchor.at);
  }
  centerOn(center);
  if (items(sight).empty()) ShowLoop();
}

void GraphView::Pin(const QGraphicsItem* item, QPoint at) {
  const QPoint shift = mapFromScene(item->sceneBoundingRect().topLeft()) - at;
  horizontalScrollBar()->setValue(horizontalScrollBar()->value() + shift.x());
  verticalScrollBar()->setValue(verticalScrollBar()->value() + shift.y());
}

// The whole plan if it fits, else the loop that was priced or else the first, from the top.
void GraphView::ShowLoop() {
  untouched_ = true;
  const QRectF all = scene_.itemsBoundingRect().adjusted(-12, -12, 12, 12);
  const QGraphicsItem* loop = nullptr;
  for (const RowItem* item : scene_.rows()) {
    if (item->parentItem() == item->topLevelItem()) continue;
    if (!loop || item->cycles() > 0) loop = item->topLevelItem();
    if (item->cycles() > 0) break;
  }
  const qreal right = session_.dependence().first != 0 ? 150 : 40;
  const QRectF focus = loop ? loop->sceneBoundingRect().adjusted(-40, -40, right, 40) : all;
  const qreal zoom = std::clamp(viewport()->width() / focus.width(), kLeastLegibleZoom, 1.0);
  setTransform(QTransform::fromScale(zoom, zoom));
  const QSizeF sight = viewport()->size().toSizeF() / zoom;
  QPointF center = focus.center();
  if (focus.height() > sight.height()) center.setY(focus.top() + sight.height() / 2);
  if (all.height() <= sight.height()) center.setY(all.center().y());
  centerOn(center);
  for (const RowItem* item : scene_.rows()) {
    if (item->at_fault) ensureVisible(QRectF(center.x(), item->scenePos().y(), 1, 1), 0, 60);
  }
}

void GraphView::ShowSelection() {
  scene_.Highlight();
  const RowItem* item = scene_.RowOf(session_.selection().recipe);
  if (item &&
      !viewport()->rect().intersects(mapFromScene(item->sceneBoundingRect()).boundingRect())) {
    untouched_ = false;
    centerOn(item);
  }
}

void GraphView::Zoom(qreal factor) {
  untouched_ = false;
  const qreal zoom = std::clamp(transform().m11() * factor, kLeastZoom, kMostZoom);
  setTransform(QTransform::fromScale(zoom, zoom));
}

void GraphView::FitAll() {
  fitInView(scene_.itemsBoundingRect().adjusted(-12, -12, 12, 12), Qt::KeepAspectRatio);
  Zoom(std::min(1.0, 1 / transform().m11()));
}

void GraphView::FindNext() {
  SelectNext([&](const trace::Row& row) {
    return Qs(row.recipe->text).contains(scene_.options.search, Qt::CaseInsensitive);
  });
}

void GraphView::NextChange() {
  SelectNext([](const trace::Row& row) { return row.change != trace::Change::kNone; });
}

void GraphView::SelectNext(const std::function<bool(const trace::Row&)>& wanted) {
  struct Match {
    const trace::Recipe* recipe;
    std::vector<const trace::Block*> regions;
  };
  std::vector<Match> matches;
  size_t next = 0;
  std::vector<const trace::Block*> regions;
  for (const auto& [block, rows] : session_.rows()) {
    regions.resize(block->depth);
    for (const trace::Row& row : rows) {
      if (wanted(row)) matches.push_back({row.recipe, regions});
      if (row.recipe == session_.selection().recipe) next = matches.size();
    }
    regions.push_back(block);
  }
  if (matches.empty()) return;
  const Match& match = matches[next % matches.size()];
  for (const trace::Block* region : match.regions) {
    if (scene_.IsCollapsed(*region)) scene_.Toggle(*region);
  }
  if (!scene_.RowOf(match.recipe)) Refresh();
  session_.SelectRecipe(match.recipe);
}

void GraphView::Select(const RowItem& item) {
  item.row.recipe ? session_.SelectRecipe(item.row.recipe) : session_.SelectLiveIn(item.live_in);
}

void GraphView::Click(QPoint at) {
  for (QGraphicsItem* item : items(at)) {
    if (const auto* row = qgraphicsitem_cast<RowItem*>(item)) return Select(*row);
    const auto* box = qgraphicsitem_cast<BoxItem*>(item);
    if (box && box->IsRegion() && box->TitleRect().contains(box->mapFromScene(mapToScene(at)))) {
      const trace::Block& region = *box->block;
      const QPoint corner = mapFromScene(box->sceneBoundingRect().topLeft());
      scene_.Toggle(region);
      Rebuild();
      return Pin(scene_.BoxOf(region.name), corner);
    }
  }
  session_.SelectRecipe(nullptr);
}

void GraphView::mousePressEvent(QMouseEvent* event) {
  untouched_ = false;
  pressed_at_ = event->pos();
  QGraphicsView::mousePressEvent(event);
}

void GraphView::mouseReleaseEvent(QMouseEvent* event) {
  QGraphicsView::mouseReleaseEvent(event);
  const bool dragged =
      (event->pos() - pressed_at_).manhattanLength() >= QApplication::startDragDistance();
  if (event->button() == Qt::LeftButton && !dragged) Click(event->pos());
}

void GraphView::wheelEvent(QWheelEvent* event) {
  untouched_ = false;
  if (!event->modifiers().testFlag(Qt::ControlModifier)) return QGraphicsView::wheelEvent(event);
  setTransformationAnchor(AnchorUnderMouse);
  Zoom(std::pow(1.0015, event->angleDelta().y()));
  setTransformationAnchor(AnchorViewCenter);
}

void GraphView::keyPressEvent(QKeyEvent* event) {
  const std::vector<RowItem*>& rows = scene_.rows();
  const bool down = event->key() == Qt::Key_Down;
  if (rows.empty() || (!down && event->key() != Qt::Key_Up))
    return QGraphicsView::keyPressEvent(event);
  const size_t at =
      std::ranges::find(rows, RowItem::Emphasis::kSelected, &RowItem::emphasis) - rows.begin();
  Select(*rows[at == rows.size() ? 0 : (at + (down ? 1 : rows.size() - 1)) % rows.size()]);
}

void GraphView::resizeEvent(QResizeEvent* event) {
  QGraphicsView::resizeEvent(event);
  if (untouched_ && !scene_.boxes().empty()) ShowLoop();
}

void GraphView::drawForeground(QPainter* painter, const QRectF&) {
  if (!scene_.boxes().empty()) return;
  painter->resetTransform();
  painter->setPen(Theme::Current().faint);
  painter->drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap,
                    session_.loop() ? "This loop was declined before it had a plan."
                                    : "Open or drop a C or C++ file, LLVM IR, a plan,\n"
                                      "a trace or a folder of traces.");
}

}  // namespace vplan::inspector
