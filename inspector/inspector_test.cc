// Drives the real window with QtTest's mouse and keyboard.

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QMessageBox>
#include <QMimeData>
#include <QSettings>
#include <QTabWidget>
#include <QTableWidget>
#include <QTemporaryDir>
#include <QTest>
#include <QTreeWidget>
#include <QXmlStreamReader>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "inspector/code_view.h"
#include "inspector/export.h"
#include "inspector/main_window.h"

namespace vplan::inspector {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using trace::Change;

constexpr char kTour[] = "inspector/testdata/tour.c";
constexpr char kSample[] = "testdata/formats/trace-v1.json";
constexpr int kPatience = 60'000;

QByteArray Read(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

class InspectorTest : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    static int argc = 1;
    static char name[] = "inspector_test";
    static char* argv[] = {name, nullptr};
    application_ = new QApplication(argc, argv);
    QApplication::setOrganizationName("VPlan");
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, Qs(testing::TempDir()));
    Theme::Apply(false);
    // The options keep the plans as they are when the cost model changes.
    tour_ = new Traces(Load({kTour,
                             {"--target=x86_64-linux-gnu", "-march=x86-64-v3"},
                             {"--options=force-uf=1,tail=scalar"}})
                           .value());
  }
  static void TearDownTestSuite() {
    delete tour_;
    delete application_;
  }

  InspectorTest() {
    window_.show();
    window_.activateWindow();
    EXPECT_TRUE(QTest::qWaitForWindowActive(&window_));
    window_.Show({kTour}, *tour_);
  }

  template <typename Widget>
  Widget* Find(const char* name) {
    // Not all of the inspector's widgets have a meta-object of their own.
    return static_cast<Widget*>(window_.findChild<QWidget*>(name));
  }
  std::string Label(const char* name) { return Find<QLabel>(name)->text().toStdString(); }
  void Press(const char* name) { QTest::mouseClick(Find<QAbstractButton>(name), Qt::LeftButton); }
  void Wait() {
    ASSERT_TRUE(QTest::qWaitFor([&] { return !window_.busy(); }, kPatience));
  }
  void ShowTab(int index) { Find<QTabWidget>("bottom-tabs")->setCurrentIndex(index); }

  QString Write(const QString& name, const QByteArray& bytes) {
    QFile file(directory_.filePath(name));
    EXPECT_TRUE(file.open(QIODevice::WriteOnly));
    file.write(bytes);
    return file.fileName();
  }

  void Click(QTreeWidget* tree, QTreeWidgetItem* item) {
    tree->scrollToItem(item);
    QTest::mouseClick(tree->viewport(), Qt::LeftButton, {}, tree->visualItemRect(item).center());
  }
  void OpenLoop(const char* function) {
    auto* tree = Find<QTreeWidget>("loops");
    Click(tree, tree->findItems(function, Qt::MatchExactly).at(0)->child(0));
  }
  void OpenStep(const char* pass) {
    auto* tree = Find<QTreeWidget>("steps");
    Click(tree, tree->findItems(QString(" ") + pass, Qt::MatchEndsWith).at(0));
  }

  // The first row of a loop that holds `text`.
  RowItem* Row(const char* text) {
    for (RowItem* item : scene_.rows()) {
      if (item->text.contains(text) && item->parentItem() != item->topLevelItem()) return item;
    }
    ADD_FAILURE() << "no row holds " << text;
    return scene_.rows().at(0);
  }
  QPoint OnScreen(const QGraphicsItem* item) { return graph_.mapFromScene(item->scenePos()); }
  void Click(const QGraphicsItem* item) {
    graph_.ensureVisible(QRectF(item->scenePos(), QSizeF(40, 20)));
    QTest::mouseClick(graph_.viewport(), Qt::LeftButton, {}, OnScreen(item) + QPoint(20, 6));
  }
  int Arrows(ArrowItem::Kind kind) {
    return std::ranges::count_if(scene_.items(), [&](QGraphicsItem* item) {
      return item->type() == ArrowItem::Type && static_cast<ArrowItem*>(item)->kind == kind;
    });
  }
  int Rows(Change change) {
    return std::ranges::count(scene_.rows(), change,
                              [](RowItem* item) { return item->row.change; });
  }
  // The lines of a text pane that have this sign.
  std::vector<std::string> Marked(const char* pane, QChar sign) {
    const QStringList lines = Find<CodeView>(pane)->toPlainText().split('\n');
    std::vector<std::string> marked;
    for (const auto& [line, shown] : Find<CodeView>(pane)->signs()) {
      if (shown == sign) marked.push_back(lines[line - 1].trimmed().toStdString());
    }
    return marked;
  }
  std::string Lanes(const char* header) {
    auto* table = Find<QTableWidget>("lanes");
    QStringList cells;
    for (int row = 0; row < table->rowCount() && cells.empty(); ++row) {
      if (!table->verticalHeaderItem(row)->text().contains(header)) continue;
      for (int lane = 0; lane < table->columnCount() && table->item(row, lane); ++lane)
        cells += table->item(row, lane)->text();
    }
    return cells.join(' ').toStdString();
  }
  void Type(const char* input, const char* value) {
    auto* table = Find<QTableWidget>("inputs");
    for (int row = 0; row < table->rowCount(); ++row) {
      if (table->verticalHeaderItem(row)->text() == input) table->item(row, 0)->setText(value);
    }
    Wait();
  }

  static inline QApplication* application_;
  static inline Traces* tour_;
  QTemporaryDir directory_;
  MainWindow window_;
  Session& session_ = window_.session();
  GraphView& graph_ = window_.graph();
  PlanScene& scene_ = graph_.plan_scene();
};

TEST_F(InspectorTest, ShowsTheShapesOfANest) {
  auto* tabs = Find<QTabWidget>("plan-tabs");
  const int page = tabs->count() - 1;
  EXPECT_FALSE(tabs->isTabVisible(page));

  const Document nest = {
      Write("nest.c",
            "void turn(float* to, const float* from, long n) {\n"
            "  for (long row = 0; row < n; row++)\n"
            "    for (long x = 0; x < n; x++) to[x * n + row] = from[row * n + x];\n"
            "}\n"),
      {"--target=x86_64-linux-gnu", "-march=x86-64-v3"}};
  window_.Show(nest, Load(nest).value());
  EXPECT_EQ(tabs->currentIndex(), page);
  auto* shapes = Find<QTreeWidget>("shapes");
  auto text = [&] { return Find<CodeView>("shape-text")->toPlainText().toStdString(); };
  EXPECT_THAT(shapes->currentItem()->text(0).toStdString(), HasSubstr("tile of 8 lanes  ✓"));
  EXPECT_THAT(text(), HasSubstr("8 lanes at once"));
  EXPECT_THAT(Label("nest-guard"), HasSubstr("to and from do not overlap"));
  Click(shapes, shapes->topLevelItem(0));
  EXPECT_EQ(text(), "for row = 0 to n\n  for x = 0 to n\n    to[x*n + row] = from[row*n + x]\n");

  window_.Show({kTour}, *tour_);
  EXPECT_FALSE(tabs->isTabVisible(page));
  EXPECT_EQ(tabs->currentIndex(), 0);
}

TEST_F(InspectorTest, OpensADroppedFileAndReloadsItWhenItChanges) {
  const QByteArray loop = "(int *a, int n) { for (int i = 0; i < n; i++) a[i]++; }\n";
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(Write("a b.c", "void f" + loop))});
  QDragEnterEvent enter({}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QDropEvent drop({}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(&window_, &enter);
  QApplication::sendEvent(&window_, &drop);
  EXPECT_TRUE(Find<QWidget>("cancel")->isVisible());
  Wait();
  EXPECT_EQ(session_.loops().size(), 1U);
  Q_EMIT Find<QMenu>("recent")->aboutToShow();
  EXPECT_TRUE(Find<QMenu>("recent")->actions().at(0)->text().endsWith("a b.c"));

  Write("a b.c", "void f" + loop + "void g" + loop);
  EXPECT_TRUE(QTest::qWaitFor([&] { return session_.loops().size() == 2; }, kPatience));
}

TEST_F(InspectorTest, AReloadKeepsTheSelectionAndTheWhatIf) {
  const QByteArray first = "void f(int *a, int n) { for (int i = 0; i < n; i++) a[i]++; }\n";
  const QByteArray second =
      "void g(float *a, int n) {\n for (int i = 0; i < n; i++)\n a[i] *= 3;\n}\n";
  window_.Open({Write("a.c", second)});
  Wait();
  Find<QComboBox>("what-if-vf")->setCurrentText("2");
  ShowTab(2);
  Press("plan-again");
  Wait();
  Click(Row("fmul"));

  Write("a.c", first + second);
  ASSERT_TRUE(QTest::qWaitFor([&] { return session_.loops().size() == 3; }, kPatience));
  EXPECT_EQ(session_.loop_index(), 2U);
  EXPECT_THAT(Label("verdict"), HasSubstr("VF 2"));
  ASSERT_NE(session_.selection().recipe, nullptr);
  EXPECT_EQ(session_.selection().recipe->opcode, "fmul");
  EXPECT_THAT(Marked("source", u'▶'), ElementsAre("a[i] *= 3;"));

  Write("a.c", "nonsense\n");
  ASSERT_TRUE(QTest::qWaitFor([&] { return Find<QLabel>("problem")->isVisible(); }, kPatience));
  EXPECT_THAT(Label("problem"), HasSubstr("a.c:1:1: error:"));
  EXPECT_THAT(Label("verdict"), testing::StartsWith("Before that: "));
  EXPECT_NE(Find<QLabel>("verdict")->palette().color(QPalette::WindowText), Theme::Current().good);
}

TEST_F(InspectorTest, OpensABuildAndSurvivesABadFile) {
  Write("a.c", "void f(int *a, int n) { for (int i = 0; i < n; i++) a[i]++; }\n");
  Write("b.c", "nonsense\n");
  Write("compile_commands.json", R"([{"directory": ".", "file": "a.c", "command": "cc -c a.c"},
                                     {"directory": ".", "file": "b.c", "command": "cc -c b.c"}])");
  window_.Open({directory_.path()});
  Wait();
  EXPECT_EQ(session_.loops().size(), 1U);
  EXPECT_THAT(Label("problem"), HasSubstr("b.c:1:1: error:"));
  EXPECT_THAT(Label("verdict"), testing::StartsWith("Vectorized"));
}

TEST_F(InspectorTest, ListsMeasuredLoopsByTimeAndSortsThem) {
  auto trace = std::make_shared<trace::Trace>(*tour_->front());
  trace->loops[1].measured = {.share = 0.09};
  trace->loops[4].measured = {.share = 0.5, .cycles = 12.5};
  window_.Show({}, {trace});
  auto* tree = Find<QTreeWidget>("loops");
  EXPECT_EQ(session_.loop_index(), 4U);
  EXPECT_EQ(tree->topLevelItem(0)->text(4), "50.0%");
  EXPECT_EQ(tree->topLevelItem(1)->text(4), "9.0%");
  EXPECT_THAT(Label("cost-notes"), HasSubstr("Measured: 12.50 cycles"));
  tree->sortByColumn(1, Qt::DescendingOrder);
  Click(tree, tree->topLevelItem(0));
  EXPECT_TRUE(session_.loop()->vectorized);
}

TEST_F(InspectorTest, LinksBothAssemblies) {
  Click(Row("fmul"));
  for (const char* pane : {"assembly", "clang-assembly"})
    EXPECT_THAT(Marked(pane, u'▶'), testing::Contains(HasSubstr("vmul"))) << pane;

  auto* assembly = Find<CodeView>("assembly");
  assembly->moveCursor(QTextCursor::Start);
  ASSERT_TRUE(assembly->find("vcmp"));
  QTest::mouseClick(assembly->viewport(), Qt::LeftButton, {}, assembly->cursorRect().center());
  ASSERT_NE(session_.selection().recipe, nullptr);
  EXPECT_THAT(Marked("source", u'▶'), ElementsAre(HasSubstr("if (")));
}

TEST_F(InspectorTest, ScrollsTheSourceToTheAccessAtFault) {
  window_.Open({Write("a.c", "void f(volatile int *a, int n) { for (int i = 0; i < n; i++)" +
                                 QByteArray(150, ' ') + "a[i] = 0; }\n")});
  Wait();
  auto* source = Find<CodeView>("source");
  EXPECT_GE(source->viewport()->width(), 80 * source->fontMetrics().horizontalAdvance('0'));
  QTextCursor end(source->document());
  end.movePosition(QTextCursor::EndOfBlock);
  EXPECT_TRUE(source->viewport()->rect().contains(source->cursorRect(end).center()));
}

TEST_F(InspectorTest, NamesTheFileOfALoopFromAHeader) {
  Write("a.h", "void f(int *a, int n) { for (int i = 0; i < n; i++) a[i]++; }\n");
  window_.Open({Write("a.c", "#include \"a.h\"\n")});
  Wait();
  EXPECT_EQ(Find<QTreeWidget>("loops")->currentItem()->text(0), "a.h:1");
}

TEST_F(InspectorTest, OpensAFolderOfTraces) {
  Write("a.json", Read(kSample));
  Write("b.json", Read(kSample));
  window_.Open({directory_.path()});
  Wait();
  EXPECT_EQ(session_.loops().size(), 2 * session_.trace()->loops.size());
  EXPECT_THAT(Find<QTreeWidget>("loops")->topLevelItem(0)->text(0).toStdString(),
              testing::EndsWith(".c)"));
}

TEST_F(InspectorTest, CancellingOrABadFileLeavesTheWindowAsItWas) {
  window_.Open({kTour});
  Press("cancel");
  EXPECT_FALSE(window_.busy());
  window_.Open({Write("cut.json", Read(kSample).left(500))});
  Wait();
  const auto* dialog = window_.findChild<QMessageBox*>();
  ASSERT_NE(dialog, nullptr);
  EXPECT_THAT(dialog->text().toStdString(), HasSubstr("cut.json: the trace is cut short"));
  EXPECT_EQ(session_.trace(), tour_->front().get());
}

TEST_F(InspectorTest, FiltersLoops) {
  QTest::keyClicks(Find<QLineEdit>("loop-filter"), "errno");
  auto* tree = Find<QTreeWidget>("loops");
  for (int i = 0; i < tree->topLevelItemCount(); ++i) {
    EXPECT_EQ(tree->topLevelItem(i)->isHidden(), tree->topLevelItem(i)->text(0) != "exponentials");
  }
}

TEST_F(InspectorTest, StepsByKeyButtonAndPlay) {
  QTest::keyClick(&graph_, Qt::Key_Home);
  EXPECT_THAT(Label("step-summary"), HasSubstr("Step 0, import"));
  size_t visited = 1;
  for (size_t before = 0; QTest::keyClick(&graph_, Qt::Key_Right), session_.step() != before;
       ++visited) {
    before = session_.step();
    EXPECT_TRUE(session_.loop()->Changes(before));
  }
  EXPECT_GT(visited, 5U);
  EXPECT_LT(visited, session_.num_steps());

  Press("last");
  QTest::keyClick(Find<QWidget>("skip"), Qt::Key_Space);
  for (int i = 0; i < 20; ++i) Press("previous");
  EXPECT_EQ(session_.step(), session_.num_steps() - 21);
  Press("first");
  Press("play");
  EXPECT_TRUE(QTest::qWaitFor([&] { return session_.step() >= 2; }, kPatience));
}

TEST_F(InspectorTest, SelectingLinksThePanes) {
  Click(Row("fmul"));
  EXPECT_THAT(Marked("source", u'▶'), ElementsAre("out[i] = in[i] * out[i];"));
  EXPECT_THAT(Marked("input-ir", u'▶'), ElementsAre(HasSubstr("fmul float")));
  EXPECT_THAT(Marked("output-ir", u'▶'), testing::Contains(HasSubstr("fmul <8 x float>")));

  auto* source = Find<CodeView>("source");
  source->moveCursor(QTextCursor::Start);
  ASSERT_TRUE(source->find("else if"));
  QTest::mouseClick(source->viewport(), Qt::LeftButton, {}, source->cursorRect().center());
  ASSERT_NE(session_.selection().recipe, nullptr);
  EXPECT_EQ(session_.selection().recipe->place.line, 7U);
  EXPECT_THAT(Marked("input-ir", u'▶'), testing::Contains(HasSubstr("fcmp")));
}

TEST_F(InspectorTest, DrawsDefUseEdges) {
  Click(Row("store"));
  EXPECT_EQ(Arrows(ArrowItem::Kind::kData), 2);
  EXPECT_EQ(Arrows(ArrowItem::Kind::kMask), 1);
  Find<QComboBox>("def-use")->setCurrentText("whole chain");
  const int chain = Arrows(ArrowItem::Kind::kData);
  EXPECT_GT(chain, 2);
  Find<QComboBox>("def-use")->setCurrentText("all");
  EXPECT_GT(Arrows(ArrowItem::Kind::kData), chain);

  Find<QComboBox>("def-use")->setCurrentText("selection");
  Click(scene_.rows().front());
  EXPECT_FALSE(session_.selection().live_in.empty());
  EXPECT_GT(Arrows(ArrowItem::Kind::kData), 0);
}

TEST_F(InspectorTest, TheSelectionFollowsItsRecipeAndStaysInPlace) {
  Press("first");
  Click(Row("fmul"));
  const QPoint at = OnScreen(Row("fmul"));
  for (size_t i = 0; i < session_.num_steps(); ++i) {
    Press("next");
    const RowItem* selected = scene_.RowOf(session_.selection().recipe);
    ASSERT_NE(selected, nullptr);
    EXPECT_LE((OnScreen(selected) - at).manhattanLength(), 2);
  }
  EXPECT_THAT(session_.selection().recipe->text, testing::ContainsRegex("^WIDEN .* = fmul"));
  EXPECT_EQ(scene_.RowOf(session_.selection().recipe)->topLevelItem(), scene_.BoxOf("main.loop"));
}

TEST_F(InspectorTest, CollapsesRegionsAndSearchOpensThem) {
  const size_t all = scene_.rows().size();
  Click(scene_.BoxOf("main.loop"));
  EXPECT_TRUE(scene_.BoxOf("main.loop")->collapsed);
  EXPECT_LT(scene_.rows().size(), all);
  QTest::keyClicks(Find<QLineEdit>("search"), "fmul");
  QTest::keyClick(Find<QLineEdit>("search"), Qt::Key_Return);
  EXPECT_EQ(scene_.rows().size(), all);
  EXPECT_TRUE(scene_.RowOf(session_.selection().recipe)->found);

  Press("fit");
  EXPECT_EQ(graph_.items(graph_.viewport()->rect(), Qt::IntersectsItemBoundingRect).size(),
            scene_.items().size());
}

TEST_F(InspectorTest, BoxesNeverOverlap) {
  OpenLoop("pick");
  for (size_t step = 0; step < session_.num_steps(); ++step) {
    session_.SetStep(step);
    for (const BoxItem* a : scene_.boxes()) {
      for (const BoxItem* b : scene_.boxes()) {
        if (a == b || a->parentItem() != b->parentItem()) continue;
        ASSERT_FALSE(a->sceneBoundingRect().intersects(b->sceneBoundingRect())) << step;
      }
    }
  }
}

TEST_F(InspectorTest, MarksTheDiff) {
  OpenLoop("pick");
  OpenStep("sink-scalar-operands");
  EXPECT_GT(Rows(Change::kMoved), 0);
  EXPECT_EQ(Row("branch-on-mask")->row.change, Change::kNone);
  EXPECT_EQ(Marked("plan-text", u'↕').size(), static_cast<size_t>(Rows(Change::kMoved)));
  OpenStep("merge-replicate-regions");
  EXPECT_THAT(Marked("plan-text", '-'), testing::Contains(HasSubstr("branch-on-mask")));
  EXPECT_EQ(Rows(Change::kAdded), 0);
  QTest::keyClick(&graph_, Qt::Key_N);
  EXPECT_NE(scene_.RowOf(session_.selection().recipe)->row.change, Change::kNone);
  Find<QComboBox>("diff-base")->setCurrentText("0 import");
  EXPECT_GT(Rows(Change::kAdded), 0);
  Find<QComboBox>("diff-base")->setCurrentText("nothing");
  EXPECT_EQ(static_cast<size_t>(Rows(Change::kNone)), scene_.rows().size());
}

TEST_F(InspectorTest, ShowsCosts) {
  auto* costs = Find<QTreeWidget>("costs");
  EXPECT_EQ(static_cast<size_t>(costs->topLevelItemCount()),
            session_.loop()->candidates.size() + 1);
  EXPECT_EQ(costs->findItems("✓", Qt::MatchEndsWith).size(), 1);
  auto figure = [&](int column) { return costs->topLevelItem(1)->text(column).toDouble(); };
  EXPECT_NEAR(std::max(figure(2), figure(3)) + figure(4) + figure(6), figure(7), 0.003);
  EXPECT_NEAR(figure(7) * figure(8), figure(9), 0.003);
  EXPECT_GT(Row("store")->cycles(), 0);
  EXPECT_TRUE(Row("store")->HeatFigure().contains(QRegularExpression("^[1-9][0-9]?%$")));
  QTest::keyClick(&graph_, Qt::Key_H);
  EXPECT_EQ(Row("store")->cycles(), 0);
}

TEST_F(InspectorTest, ShowsTheCostsOfABlock) {
  window_.Open({Write("a.c",
                      "void f(int *restrict a, int *b) { for (int i = 0; i < 8; i++)"
                      " for (int j = 0; j < 8; j++) a[8 * i + j] = b[8 * j + i]; }\n")});
  Wait();
  EXPECT_TRUE(std::ranges::any_of(scene_.rows(), [](const RowItem* item) {
    return item->text.contains("shuffle") && item->cycles() > 0;
  }));
}

TEST_F(InspectorTest, DrawsWhyNot) {
  OpenLoop("smooth");
  EXPECT_THAT(Label("verdict"), HasSubstr("Not vectorized"));
  EXPECT_EQ(Arrows(ArrowItem::Kind::kDependence), 1);
  EXPECT_TRUE(Row("store")->at_fault);
  EXPECT_THAT(Marked("source", '!'), ElementsAre("out[in[i]] = out[i - 1] / 3;"));
  Find<QListWidget>("why")->setCurrentRow(1);
  EXPECT_TRUE(scene_.RowOf(session_.selection().recipe)->at_fault);

  OpenLoop("exponentials");
  EXPECT_TRUE(scene_.rows().empty());
  EXPECT_EQ(Find<QListWidget>("why")->findItems("-fno-math-errno", Qt::MatchContains).size(), 1);
}

TEST_F(InspectorTest, ALoopInAVectorizedNestIsNoFailure) {
  OpenLoop("filter");
  const QTreeWidgetItem* outer = Find<QTreeWidget>("loops")->currentItem();
  EXPECT_EQ(outer->text(1), "✓ vector");
  EXPECT_EQ(outer->parent()->child(1)->text(1), "↕ nest");
}

TEST_F(InspectorTest, PlansATraceAgain) {
  window_.Open({kSample});
  Wait();
  const size_t loops = session_.loops().size();
  ShowTab(2);
  Find<QComboBox>("what-if-vf")->setCurrentText("2");
  Find<QComboBox>("what-if-uf")->setCurrentText("3");
  Find<QComboBox>("what-if-cpu")->setCurrentText("znver3");
  Find<QListWidget>("what-if-passes")
      ->findItems("cse", Qt::MatchExactly)
      .at(0)
      ->setCheckState(Qt::Unchecked);
  Press("plan-again");
  Wait();
  ASSERT_EQ(session_.loop_index(), loops) << Label("what-if-status");
  EXPECT_THAT(Label("verdict"), HasSubstr("VF 2, UF 3"));
  EXPECT_EQ(session_.loop()->cpu, "znver3");
  EXPECT_TRUE(Find<QTreeWidget>("steps")->findItems(" cse", Qt::MatchEndsWith).empty());

  Find<QComboBox>("what-if-cpu")->setCurrentText("no-such-cpu");
  Press("plan-again");
  Wait();
  EXPECT_THAT(Label("what-if-status"), HasSubstr("no-such-cpu"));
}

TEST_F(InspectorTest, ShowsLanesOfTypedInputs) {
  ShowTab(3);
  Wait();
  Type("%limit", "5");
  Type("%in", "1, 9, -1, 2, 0, 7, 3, -4");
  Type("%out", "10 10 10 10 10 10 10 10");
  EXPECT_THAT(Label("iteration"), HasSubstr("main.loop, iteration 0"));
  EXPECT_EQ(Lanes("= gep %in"), "%in+0");
  EXPECT_EQ(Lanes("fcmp"), "□ ■ □ □ □ ■ □ □");
  EXPECT_EQ(Lanes("store"), "10 5 · 20 · 5 30 ·");
  Press("next-iteration");
  EXPECT_THAT(Label("iteration"), HasSubstr("main.loop, iteration 1"));
  Type("%limit", "five");
  EXPECT_THAT(Label("lanes-status"), HasSubstr("'five' is not a value for %limit"));
}

TEST_F(InspectorTest, GoesToThePassThatBrokeThePlan) {
  auto trace = std::make_shared<trace::Trace>(*tour_->front());
  for (trace::Recipe& recipe : trace->loops[0].recipes) {
    if (recipe.opcode == "fmul" && recipe.text.starts_with("WIDEN")) {
      recipe.text.replace(recipe.text.find("= fmul"), 6, "= fadd");
    }
  }
  trace->loops[3].steps[2].error = "it is wrong";
  window_.Show({}, {trace});
  EXPECT_EQ(session_.loop_index(), 3U);
  EXPECT_EQ(session_.step(), 2U);

  OpenLoop("clamp");
  ShowTab(3);
  Press("check-steps");
  Wait();
  EXPECT_EQ(session_.loop()->steps[session_.step()].pass, "widen");
  EXPECT_THAT(Label("lanes-status"), HasSubstr("'widen' changes the result"));
}

TEST_F(InspectorTest, ExportsFromTheMenu) {
  for (const auto& [kind, start] :
       {std::pair("svg", "<?xml"), {"png", "\x89PNG"}, {"dot", "digraph"}}) {
    window_.findChild<QAction*>(QString("export-") + kind)->trigger();
    QDialog* dialog = window_.findChildren<QFileDialog*>().back();
    const QString path = directory_.filePath(QString("plan.") + kind);
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
    dialog->accept();
    EXPECT_TRUE(Read(path).startsWith(start)) << kind;
  }
}

TEST_F(InspectorTest, MarkupInNamesStaysText) {
  window_.Open({Write("odd.vplan", R"(vplan 1
    plan "<b>&amp;{f}" {
      live-in %"</text>&\"" : i32
      "<i>}":
        leave %"</text>&\""
    })")});
  Wait();
  EXPECT_EQ(Find<QTreeWidget>("loops")->topLevelItem(0)->text(0), "<b>&amp;{f}");
  EXPECT_TRUE(Find<QTreeWidget>("loops")->topLevelItem(0)->toolTip(0).contains("&lt;b&gt;"));
  EXPECT_EQ(Find<QLabel>("status")->textFormat(), Qt::PlainText);
  const QString path = directory_.filePath("odd.svg");
  ASSERT_TRUE(Export(session_, scene_, path).ok());
  QXmlStreamReader svg(Read(path));
  QString text;
  while (!svg.atEnd()) text += svg.readNext() == QXmlStreamReader::Characters ? svg.text() : u"";
  EXPECT_FALSE(svg.hasError());
  EXPECT_THAT(text.toStdString(), HasSubstr(R"(leave ir<%"</text>&\"">)"));
}

TEST_F(InspectorTest, SwitchesTheThemeInPlace) {
  OpenStep("widen");
  const size_t step = session_.step();
  for (const bool dark : {true, false}) {
    window_.findChild<QAction*>("dark")->trigger();
    EXPECT_EQ(scene_.backgroundBrush().color().lightness() < 128, dark);
    EXPECT_EQ(session_.step(), step);
  }
}

}  // namespace
}  // namespace vplan::inspector
