#include "inspector/reason_panes.h"

#include <QHeaderView>
#include <QListWidget>
#include <QTreeWidget>
#include <algorithm>

#include "inspector/theme.h"
#include "inspector/widgets.h"
#include "vplan/trace/explain.h"

namespace vplan::inspector {
namespace {

class WhyPane final : public QListWidget {
 public:
  explicit WhyPane(Session& session) : session_(session) {
    setObjectName("why");
    setWordWrap(true);
    setTextElideMode(Qt::ElideNone);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(&session, &Session::LoopChanged, this, [this] { Fill(); });
    connect(this, &QListWidget::currentRowChanged, this, [this](int row) {
      if (row >= 0) session_.SelectMention(reasons_[row].mention, reasons_[row].sink);
    });
  }

 private:
  void Fill() {
    const QSignalBlocker blocker(this);
    clear();
    reasons_.clear();
    if (!session_.loop()) return;
    std::vector<trace::Section> sections = trace::Reasons(*session_.trace(), *session_.loop());
    if (sections.empty()) sections.push_back({trace::Verdict(*session_.loop())});
    for (const trace::Section& section : sections) {
      auto* title = new QListWidgetItem(Qs(section.title), this);
      title->setFont(Bold(font()));
      title->setFlags(Qt::ItemIsEnabled);
      reasons_.emplace_back();
      for (const trace::Reason& reason : section.items) {
        const QString text = Qs(reason.mention.text).trimmed();
        auto* item = new QListWidgetItem("    " + QString(text).replace("\n", "\n    "), this);
        if (text.contains("\n@@ ")) item->setFont(CodeFont());
        reasons_.push_back(reason);
      }
    }
  }

  Session& session_;
  std::vector<trace::Reason> reasons_;  // One per row.
};

void FillCosts(const trace::Loop& loop, QTreeWidget* tree) {
  if (loop.candidates.empty()) {
    auto* item =
        new QTreeWidgetItem(tree, {"The loop was declined before a candidate was priced."});
    return item->setFirstColumnSpanned(true);
  }
  double dearest = loop.scalar.score();
  for (const trace::Candidate& each : loop.candidates)
    dearest = std::max(dearest, each.cost.score());
  const Theme theme = Theme::Current();
  auto add = [&](const QString& name, const trace::Cost& cost, double gain, bool chosen) {
    auto* item = new QTreeWidgetItem(tree, {name + (chosen ? "  ✓" : "")});
    int column = 1;
    for (const double figure :
         {gain, cost.throughput, cost.latency, cost.penalties, cost.iteration(),
          cost.total - cost.iteration(), cost.total, std::max(cost.bulk, 1.0), cost.score()}) {
      item->setText(column, column == 1 ? QString::number(figure, 'f', 2) + "×"
                                        : QString::number(figure, 'f', 3));
      item->setTextAlignment(column++, Qt::AlignRight | Qt::AlignVCenter);
    }
    QPixmap bar(1 + 99 * std::clamp(cost.score() / std::max(dearest, 1e-9), 0.0, 1.0), 10);
    bar.fill(chosen ? theme.good : theme.border);
    item->setData(column, Qt::DecorationRole, bar);
    for (int i = 0; chosen && i < column; ++i) item->setFont(i, Bold(tree->font()));
  };
  add("scalar", loop.scalar, 1, !loop.vectorized);
  for (size_t index = 0; index < loop.candidates.size(); ++index) {
    const trace::Candidate& candidate = loop.candidates[index];
    const QString name = Qs(trace::NameOf(candidate));
    if (candidate.refusal.empty()) {
      add(name, candidate.cost, loop.GainOf(candidate), loop.vectorized && loop.best == index);
      continue;
    }
    auto* item = new QTreeWidgetItem(tree, {name + ": " + Qs(candidate.refusal)});
    item->setToolTip(0, PlainTip(Qs(candidate.refusal)));
    item->setForeground(0, theme.faint);
    item->setFirstColumnSpanned(true);
  }
}

QString NotesOn(const trace::Loop& loop) {
  QStringList notes;
  if (loop.measured.cycles > 0) {
    const double predicted =
        loop.vectorized && loop.best ? loop.candidates[*loop.best].cost.total : loop.scalar.total;
    notes +=
        QString("Measured: %1 cycles per iteration").arg(loop.measured.cycles, 0, 'f', 2) +
        (predicted > 0 ? QString(", against a predicted total of %1.").arg(predicted, 0, 'f', 2)
                       : ".");
  }
  if (const std::string why = trace::WhyChosen(loop); !why.empty()) notes += Qs(why);
  if (!loop.candidates.empty())
    notes +=
        "Figures are cycles per source iteration; the main loop takes the larger of throughput and "
        "latency, plus penalties.";
  return notes.join(' ');
}

}  // namespace

QWidget* MakeWhyPane(Session& session) { return new WhyPane(session); }

QWidget* MakeCostsPane(Session& session) {
  auto* tree = Named<QTreeWidget>("costs");
  tree->setHeaderLabels({"Candidate (✓ chosen)", "Gain", "Throughput", "Latency", "Penalties",
                         "Main loop", "+ Start and tail", "= Total", "× Code size", "= Score", ""});
  QLabel* notes = MakeLabel("cost-notes");
  tree->setRootIsDecorated(false);
  tree->setAlternatingRowColors(true);
  tree->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  QObject::connect(&session, &Session::LoopChanged, tree, [=, &session] {
    tree->clear();
    notes->setText(session.loop() ? NotesOn(*session.loop()) : "");
    if (session.loop()) FillCosts(*session.loop(), tree);
  });
  return Column({notes, tree}, 1);
}

}  // namespace vplan::inspector
