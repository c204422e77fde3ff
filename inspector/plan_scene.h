#ifndef INSPECTOR_PLAN_SCENE_H_
#define INSPECTOR_PLAN_SCENE_H_

#include <QGraphicsScene>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "inspector/graph_items.h"
#include "inspector/layout.h"
#include "inspector/session.h"

namespace vplan::inspector {

enum class DefUse : uint8_t { kNone, kSelection, kChain, kAll };

struct GraphOptions {
  DefUse def_use = DefUse::kSelection;

  bool heat = true;
  QString search;
  // The regions that are not as they start: the remainder loop collapsed, the others open.
  std::set<std::string> toggled;
};

// The hierarchical CFG of the session's step. Each region is laid out by itself, and is then one
// node of the region around it.
class PlanScene : public QGraphicsScene {
 public:
  explicit PlanScene(const Session& session) : session_(session) {}

  void Rebuild();
  // Shows the selection, the search and their edges, and moves nothing.
  void Highlight();

  // In the order of the plan, without those in collapsed regions.
  const std::vector<RowItem*>& rows() const { return rows_; }
  const std::vector<BoxItem*>& boxes() const { return boxes_; }
  RowItem* RowOf(const trace::Recipe* recipe) const;
  BoxItem* BoxOf(const std::string& name) const;
  bool IsCollapsed(const trace::Block& region) const;
  void Toggle(const trace::Block& region);
  void ExpandAll();

  GraphOptions options;

 private:
  struct Use {
    RowItem* def;  // Null for a value of a loop.
    BoxItem* loop;
    RowItem* user;
    bool is_mask;
  };

  QSizeF AddLevel(std::span<const trace::BlockRows> blocks, std::vector<QGraphicsItem*>& items);
  BoxItem* AddLiveIns();
  BoxItem* AddBasicBlock(const trace::BlockRows& block);
  BoxItem* AddRegion(const trace::Block& region, std::span<const trace::BlockRows> contents);
  void StackRows(BoxItem* box, size_t first_row);
  std::vector<Use> Uses() const;
  void AddDefUseEdges(const RowItem* selected);
  void AddDependence();

  const Session& session_;
  Look look_;
  Layouter layouter_;
  std::vector<RowItem*> rows_;
  std::vector<BoxItem*> boxes_;
  std::vector<ArrowItem*> overlays_;
};

}  // namespace vplan::inspector

#endif  // INSPECTOR_PLAN_SCENE_H_
