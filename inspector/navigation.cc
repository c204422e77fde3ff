#include "inspector/navigation.h"

#include <QAction>
#include <QCheckBox>
#include <QFileInfo>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QTimer>
#include <QToolButton>
#include <QTreeWidget>
#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include "inspector/theme.h"
#include "inspector/widgets.h"
#include "vplan/trace/explain.h"

namespace vplan::inspector {
namespace {

constexpr int kPlayMilliseconds = 900;

QTreeWidget* MakeTree(const QString& name, const QStringList& headers) {
  auto* tree = Named<QTreeWidget>(name);
  tree->setHeaderLabels(headers);
  tree->setUniformRowHeights(true);
  tree->setIndentation(12);
  tree->header()->setStretchLastSection(false);
  tree->header()->setMinimumSectionSize(20);
  tree->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  tree->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  return tree;
}

QString FileName(const std::string& path) { return QFileInfo(Qs(path)).fileName(); }

// "line 12", or "vector.h:12" for a loop from another file.
QString LineOf(const trace::Trace& trace, const trace::Loop& loop) {
  const QString file = FileName(trace.sources[loop.source].path);
  const bool is_own = file.isEmpty() || file == FileName(trace.input);
  return (is_own ? "line " : file + ":") + QString::number(loop.place.line);
}

QString DecisionOf(const trace::Loop& loop) {
  if (loop.nest.replaces_loop) return "✓ reshaped";
  return loop.vectorized ? "✓ vector" : loop.other_level ? "↕ nest" : "✗ scalar";
}

enum LoopColumn : uint8_t { kLoop, kDecision, kWidth, kGain, kTime };

// It sorts by a number for each column. A function takes the highest of its loops'.
class LoopItem final : public QTreeWidgetItem {
 public:
  using Keys = std::array<double, kTime + 1>;

  explicit LoopItem(const QStringList& texts) : QTreeWidgetItem(texts) {
    keys.fill(std::numeric_limits<double>::lowest());
  }

  bool operator<(const QTreeWidgetItem& other) const override {
    const int column = treeWidget()->sortColumn();
    const Keys& theirs = static_cast<const LoopItem&>(other).keys;
    return std::pair(keys[column], keys[kLoop]) < std::pair(theirs[column], theirs[kLoop]);
  }

  Keys keys;
};

class LoopsPane final : public QWidget {
 public:
  explicit LoopsPane(Session& session) : session_(session) {
    filter_->setPlaceholderText("Filter by function, file or cause");
    filter_->setClearButtonEnabled(true);
    Column({filter_, tree_}, 1, this);
    tree_->header()->moveSection(kTime, 0);
    tree_->setTextElideMode(Qt::ElideLeft);
    // Each column has its best at the top.
    tree_->sortByColumn(kLoop, Qt::DescendingOrder);
    tree_->setSortingEnabled(true);
    connect(filter_, &QLineEdit::textChanged, this, [this] { Filter(); });
    connect(&session, &Session::LoopsChanged, this, [this] { Fill(); });
    connect(&session, &Session::LoopChanged, this, [this] {
      const QSignalBlocker blocker(tree_);
      if (session_.loop()) tree_->setCurrentItem(items_[session_.loop_index()]);
    });
    connect(tree_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
      if (item && item->childCount() == 0) session_.SetLoop(item->data(0, Qt::UserRole).toUInt());
    });
  }

 private:
  // Measured loops form one list, the hottest first. Others are grouped by their functions.
  void Fill() {
    const QSignalBlocker blocker(tree_);
    tree_->clear();
    items_.clear();
    const std::vector<LoopEntry>& loops = session_.loops();
    const bool is_measured = std::ranges::any_of(
        loops, [](const LoopEntry& entry) { return entry.loop->measured.share > 0; });
    if (std::exchange(is_measured_, is_measured) != is_measured)
      tree_->sortByColumn(is_measured ? kTime : kLoop, Qt::DescendingOrder);
    tree_->setColumnHidden(kTime, !is_measured);
    for (const int column : {kWidth, kGain}) tree_->setColumnHidden(column, is_measured);
    tree_->setRootIsDecorated(!is_measured);
    const bool many_files = std::ranges::any_of(loops, [&](const LoopEntry& entry) {
      return entry.what_if.isEmpty() && entry.trace != loops.front().trace;
    });
    QList<QTreeWidgetItem*> tops;
    std::map<std::pair<std::string, std::string>, LoopItem*> functions;
    for (const LoopEntry& entry : loops) {
      const std::string& input = entry.trace->input;
      const std::string& name = entry.trace->functions[entry.loop->function].name;
      LoopItem* item = MakeItem(entry, Qs(name));
      items_.push_back(item);
      if (is_measured) {
        tops += item;
        continue;
      }
      LoopItem*& function = functions[{input, name}];
      if (!function) {
        tops += function = new LoopItem({(name.empty() ? "(no name)" : Qs(name)) +
                                         (many_files ? " (" + FileName(input) + ")" : "")});
        function->setFont(0, Bold(font()));
        function->setToolTip(0, PlainTip(Qs(name + " in " + input)));
        function->setFlags(Qt::ItemIsEnabled);
      }
      function->addChild(item);
      std::ranges::transform(function->keys, item->keys, function->keys.begin(), std::ranges::max);
    }
    tree_->addTopLevelItems(tops);
    tree_->sortItems(tree_->sortColumn(), tree_->header()->sortIndicatorOrder());
    for (const auto& [name, function] : functions) function->setFirstColumnSpanned(true);
    tree_->expandAll();
    Filter();
  }

  LoopItem* MakeItem(const LoopEntry& entry, const QString& function) const {
    const trace::Loop& loop = *entry.loop;
    const bool is_what_if = !entry.what_if.isEmpty();
    const QString title = is_what_if             ? "if " + entry.what_if
                          : loop.place.line == 0 ? QString("loop %1").arg(items_.size())
                          : is_measured_ ? (loop.inlined.empty() ? function : Qs(loop.inlined)) +
                                               ":" + QString::number(loop.place.line)
                                         : LineOf(*entry.trace, loop);
    auto* item = new LoopItem({title, DecisionOf(loop)});
    item->setForeground(kDecision, loop.vectorized || loop.nest.replaces_loop
                                       ? Theme::Current().good
                                       : Theme::Current().faint);
    const double share = (is_what_if ? *session_.loops()[entry.origin].loop : loop).measured.share;
    item->keys = {-static_cast<double>(items_.size()), loop.vectorized ? 2.0 : loop.other_level, 0,
                  0, share};
    if (loop.vectorized && loop.best) {
      const trace::Candidate& best = loop.candidates[*loop.best];
      item->keys[kWidth] = Qs(best.vf).section(' ', -1).toDouble() * best.uf;
      item->keys[kGain] = loop.GainOf(best);
      item->setText(kWidth, Qs(best.vf).replace("vscale x ", "v") + QString("×%1").arg(best.uf));
      item->setText(kGain, QString("%1×").arg(loop.GainOf(best), 0, 'f', 1));
    }
    if (is_measured_)
      item->setText(kDecision, loop.vectorized ? "✓ " + item->text(kGain) : DecisionOf(loop));
    if (is_measured_) item->keys[kDecision] += item->keys[kGain];
    if (loop.measured.share > 0) item->setText(kTime, QString("%1%").arg(100 * share, 0, 'f', 1));
    item->setTextAlignment(kTime, Qt::AlignRight | Qt::AlignVCenter);
    const QString story = Qs(trace::PositionOf(*entry.trace, loop)) + " in " +
                          Qs(loop.inlined.empty() ? "" : loop.inlined + ", inlined into ") +
                          function + " " + entry.what_if + "\n" + Qs(trace::Verdict(loop));
    for (int column = kLoop; column <= kTime; ++column) item->setToolTip(column, PlainTip(story));
    item->setData(0, Qt::UserRole, static_cast<unsigned>(items_.size()));
    item->setData(1, Qt::UserRole, item->text(kDecision) + " " + story);
    return item;
  }

  void Filter() {
    std::map<QTreeWidgetItem*, bool> has_match;
    for (QTreeWidgetItem* item : items_) {
      const bool matches =
          item->data(1, Qt::UserRole).toString().contains(filter_->text(), Qt::CaseInsensitive);
      item->setHidden(!matches);
      if (item->parent()) has_match[item->parent()] |= matches;
    }
    for (const auto& [function, matches] : has_match) function->setHidden(!matches);
  }

  Session& session_;
  QLineEdit* filter_ = Named<QLineEdit>("loop-filter");
  QTreeWidget* tree_ = MakeTree("loops", {"Loop", "Decision", "VF×UF", "Gain", "Time"});
  bool is_measured_ = false;
  std::vector<QTreeWidgetItem*> items_;
};

// "+4 -2 ~1".
QString CountChanges(const std::vector<trace::BlockRows>& blocks) {
  std::map<trace::Change, int> counts;
  for (const trace::BlockRows& block : blocks) {
    for (const trace::Row& row : block.rows) ++counts[row.change];
  }
  counts.erase(trace::Change::kNone);
  QStringList parts;
  for (const auto& [change, count] : counts) parts += MarkOf(change) + QString::number(count);
  return parts.empty() ? "other" : parts.join(' ');
}

class StepsPane final : public QWidget {
 public:
  StepsPane(Session& session, QMenu& menu) : session_(session) {
    auto button = [&](const char* name, const char* face, const char* text, Qt::Key key, auto act) {
      QAction* action = menu.addAction(text, key, this, act);
      action->setObjectName(name);
      action->setIconText(face);
      action->setToolTip(QString("%1 (%2)").arg(text, action->shortcut().toString()));
      auto* widget = Named<QToolButton>(name);
      widget->setDefaultAction(action);
      return widget;
    };
    auto* first =
        button("first", "|◀", "First step", Qt::Key_Home, [this] { session_.SetStep(0); });
    auto* previous = button("previous", "◀", "Previous step", Qt::Key_Left, [this] { Move(-1); });
    auto* play = button("play", "Play", "Play", Qt::Key_P, [this](bool on) { Play(on); });
    auto* next = button("next", "▶", "Next step", Qt::Key_Right, [this] { Move(1); });
    auto* last = button("last", "▶|", "Last step", Qt::Key_End,
                        [this] { session_.SetStep(session_.num_steps() - 1); });
    play_ = play->defaultAction();
    play_->setCheckable(true);
    skip_->setChecked(true);
    skip_->setToolTip("Pass over the steps that change nothing");
    tree_->setRootIsDecorated(false);
    Column({Row({first, previous, play, next, last, nullptr, skip_}, 5), tree_}, 1, this);

    connect(&timer_, &QTimer::timeout, this, [this] {
      if (!Move(1)) Play(false);
    });
    connect(&session, &Session::LoopChanged, this, [this] { Fill(); });
    connect(&session, &Session::StepChanged, this, [this] {
      const QSignalBlocker blocker(tree_);
      tree_->setCurrentItem(tree_->topLevelItem(session_.step()));
    });
    connect(tree_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
      if (item) session_.SetStep(tree_->indexOfTopLevelItem(item));
    });
  }

 private:
  void Fill() {
    const QSignalBlocker blocker(tree_);
    const Theme theme = Theme::Current();
    Play(false);
    tree_->clear();
    for (size_t index = 0; index < session_.num_steps(); ++index) {
      const trace::Step& step = session_.loop()->steps[index];
      auto* item = new QTreeWidgetItem(
          tree_, {QString("%1  ").arg(index, 2, 10, QChar(u' ')) + Qs(step.pass)});
      item->setToolTip(0, PlainTip(Qs(step.pass) + ": " + session_.SummaryOf(index)));
      if (!step.error.empty()) {
        item->setText(1, "! broken");
        for (int column : {0, 1}) item->setForeground(column, theme.fault);
      } else if (!session_.loop()->Changes(index)) {
        item->setText(1, "–");
        for (int column : {0, 1}) item->setForeground(column, Translucent(theme.faint, 170));
      } else if (index > 0) {
        item->setText(1, CountChanges(session_.history().Diff(index - 1, index)));
      }
    }
  }

  bool Move(int direction) {
    for (size_t step = session_.step() + direction; step < session_.num_steps();
         step += direction) {
      if (skip_->isChecked() && !session_.loop()->Changes(step)) continue;
      session_.SetStep(step);
      return true;
    }
    return false;
  }

  void Play(bool on) {
    play_->setChecked(on);
    if (!on) return timer_.stop();
    if (!Move(1)) session_.SetStep(0);
    timer_.start(kPlayMilliseconds);
  }

  Session& session_;
  QTreeWidget* tree_ = MakeTree("steps", {"Step", "Recipes"});
  QCheckBox* skip_ = Named<QCheckBox>("skip", "Skip unchanged");
  QAction* play_;
  QTimer timer_;
};

}  // namespace

QWidget* MakeLoopsPane(Session& session) { return new LoopsPane(session); }
QWidget* MakeStepsPane(Session& session, QMenu& menu) { return new StepsPane(session, menu); }

}  // namespace vplan::inspector
