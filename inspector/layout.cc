#include "inspector/layout.h"

#include <graphviz/gvc.h>

#include <QByteArray>
#include <QtGlobal>
#include <string>

#if __has_feature(address_sanitizer)
#include <sanitizer/lsan_interface.h>
#endif

namespace vplan::inspector {
namespace {

constexpr double kPointsPerInch = 72;

// Graphviz takes `char*` where it means `const char*`.
char* Text(const char* text) { return const_cast<char*>(text); }

void Set(void* object, const char* key, const QByteArray& value) {
  agsafeset(object, Text(key), Text(value.data()), Text(""));
}

}  // namespace

Layouter::Layouter() {
#if __has_feature(address_sanitizer)
  // Graphviz never frees the text of its list of plugins.
  const __lsan::ScopedDisabler known_leak;
#endif
  context_ = gvContext();
}

Layouter::~Layouter() { gvFreeContext(context_); }

Layout Layouter::Run(const std::vector<QSizeF>& nodes,
                     const std::vector<std::pair<size_t, size_t>>& edges) {
  if (nodes.empty()) return {};
  if (nodes.size() == 1 && edges.empty()) return {nodes[0], {QPointF()}};
  Agraph_t* graph = agopen(Text("plan"), Agdirected, nullptr);
  Set(graph, "ranksep", "0.36");
  Set(graph, "nodesep", "0.3");
  // Bounds the time that it takes for a large region.
  if (nodes.size() > 100) Set(graph, "nslimit", "2");
  agattr(graph, AGNODE, Text("shape"), Text("box"));
  agattr(graph, AGNODE, Text("fixedsize"), Text("true"));
  agattr(graph, AGNODE, Text("label"), Text(""));
  agattr(graph, AGEDGE, Text("arrowsize"), Text("0.7"));

  std::vector<Agnode_t*> dot_nodes;
  for (const QSizeF& size : nodes) {
    Agnode_t* node = agnode(graph, std::to_string(dot_nodes.size()).data(), 1);
    Set(node, "width", QByteArray::number(size.width() / kPointsPerInch, 'f', 3));
    Set(node, "height", QByteArray::number(size.height() / kPointsPerInch, 'f', 3));
    dot_nodes.push_back(node);
  }
  std::vector<Agedge_t*> dot_edges;
  for (const auto& [from, to] : edges) {
    dot_edges.push_back(agedge(graph, dot_nodes[from], dot_nodes[to], nullptr, 1));
    Set(dot_edges.back(), "weight", to == from + 1 ? "20" : "1");
  }
  if (gvLayout(context_, graph, "dot") != 0) {
    qFatal("Graphviz has no 'dot' layout. Install the package graphviz.");
  }

  const boxf bounds = GD_bb(graph);
  auto point = [&](pointf at) { return QPointF(at.x - bounds.LL.x, bounds.UR.y - at.y); };
  Layout layout = {QSizeF(bounds.UR.x - bounds.LL.x, bounds.UR.y - bounds.LL.y)};
  for (size_t i = 0; i < nodes.size(); ++i) {
    const QPointF half(nodes[i].width() / 2, nodes[i].height() / 2);
    layout.corners.push_back((point(ND_coord(dot_nodes[i])) - half).toPoint());
  }
  for (Agedge_t* dot_edge : dot_edges) {
    Layout::Edge& edge = layout.edges.emplace_back();
    if (!ED_spl(dot_edge) || ED_spl(dot_edge)->size == 0) continue;
    const bezier& curve = ED_spl(dot_edge)->list[0];
    edge.path.moveTo(point(curve.list[0]));
    for (size_t i = 1; i + 2 < static_cast<size_t>(curve.size); i += 3) {
      edge.path.cubicTo(point(curve.list[i]), point(curve.list[i + 1]), point(curve.list[i + 2]));
    }
    edge.tip = curve.eflag ? point(curve.ep) : edge.path.currentPosition();
  }
  gvFreeLayout(context_, graph);
  agclose(graph);
  return layout;
}

}  // namespace vplan::inspector
