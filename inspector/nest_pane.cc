#include "inspector/nest_pane.h"

#include <QHeaderView>
#include <QTreeWidget>

#include "inspector/code_view.h"
#include "inspector/theme.h"
#include "inspector/widgets.h"

namespace vplan::inspector {
namespace {

constexpr int kMostVisibleShapes = 7;

void FillShapes(const trace::Nest& nest, QTreeWidget* list) {
  for (const trace::Shape& shape : nest.shapes) {
    const bool is_chosen = &shape == &nest.shapes[nest.chosen];
    auto* item = new QTreeWidgetItem(list, {Qs(shape.name) + (is_chosen ? "  ✓" : ""),
                                            QString::number(shape.gain, 'f', 2) + "×"});
    item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    if (!shape.error.empty()) item->setText(1, "! broken");
    for (const int column : {0, 1}) {
      if (is_chosen) item->setFont(column, Bold(list->font()));
      if (!shape.error.empty()) item->setForeground(column, Theme::Current().fault);
    }
  }
  list->setFixedHeight(list->header()->sizeHint().height() + 2 * list->frameWidth() +
                       std::min(list->topLevelItemCount(), kMostVisibleShapes) *
                           list->sizeHintForRow(0));
  const trace::Shape* broken = nest.Broken();
  list->setCurrentItem(list->topLevelItem(broken ? broken - nest.shapes.data() : nest.chosen));
}

}  // namespace

void AddNestPane(Session& session, QTabWidget& tabs) {
  auto* list = Named<QTreeWidget>("shapes");
  list->setHeaderLabels({"Shape (✓ chosen)", "Estimated gain"});
  list->setRootIsDecorated(false);
  list->header()->setStretchLastSection(false);
  list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  list->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
  auto* code = new CodeView("shape-text", [](unsigned) {});
  QLabel* guard = MakeLabel("nest-guard");
  const int page = tabs.addTab(Column({list, code, guard}, 1), "Nest");

  QObject::connect(
      list, &QTreeWidget::currentItemChanged, code, [=, &session](QTreeWidgetItem* item) {
        if (!item) return;
        code->SetText(Qs(session.loop()->nest.shapes[list->indexOfTopLevelItem(item)].text));
      });
  QObject::connect(&session, &Session::LoopChanged, list, [=, &session, &tabs] {
    const trace::Loop* loop = session.loop();
    const bool has_shapes = loop && !loop->nest.shapes.empty();
    if (!has_shapes && tabs.currentIndex() == page) tabs.setCurrentIndex(0);
    tabs.setTabVisible(page, has_shapes);
    {
      // The old items stand for the shapes of another loop.
      const QSignalBlocker blocker(list);
      list->clear();
    }
    if (!has_shapes) return;
    FillShapes(loop->nest, list);
    QStringList tests;
    for (const std::string& test : loop->nest.guard) tests += Qs(test);
    guard->setText("The chosen shape runs only if: " + tests.join("; "));
    guard->setHidden(tests.empty());
    if (loop->nest.replaces_loop || loop->nest.Broken()) tabs.setCurrentIndex(page);
  });
}

}  // namespace vplan::inspector
