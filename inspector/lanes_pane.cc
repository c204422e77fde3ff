#include "inspector/lanes_pane.h"

#include <QHeaderView>
#include <QPushButton>
#include <QRegularExpression>
#include <QSpinBox>
#include <QSplitter>
#include <QTableWidget>
#include <algorithm>

#include "inspector/loader.h"
#include "inspector/replay.h"
#include "inspector/theme.h"
#include "inspector/widgets.h"

namespace vplan::inspector {
namespace {

QTableWidget* MakeTable(const QString& name) {
  auto* table = Named<QTableWidget>(name);
  table->setFont(CodeFont());
  table->setWordWrap(false);
  table->setSelectionMode(QAbstractItemView::SingleSelection);
  table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  table->verticalHeader()->setMinimumSectionSize(1);
  table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 5);
  table->horizontalHeader()->setMinimumSectionSize(26);
  return table;
}

// Without its prefix, attributes and type, and cut short: the lanes need the room.
QString Abridge(const LaneRow& row) {
  constexpr qsizetype kLongest = 56;
  QString text = Qs(row.recipe->text).section(' ', 1).section(" : ", 0, 0).section(" {", 0, 0);
  if (!row.value.empty()) text = Qs(row.value) + " = " + text.section(" = ", 1);
  text.replace(QRegularExpression("\\b(?:ir|vp)<([^<>\"]*)>"), "\\1");
  return text.size() > kLongest ? text.left(kLongest - 1) + "…" : text;
}

class LanesPane final : public QWidget {
 public:
  LanesPane(Session& session, Task& task) : session_(session), task_(task) {
    trips_->setRange(0, 4096);
    trips_->setSpecialValueText("auto");
    trips_->setKeyboardTracking(false);
    trips_->setToolTip("About how many iterations the sample input has");
    inputs_->setColumnCount(1);
    inputs_->setHorizontalHeaderLabels({"Input (type to change)"});
    inputs_->horizontalHeader()->setStretchLastSection(true);
    lanes_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    lanes_->setSelectionBehavior(QAbstractItemView::SelectRows);
    auto* check = Named<QPushButton>("check-steps", "Check all steps");
    check->setToolTip("Run each step against the scalar loop, and go to the first that differs");
    auto* splitter = new QSplitter;
    splitter->addWidget(inputs_);
    splitter->addWidget(lanes_);
    splitter->setStretchFactor(1, 1);
    splitter->setSizes({300, 950});
    Column({Row({new QLabel(" Trips"), trips_, check, previous_, next_, title_}, 5), splitter,
            status_},
           1, this);

    connect(previous_, &QPushButton::clicked, this, [this] { ShowFrame(frame_ - 1); });
    connect(next_, &QPushButton::clicked, this, [this] { ShowFrame(frame_ + 1); });
    connect(check, &QPushButton::clicked, this, [this] { Check(); });
    connect(trips_, &QSpinBox::valueChanged, this, [this] { Run(); });
    connect(inputs_, &QTableWidget::itemChanged, this, [this](QTableWidgetItem* item) {
      typed_[inputs_->verticalHeaderItem(item->row())->text().toStdString()] =
          item->text().toStdString();
      std::erase_if(typed_, [](const auto& entry) { return entry.second.empty(); });
      Run();
    });
    connect(lanes_, &QTableWidget::cellClicked, this,
            [this](int row) { session_.SelectRecipe(replay_.frames[frame_].rows[row].recipe); });
    connect(&session, &Session::LoopChanged, this, [this] {
      typed_.clear();
      verdict_.clear();
      inputs_->setRowCount(0);
    });
    connect(&session, &Session::StepChanged, this, [this] { Run(); });
    connect(&session, &Session::SelectionChanged, this, [this] { ShowSelection(); });
  }

 protected:
  void showEvent(QShowEvent*) override { Run(); }

 private:
  void Run() {
    task_.Cancel();
    replay_ = {};
    ShowFrame(0);
    setEnabled(session_.num_steps() > 0);
    SetStatus(session_.loop() && !isEnabled() ? "This loop has no plan to run." : "");
    if (!isVisible() || !isEnabled()) return;
    task_.Start(
        "Running the plan",
        [this, entry = session_.loops()[session_.loop_index()], step = session_.step(),
         trips = trips_->value(), typed = typed_](const Progress&) -> std::function<void()> {
          return [this, replay = ReplayStep(*entry.loop, step, trips, typed)] {
            replay.ok() ? Show(*replay) : SetStatus(MessageOf(replay.status()));
          };
        });
  }

  void Check() {
    task_.Start("Checking each step",
                [this, entry = session_.loops()[session_.loop_index()]](
                    const Progress& progress) -> std::function<void()> {
                  return [this, result = CheckSteps(*entry.loop, progress.cancelled)] {
                    verdict_ = Qs(result.text);
                    session_.SetStep(result.bad_step.value_or(session_.step()));
                  };
                });
  }

  void SetStatus(const QString& text) {
    status_->setText((verdict_ + " " + text).trimmed());
    status_->setVisible(!status_->text().isEmpty());
  }

  void Show(const Replay& replay) {
    replay_ = replay;
    SetStatus(Qs(replay.ending));
    const QSignalBlocker blocker(inputs_);
    inputs_->setRowCount(replay.inputs.size());
    for (int row = 0; const auto& [name, value] : replay.inputs) {
      auto* item = new QTableWidgetItem(Qs(value));
      item->setToolTip(PlainTip(Qs(value)));
      if (typed_.contains(name)) item->setFont(Bold(inputs_->font()));
      inputs_->setVerticalHeaderItem(row, new QTableWidgetItem(Qs(name)));
      inputs_->setItem(row++, 0, item);
    }
    const auto& frames = replay.frames;
    const size_t first = std::ranges::find(frames, true, &Frame::in_vector_loop) - frames.begin();
    ShowFrame(first < frames.size() ? first : frames.size() > 1);
  }

  void ShowFrame(size_t index) {
    frame_ = index;
    previous_->setEnabled(index > 0);
    next_->setEnabled(index + 1 < replay_.frames.size());
    lanes_->setRowCount(0);
    lanes_->setColumnCount(0);
    title_->clear();
    if (index >= replay_.frames.size()) return;
    const Frame& frame = replay_.frames[index];
    title_->setText(Qs(frame.title) +
                    QString("  (%1 of %2)").arg(index + 1).arg(replay_.frames.size()));
    const Theme theme = Theme::Current();
    QStringList lanes;
    for (const LaneRow& row : frame.rows) {
      while (lanes.size() < std::ssize(row.lanes)) lanes += QString::number(lanes.size());
    }
    lanes_->setRowCount(frame.rows.size());
    lanes_->setColumnCount(lanes.size());
    lanes_->setHorizontalHeaderLabels(lanes);
    for (int at = 0; const LaneRow& row : frame.rows) {
      lanes_->setVerticalHeaderItem(at, new QTableWidgetItem(Abridge(row)));
      lanes_->verticalHeaderItem(at)->setToolTip(PlainTip(Qs(row.recipe->text)));
      for (int lane = 0; const std::string& text : row.lanes) {
        auto* cell = new QTableWidgetItem(text.empty() ? "·" : Qs(text));
        cell->setTextAlignment(Qt::AlignCenter);
        if (text.empty()) {
          cell->setBackground(QBrush(Translucent(theme.border, 110), Qt::BDiagPattern));
          cell->setToolTip("Masked off");
        } else if (text == "poison") {
          cell->setText("?");
          cell->setToolTip("Poison");
        } else if (row.is_mask) {
          cell->setText(text == "true" ? "■" : "□");
          cell->setForeground(theme.mask);
        }
        lanes_->setItem(at, lane++, cell);
      }
      if (row.lanes.size() == 1 && lanes.size() > 1) {
        lanes_->item(at, 0)->setTextAlignment(Qt::AlignLeft | Qt::AlignVCenter);
        lanes_->setSpan(at, 0, 1, lanes.size());
      }
      ++at;
    }
    lanes_->resizeColumnsToContents();
    ShowSelection();
  }

  void ShowSelection() {
    if (frame_ >= replay_.frames.size()) return;
    const auto& rows = replay_.frames[frame_].rows;
    const auto row = std::ranges::find(rows, session_.selection().recipe, &LaneRow::recipe);
    row == rows.end() ? lanes_->clearSelection() : lanes_->selectRow(row - rows.begin());
  }

  Session& session_;
  Task& task_;
  QSpinBox* trips_ = Named<QSpinBox>("trips");
  QPushButton* previous_ = Named<QPushButton>("previous-iteration", "◀ Iteration");
  QPushButton* next_ = Named<QPushButton>("next-iteration", "Iteration ▶");
  QLabel* title_ = MakeLabel("iteration");
  QLabel* status_ = MakeLabel("lanes-status");
  QTableWidget* inputs_ = MakeTable("inputs");
  QTableWidget* lanes_ = MakeTable("lanes");
  std::map<std::string, std::string> typed_;
  QString verdict_;  // Of the last check of this loop.
  Replay replay_;
  size_t frame_ = 0;
};

}  // namespace

QWidget* MakeLanesPane(Session& session, Task& task) { return new LanesPane(session, task); }

}  // namespace vplan::inspector
