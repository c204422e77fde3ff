#include "inspector/plan_pane.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QTabWidget>
#include <QToolButton>

#include "inspector/code_panes.h"
#include "inspector/nest_pane.h"
#include "inspector/widgets.h"
#include "vplan/trace/explain.h"

namespace vplan::inspector {
namespace {

// Of the entries of the choice of diffs; the steps follow.
constexpr int kPreviousStep = 0;
constexpr int kNoDiff = 1;
constexpr int kFirstStep = 2;

void SetColor(QLabel* label, const QColor& color) {
  QPalette palette = label->palette();
  palette.setColor(QPalette::WindowText, color);
  label->setPalette(palette);
}

QWidget* MakeBanner(Session& session) {
  QLabel* verdict = MakeLabel("verdict");
  QLabel* step = MakeLabel("step-summary");
  QLabel* problem = MakeLabel("problem");
  problem->setFont(Bold(problem->font()));
  verdict->setFont(Bold(verdict->font()));
  QObject::connect(&session, &Session::StepChanged, step, [=, &session] {
    const Theme theme = Theme::Current();
    const trace::Loop* loop = session.loop();
    const auto& [message, is_stale] = session.problem();
    problem->setText(message);
    problem->setHidden(message.isEmpty());
    SetColor(problem, theme.fault);
    verdict->setText(loop ? (is_stale ? "Before that: " : "") +
                                Qs(trace::Verdict(*loop)).section('\n', 0, 0)
                          : "");
    if (loop) {
      SetColor(verdict, is_stale            ? theme.faint
                        : loop->vectorized  ? theme.good
                        : loop->other_level ? theme.text
                                            : theme.fault);
    }
    if (session.num_steps() == 0) return step->clear();
    const auto& [pass, plan, error] = loop->steps[session.step()];
    step->setText(QString("Step %1, ").arg(session.step()) + Qs(pass) + ": " +
                  (error.empty() ? session.SummaryOf(session.step())
                                 : "broken: " + Qs(error).section('\n', 0, 1)));
    SetColor(step, error.empty() ? theme.text : theme.fault);
  });
  return Column({problem, verdict, step}, -1);
}

QComboBox* MakeDiffChoice(Session& session) {
  auto* choice = Named<QComboBox>("diff-base");
  choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  choice->setMinimumContentsLength(13);
  QObject::connect(&session, &Session::LoopChanged, choice, [=, &session] {
    const QSignalBlocker blocker(choice);
    const bool off = choice->currentIndex() == kNoDiff;
    choice->clear();
    choice->addItems({"previous step", "nothing"});
    for (size_t step = 0; step < session.num_steps(); ++step) {
      choice->addItem(QString("%1 ").arg(step) + Qs(session.loop()->steps[step].pass));
    }
    choice->setCurrentIndex(off ? kNoDiff : kPreviousStep);
  });
  QObject::connect(choice, &QComboBox::currentIndexChanged, choice, [&session](int index) {
    session.SetDiff(index != kNoDiff,
                    index >= kFirstStep ? std::optional<size_t>(index - kFirstStep) : std::nullopt);
  });
  return choice;
}

QLabel* MakeLegend(Session& session) {
  auto* legend = new QLabel;
  legend->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  QObject::connect(&session, &Session::LoopChanged, legend, [legend] {
    const Theme theme = Theme::Current();
    QStringList parts;
    auto add = [&](const char* property, const QColor& color, const char* text) {
      parts +=
          QString("<span style='%1:%2'>&nbsp;%3&nbsp;</span>").arg(property, color.name(), text);
    };
    add("background", theme.added, "+ added");
    add("background", theme.removed, "- removed");
    add("background", theme.changed, "~ changed");
    add("background", theme.moved, "↕ moved");
    add("color", theme.data, "──▶ data");
    add("color", theme.mask, "- - ▷ mask");
    add("color", theme.fault, "! at fault");
    add("color", theme.heat, "■ cost");
    legend->setText(parts.join(' '));
  });
  return legend;
}

}  // namespace

QWidget* MakePlanPane(Session& session, GraphView* graph, QMenu& menu) {
  GraphOptions& options = graph->plan_scene().options;
  auto* search = Named<QLineEdit>("search");
  search->setPlaceholderText("Find a recipe");
  search->setClearButtonEnabled(true);
  QObject::connect(search, &QLineEdit::textChanged, graph, [graph, &options](const QString& text) {
    options.search = text;
    graph->plan_scene().Highlight();
  });
  QObject::connect(search, &QLineEdit::returnPressed, graph, &GraphView::FindNext);

  auto* def_use = Named<QComboBox>("def-use");
  def_use->addItems({"none", "selection", "whole chain", "all"});
  def_use->setCurrentIndex(static_cast<int>(options.def_use));
  QObject::connect(def_use, &QComboBox::currentIndexChanged, graph, [graph, &options](int index) {
    options.def_use = static_cast<DefUse>(index);
    graph->plan_scene().Highlight();
  });

  auto button = [&](const char* name, const char* face, const char* text, const char* keys,
                    auto act) {
    QAction* action = menu.addAction(text, QKeySequence(keys), graph, act);
    action->setIconText(face);
    action->setToolTip(QString("%1 (%2)").arg(text, keys));
    auto* widget = Named<QToolButton>(name);
    widget->setDefaultAction(action);
    return widget;
  };
  menu.addAction("Find", QKeySequence::Find, search, [search] { search->setFocus(); });
  menu.addAction("Next change", Qt::Key_N, graph, &GraphView::NextChange);
  auto* in = button("zoom-in", "+", "Zoom in", "Ctrl+=", [graph] { graph->Zoom(1.25); });
  auto* out = button("zoom-out", "−", "Zoom out", "Ctrl+-", [graph] { graph->Zoom(0.8); });
  auto* fit = button("fit", "Fit", "Fit the whole plan", "Ctrl+0", [graph] { graph->FitAll(); });
  auto* heat = Named<QCheckBox>("heat", "Heat");
  heat->setChecked(options.heat);
  menu.addAction("Show or hide the heat map", Qt::Key_H, heat, &QCheckBox::toggle);
  QObject::connect(heat, &QCheckBox::toggled, graph, [graph, &options](bool on) {
    options.heat = on;
    graph->Refresh();
  });

  auto* tabs = Named<QTabWidget>("plan-tabs");
  tabs->setDocumentMode(true);
  tabs->addTab(graph, "Graph");
  tabs->addTab(MakePlanTextPane(session), "Text");
  AddNestPane(session, *tabs);
  tabs->setCornerWidget(Row({search, heat, out, in, fit}, 0));
  QWidget* choices = Row(
      {new QLabel("Diff with"), MakeDiffChoice(session), new QLabel(" Def-use"), def_use, nullptr},
      4);
  return Column({MakeBanner(session), tabs, choices, MakeLegend(session)}, 1);
}

}  // namespace vplan::inspector
