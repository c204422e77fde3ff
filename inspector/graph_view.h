#ifndef INSPECTOR_GRAPH_VIEW_H_
#define INSPECTOR_GRAPH_VIEW_H_

#include <QGraphicsView>
#include <functional>

#include "inspector/plan_scene.h"

namespace vplan::inspector {

// Shows the graph, and keeps what the user is looking at in its place when the plan changes.
class GraphView : public QGraphicsView {
 public:
  explicit GraphView(Session& session);

  PlanScene& plan_scene() { return scene_; }
  // After a change of the scene's options or of the theme.
  void Refresh();
  void Zoom(qreal factor);
  void FitAll();
  // Selects the next recipe that holds the search text, and opens the regions around it.
  void FindNext();
  // The same for the next recipe that the step added, removed, moved or changed.
  void NextChange();

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override { mousePressEvent(event); }
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void drawForeground(QPainter* painter, const QRectF&) override;

 private:
  void SelectNext(const std::function<bool(const trace::Row&)>& wanted);
  void Rebuild();
  void ShowLoop();
  void ShowSelection();
  void Pin(const QGraphicsItem* item, QPoint at);
  void Click(QPoint at);
  void Select(const RowItem& item);

  Session& session_;
  PlanScene scene_;
  bool new_loop_ = true;
  bool untouched_ = true;  // The view is still where `ShowLoop` put it.
  unsigned selected_id_ = 0;
  bool stepping_ = false;
  QPoint pressed_at_;
};

}  // namespace vplan::inspector

#endif  // INSPECTOR_GRAPH_VIEW_H_
