#include "inspector/plan_scene.h"

#include <QRegularExpression>
#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

namespace vplan::inspector {
namespace {

using trace::Block;
using trace::BlockRows;
using trace::Change;

constexpr qreal kRegionPadding = 16;
constexpr qreal kArrowhead = 7;
constexpr qsizetype kMaxNamedPredecessors = 5;

// A line between two ports that passes to the left (-1) or to the right (1) of
// the blocks between them. Longer ones pass further out, so that they nest.
QPainterPath Bypass(QPointF from, QPointF to, int side, const std::vector<BoxItem*>& boxes) {
  const qreal height = to.y() - from.y();
  qreal edge = std::max(side * from.x(), side * to.x());
  for (const BoxItem* box : boxes) {
    const QRectF area = box->sceneBoundingRect();
    if ((box->IsRegion() && !box->collapsed) || area.top() > std::max(from.y(), to.y()) ||
        area.bottom() < std::min(from.y(), to.y())) {
      continue;
    }
    edge = std::max(edge, side * (side < 0 ? area.left() : area.right()));
  }
  const qreal x = side * (edge + 6 + 3.2 * std::sqrt(std::abs(height)));
  const qreal bend = std::clamp(height / 2, -60.0, 60.0);
  QPainterPath path(from);
  path.quadTo({x, from.y()}, {x, from.y() + bend});
  path.lineTo(x, to.y() - bend);
  path.quadTo({x, to.y()}, to + QPointF(side * kArrowhead, 0));
  return path;
}

QString TipOf(const trace::Row& row) {
  const char* const kChanges[] = {"", "Added", "Removed", "Moved", "Was: "};
  QString tip = kChanges[static_cast<size_t>(row.change)];
  if (row.before) tip += Qs(row.before->text);
  if (const trace::Place& place = row.recipe->place; place.line != 0) {
    tip += QString("\nFrom line %1, column %2").arg(place.line).arg(place.column);
  }
  return PlainTip(tip.trimmed());
}

}  // namespace

bool PlanScene::IsCollapsed(const Block& region) const {
  return (region.remainder && region.depth == 0) != options.toggled.contains(region.name);
}

void PlanScene::Toggle(const Block& region) {
  if (!options.toggled.erase(region.name)) options.toggled.insert(region.name);
}

void PlanScene::ExpandAll() {
  for (const BlockRows& each : session_.rows()) {
    if (IsCollapsed(*each.block)) Toggle(*each.block);
  }
}

RowItem* PlanScene::RowOf(const trace::Recipe* recipe) const {
  const auto found =
      std::ranges::find(rows_, recipe, [](RowItem* item) { return item->row.recipe; });
  return recipe && found != rows_.end() ? *found : nullptr;
}

BoxItem* PlanScene::BoxOf(const std::string& name) const {
  const auto found = std::ranges::find_if(
      boxes_, [&](BoxItem* box) { return box->block && box->block->name == name; });
  return found != boxes_.end() ? *found : nullptr;
}

void PlanScene::Rebuild() {
  setItemIndexMethod(NoIndex);
  clear();
  rows_.clear();
  boxes_.clear();
  overlays_.clear();
  look_ = Look();
  setBackgroundBrush(look_.theme.canvas);
  std::vector<QGraphicsItem*> items;
  AddLevel(session_.rows(), items);
  for (QGraphicsItem* item : items) addItem(item);

  if (!options.heat) return;
  // Heat is relative within a loop, so that the scalar remainder does not outshine the vector loop.
  std::map<const QGraphicsItem*, double> hottest;
  std::map<const QGraphicsItem*, double> sums;
  for (const RowItem* item : rows_) {
    double& most = hottest[item->topLevelItem()];
    most = std::max(most, item->cycles());
    sums[item->topLevelItem()] += item->cycles();
  }
  for (RowItem* item : rows_)
    item->SetScale(hottest[item->topLevelItem()], sums[item->topLevelItem()]);
}

// `blocks` are those of one region, each followed by what it holds.
QSizeF PlanScene::AddLevel(std::span<const BlockRows> blocks, std::vector<QGraphicsItem*>& items) {
  if (blocks.empty()) return {0, 0};
  std::vector<BoxItem*> boxes;
  std::map<std::string, size_t> by_name;
  const unsigned depth = blocks.front().block->depth;
  if (BoxItem* live_ins = depth == 0 ? AddLiveIns() : nullptr) boxes.push_back(live_ins);
  for (auto at = blocks.begin(); at != blocks.end();) {
    const BlockRows& first = *at++;
    const auto end = std::find_if(
        at, blocks.end(), [&](const BlockRows& next) { return next.block->depth <= depth; });
    by_name[first.block->name] = boxes.size();
    boxes.push_back(first.block->kind == Block::Kind::kBasic ? AddBasicBlock(first)
                                                             : AddRegion(*first.block, {at, end}));
    at = end;
  }

  // Edges with the same ends are drawn as one, with all their labels.
  std::map<std::pair<size_t, size_t>, QStringList> labels;
  std::vector<QSizeF> sizes;
  for (const BoxItem* box : boxes) {
    const size_t from = sizes.size();
    sizes.push_back(box->size());
    if (!box->block) labels[{from, from + 1}];
    for (size_t i = 0; box->block && i < box->block->successors.size(); ++i) {
      const auto to = by_name.find(box->block->successors[i]);
      if (to == by_name.end()) continue;
      labels[{from, to->second}] += i < box->block->labels.size() ? Qs(box->block->labels[i]) : "";
    }
  }
  std::vector<std::pair<size_t, size_t>> edges;
  for (const auto& [edge, label] : labels) edges.push_back(edge);

  const Layout layout = layouter_.Run(sizes, edges);
  for (size_t i = 0; i < edges.size(); ++i) {
    const auto& [path, tip] = layout.edges[i];
    if (!boxes[edges[i].first]->block || path.isEmpty()) continue;
    const QString label = labels[edges[i]].join(',');
    // Beside the start of the edge, on the side away from which it bends.
    const QPointF start = path.pointAtPercent(0);
    const QRectF box(layout.corners[edges[i].first], sizes[edges[i].first]);
    QPointF at(start.x() + 2, start.y() + look_.line_height / 2 + 1);
    const bool goes_right = path.pointAtPercent(0.2).x() > start.x() + 2;
    if (start.y() < box.bottom() - 2) {
      at.setY(start.y() - look_.line_height / 2);
      if (start.x() < box.center().x()) at.rx() -= (label.size() + 1) * look_.advance + 4;
    } else if (goes_right) {
      at.rx() -= (label.size() + 1) * look_.advance + 2;
    }
    items.push_back(new ArrowItem(look_, ArrowItem::Kind::kControl, path, tip, label, at));
  }
  for (size_t i = 0; i < boxes.size(); ++i) {
    boxes[i]->setPos(layout.corners[i]);
    items.push_back(boxes[i]);
    boxes_.push_back(boxes[i]);
  }
  return layout.size;
}

void PlanScene::StackRows(BoxItem* box, size_t first_row) {
  const auto items = std::span(rows_).subspan(first_row);
  QSizeF size(0, 0);
  for (RowItem* item : items) {
    item->setPos(0, box->TitleRect().height() + 2 + size.height());
    size = {std::max(size.width(), item->boundingRect().width()),
            size.height() + item->boundingRect().height()};
  }
  box->Fit(size + QSizeF(0, items.empty() ? 0 : 4));
  for (RowItem* item : items) item->SetWidth(box->size().width());
}

BoxItem* PlanScene::AddLiveIns() {
  const trace::Loop& loop = *session_.loop();
  const auto& live_ins = loop.declarations[loop.PlanAt(session_.step()).declarations].live_ins;
  if (live_ins.empty()) return nullptr;
  auto* box = new BoxItem(look_, nullptr, "live-ins", false);
  const size_t first = rows_.size();
  for (const auto& [name, type] : live_ins) {
    rows_.push_back(new RowItem(look_, {}, Qs(name + " : " + type), box));
    rows_.back()->live_in = name;
  }
  StackRows(box, first);
  return box;
}

BoxItem* PlanScene::AddBasicBlock(const BlockRows& block) {
  // Phis take their operands in the order of the predecessors.
  QStringList from;
  for (const std::string& name : block.block->predecessors) from += Qs(name);
  if (from.size() > kMaxNamedPredecessors) from = from.first(kMaxNamedPredecessors) << "…";
  const QString title = Qs(block.block->heading) + (from.empty() ? "" : " <- " + from.join(", "));
  auto* box = new BoxItem(look_, block.block, title, false);
  const size_t first = rows_.size();
  for (const trace::Row& row : block.rows) {
    RowItem* item = rows_.emplace_back(new RowItem(look_, row, Qs(row.recipe->text), box));
    item->setToolTip(TipOf(row));
    const auto cost = session_.costs().find(row.recipe->id);
    if (options.heat && cost != session_.costs().end() && cost->second > 0 &&
        row.change != Change::kRemoved) {
      item->SetCycles(cost->second);
    }
  }
  StackRows(box, first);
  return box;
}

BoxItem* PlanScene::AddRegion(const Block& region, std::span<const BlockRows> contents) {
  // A bound of ten digits is just that of the index's type.
  QString title = Qs(region.heading).remove(QRegularExpression(R"( max-trips=\d{10,})"));
  if (IsCollapsed(region)) {
    size_t recipes = 0;
    ptrdiff_t unchanged = 0;
    ptrdiff_t all = 0;
    for (const BlockRows& block : contents) {
      recipes += block.block->recipes.size();
      all += block.rows.size();
      unchanged += std::ranges::count(block.rows, Change::kNone, &trace::Row::change);
    }
    title = QString(region.kind == Block::Kind::kLoop ? "<x1> " : "<xVFxUF> ") + Qs(region.name) +
            QString(" (%1 recipes").arg(recipes) +
            (all > unchanged ? QString(", %1 differ)").arg(all - unchanged) : ")");
  }
  auto* box = new BoxItem(look_, &region, title, IsCollapsed(region));
  if (box->collapsed) {
    box->Fit({0, 0});
    return box;
  }
  std::vector<QGraphicsItem*> items;
  const QSizeF size = AddLevel(contents, items);
  box->Fit(size + 2 * QSizeF(kRegionPadding, kRegionPadding));
  for (QGraphicsItem* item : items) {
    item->setParentItem(box);
    item->moveBy(std::round((box->size().width() - size.width()) / 2),
                 box->TitleRect().height() + kRegionPadding);
  }
  return box;
}

void PlanScene::Highlight() {
  for (ArrowItem* overlay : std::exchange(overlays_, {})) delete overlay;
  const Selection& selection = session_.selection();
  std::set<const trace::Recipe*> faults;
  if (!rows_.empty()) {
    for (const trace::Mention& subject : session_.loop()->subjects) {
      faults.insert(session_.history().Follow(subject.recipe, session_.step()));
    }
  }
  const RowItem* selected = nullptr;
  for (RowItem* item : rows_) {
    const trace::Recipe* recipe = item->row.recipe;
    if (recipe ? recipe == selection.recipe : item->live_in == selection.live_in) selected = item;
    item->emphasis = item == selected ? RowItem::Emphasis::kSelected
                     : recipe && Matches(recipe->place, selection.place)
                         ? RowItem::Emphasis::kRelated
                         : RowItem::Emphasis::kNone;
    item->found =
        !options.search.isEmpty() && item->text.contains(options.search, Qt::CaseInsensitive);
    item->at_fault = recipe && faults.contains(recipe);
  }
  if (options.def_use == DefUse::kAll || (selected && options.def_use != DefUse::kNone)) {
    AddDefUseEdges(selected);
  }
  if (!rows_.empty()) AddDependence();
  for (ArrowItem* overlay : overlays_) addItem(overlay);
  update();
}

std::vector<PlanScene::Use> PlanScene::Uses() const {
  std::unordered_map<std::string, RowItem*> defs;
  for (RowItem* item : rows_) {
    if (!item->row.recipe) defs[item->live_in] = item;
    if (!item->row.recipe || item->row.change == Change::kRemoved) continue;
    for (const std::string& name : item->row.recipe->defines) defs[name] = item;
  }
  std::vector<Use> uses;
  for (RowItem* user : rows_) {
    const trace::Recipe* recipe = user->row.recipe;
    if (!recipe || user->row.change == Change::kRemoved) continue;
    for (const bool is_mask : {false, true}) {
      for (const std::string& name : is_mask ? recipe->masks : recipe->uses) {
        if (const auto def = defs.find(name); def != defs.end()) {
          uses.push_back({def->second, nullptr, user, is_mask});
        } else if (const size_t open = name.find('<'); open != std::string::npos) {
          BoxItem* loop = BoxOf(name.substr(open + 1, name.size() - open - 2));
          if (loop) uses.push_back({nullptr, loop, user, is_mask});
        }
      }
    }
  }
  return uses;
}

void PlanScene::AddDefUseEdges(const RowItem* selected) {
  const std::vector<Use> uses = Uses();
  std::set<const Use*> shown;
  for (const bool upward : {true, false}) {
    std::multimap<const RowItem*, const Use*> edges;
    for (const Use& use : uses) edges.emplace(upward ? use.user : use.def, &use);
    std::set<const RowItem*> reached = {selected};
    for (std::vector pending = {selected}; !pending.empty();) {
      const auto [first, last] = edges.equal_range(pending.back());
      pending.pop_back();
      for (auto edge = first; edge != last; ++edge) {
        shown.insert(edge->second);
        const RowItem* next = upward ? edge->second->def : edge->second->user;
        if (options.def_use == DefUse::kChain && next && reached.insert(next).second) {
          pending.push_back(next);
        }
      }
    }
  }
  for (const Use& use : uses) {
    if (options.def_use != DefUse::kAll && !shown.contains(&use)) continue;
    // An edge leaves a little below the middle of a row and arrives a little above.
    const QPointF to = use.user->LeftPort() - QPointF(0, 2);
    const QPointF from = use.def ? use.def->LeftPort() + QPointF(0, 3)
                                 : use.loop->mapToScene(0, use.loop->TitleRect().center().y());
    overlays_.push_back(new ArrowItem(look_,
                                      use.is_mask ? ArrowItem::Kind::kMask : ArrowItem::Kind::kData,
                                      Bypass(from, to, -1, boxes_), to));
    // Among all edges, those of the selection stand out, or else those within a block.
    const bool is_local = use.def && use.def->parentItem() == use.user->parentItem();
    if (selected ? !shown.contains(&use) : !is_local) overlays_.back()->setOpacity(0.25);
  }
}

void PlanScene::AddDependence() {
  const auto [source_id, sink_id] = session_.dependence();
  const RowItem* source = RowOf(session_.history().Follow(source_id, session_.step()));
  const RowItem* sink = RowOf(session_.history().Follow(sink_id, session_.step()));
  if (!source || !sink || source == sink) return;
  QString label = "depends";
  for (const trace::Dependence& edge : session_.loop()->dependences) {
    const bool forward = edge.source.recipe == source_id && edge.sink.recipe == sink_id;
    const bool backward = edge.source.recipe == sink_id && edge.sink.recipe == source_id;
    if (!edge.distance && (forward || backward)) label = "may overlap";
    if (edge.distance > 0U && forward) label = QString("distance %1").arg(*edge.distance);
  }
  const QPainterPath path = Bypass(source->RightPort(), sink->RightPort(), 1, boxes_);
  overlays_.push_back(new ArrowItem(look_, ArrowItem::Kind::kDependence, path, sink->RightPort(),
                                    label, path.pointAtPercent(0.5) + QPointF(5, 0)));
}

}  // namespace vplan::inspector
