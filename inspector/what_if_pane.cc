#include "inspector/what_if_pane.h"

#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>

#include "inspector/loader.h"
#include "inspector/theme.h"
#include "inspector/widgets.h"
#include "vplan/trace/explain.h"

namespace vplan::inspector {
namespace {

// Suggestions only: any name that LLVM knows may be typed.
QStringList ProcessorsFor(const std::string& declarations) {
  auto targets = [&](const char* arch) {
    return Qs(declarations).contains(QString("triple \"") + arch);
  };
  if (targets("aarch64"))
    return {"generic", "neoverse-n1", "neoverse-v1", "neoverse-v2", "apple-m1"};
  if (targets("riscv")) return {"sifive-x280", "sifive-p670", "spacemit-x60"};
  return {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "znver3", "znver5", "native"};
}

QComboBox* MakeChoice(const QString& name, const QStringList& values) {
  auto* box = Named<QComboBox>(name);
  box->addItems(QStringList("auto") + values);
  return box;
}

class WhatIfPane final : public QWidget {
 public:
  WhatIfPane(Session& session, Task& task) : session_(session), task_(task) {
    cpu_->setEditable(true);
    cpu_->setMinimumContentsLength(14);
    passes_->setWrapping(true);
    passes_->setResizeMode(QListView::Adjust);
    Column({Row({new QLabel(" VF"), vf_, new QLabel(" UF"), uf_, new QLabel(" Tail"), tail_,
                 new QLabel(" CPU"), cpu_, run_, nullptr},
                9),
            passes_, status_},
           1, this);
    connect(run_, &QPushButton::clicked, this, [this] { Run(); });
    connect(&session, &Session::LoopChanged, this, [this] { Fill(); });
    setEnabled(false);
  }

 private:
  void Fill() {
    const trace::Loop* loop = session_.loop();
    setEnabled(session_.num_steps() > 0);
    if (!isEnabled()) return status_->setText(loop ? "This loop has no plan to start from." : "");
    if (!session_.loops()[session_.loop_index()].what_if.isEmpty()) {
      return status_->setText(Qs(trace::Verdict(*loop)));
    }
    status_->setText("The result joins the list of loops.");
    // The choices last from loop to loop, and through a reload.
    if (std::exchange(cpu_of_loop_, loop->cpu) != loop->cpu) {
      cpu_->clear();
      cpu_->addItems(ProcessorsFor(loop->declarations[loop->PlanAt(0).declarations].text));
      cpu_->setCurrentText(Qs(loop->cpu));
    }
    const QStringList disabled = DisabledPasses();
    passes_->clear();
    for (const trace::PassSummary& pass : session_.trace()->passes) {
      if (pass.required) continue;
      auto* item = new QListWidgetItem(Qs(pass.name), passes_);
      item->setToolTip(PlainTip(Qs(pass.summary)));
      item->setCheckState(disabled.contains(item->text()) ? Qt::Unchecked : Qt::Checked);
    }
  }

  QStringList DisabledPasses() const {
    QStringList names;
    for (int row = 0; row < passes_->count(); ++row) {
      if (passes_->item(row)->checkState() != Qt::Checked) names += passes_->item(row)->text();
    }
    return names;
  }

  void Run() {
    QStringList options;
    QStringList assumptions;
    for (const auto& [box, option, word] :
         {std::tuple(vf_, "force-vf=", "VF "), std::tuple(uf_, "force-uf=", "UF "),
          std::tuple(tail_, "tail=", "tail ")}) {
      if (box->currentIndex() == 0) continue;
      options += option + box->currentText();
      assumptions += word + box->currentText();
    }
    for (const QString& pass : DisabledPasses()) {
      options += "disable=" + pass;
      assumptions += "no " + pass;
    }
    const LoopEntry& current = session_.loops()[session_.loop_index()];
    const size_t origin = current.what_if.isEmpty() ? session_.loop_index() : current.origin;
    LoopEntry entry = session_.loops()[origin];
    entry.origin = origin;
    entry.flags = QStringList("--options=" + options.join(','));
    if (const QString cpu = cpu_->currentText().trimmed(); cpu != Qs(entry.loop->cpu)) {
      entry.flags += "--cpu=" + cpu;
      assumptions += cpu;
    }
    entry.what_if = assumptions.empty() ? "unchanged" : assumptions.join(", ");
    task_.Start("Planning again", [=, this](const Progress& progress) -> std::function<void()> {
      return [this, result = PlanAgain(entry, progress)] {
        result.ok() ? session_.AddWhatIf(*result) : status_->setText(MessageOf(result.status()));
      };
    });
  }

  Session& session_;
  Task& task_;
  std::optional<std::string> cpu_of_loop_;
  QComboBox* vf_ = MakeChoice("what-if-vf", {"2", "4", "8", "16", "32", "64"});
  QComboBox* uf_ = MakeChoice("what-if-uf", {"1", "2", "3", "4", "6", "8"});
  QComboBox* tail_ =
      MakeChoice("what-if-tail", {"scalar", "epilogue", "fold", "folded-epilogue", "overlap"});
  QComboBox* cpu_ = Named<QComboBox>("what-if-cpu");
  QListWidget* passes_ = Named<QListWidget>("what-if-passes");
  QPushButton* run_ = Named<QPushButton>("plan-again", "Plan again");
  QLabel* status_ = MakeLabel("what-if-status");
};

}  // namespace

QWidget* MakeWhatIfPane(Session& session, Task& task) { return new WhatIfPane(session, task); }

}  // namespace vplan::inspector
