#ifndef INSPECTOR_LAYOUT_H_
#define INSPECTOR_LAYOUT_H_

#include <QPainterPath>
#include <QPointF>
#include <QSizeF>
#include <utility>
#include <vector>

struct GVC_s;

namespace vplan::inspector {

struct Layout {
  struct Edge {
    QPainterPath path;
    QPointF tip;  // The arrowhead runs from the end of the path to here.
  };

  QSizeF size;
  std::vector<QPointF> corners;  // Top left, one per node.
  std::vector<Edge> edges;
};

// Lays out boxes from top to bottom, with Graphviz's dot. Graphviz keeps global state, so only the
// UI thread may use this.
class Layouter {
 public:
  Layouter();
  Layouter(const Layouter&) = delete;
  Layouter& operator=(const Layouter&) = delete;
  ~Layouter();

  // An edge to the next node is kept straight where it can be.
  Layout Run(const std::vector<QSizeF>& nodes, const std::vector<std::pair<size_t, size_t>>& edges);

 private:
  GVC_s* context_;
};

}  // namespace vplan::inspector

#endif  // INSPECTOR_LAYOUT_H_
