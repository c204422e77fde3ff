#include "inspector/main_window.h"

#include <QDragEnterEvent>
#include <QFileDialog>
#include <QInputDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QProcess>
#include <QProgressBar>
#include <QPushButton>
#include <QSettings>
#include <QSplitter>
#include <QStatusBar>
#include <QTabWidget>

#include "inspector/code_panes.h"
#include "inspector/export.h"
#include "inspector/lanes_pane.h"
#include "inspector/navigation.h"
#include "inspector/plan_pane.h"
#include "inspector/reason_panes.h"
#include "inspector/what_if_pane.h"
#include "inspector/widgets.h"
#include "vplan/trace/explain.h"

namespace vplan::inspector {
namespace {

constexpr int kMaxRecentFiles = 10;
// An editor or a build writes in bursts.
constexpr int kReloadMilliseconds = 300;

QSplitter* Split(Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> parts,
                 int growing) {
  auto* splitter = new QSplitter(orientation);
  QList<int> sizes;
  for (const auto& [part, size] : parts) {
    splitter->addWidget(part);
    sizes += size;
  }
  splitter->setStretchFactor(growing, 1);
  splitter->setSizes(sizes);
  return splitter;
}

QTabWidget* Tabs(const QString& name,
                 std::initializer_list<std::pair<const char*, QWidget*>> pages) {
  auto* tabs = Named<QTabWidget>(name);
  tabs->setDocumentMode(true);
  for (const auto& [title, page] : pages) tabs->addTab(page, title);
  return tabs;
}

// Each entry is a path and its flags for clang.
QVariantList RecentFiles() { return QSettings().value("recent").toList(); }

void Remember(const Document& document) {
  const QString path = QFileInfo(document.path).absoluteFilePath();
  QVariantList recent = RecentFiles();
  recent.removeIf([&](const QVariant& entry) { return entry.toStringList().value(0) == path; });
  recent.prepend(QStringList(path) + document.clang_flags);
  QSettings().setValue("recent", recent.mid(0, kMaxRecentFiles));
}

QString DroppedFile(const QDropEvent& event) {
  return event.mimeData()->urls().value(0).toLocalFile();
}

// `loops`, and the what-ifs of `before` planned again from them.
std::vector<LoopEntry> WithWhatIfs(std::vector<LoopEntry> loops,
                                   const std::vector<LoopEntry>& before, const Progress& progress) {
  for (LoopEntry entry : before) {
    const std::optional<size_t> origin =
        entry.what_if.isEmpty() ? std::nullopt : FindAgain(before, entry.origin, loops);
    if (!origin || loops[*origin].loop->steps.empty()) continue;
    entry.origin = *origin;
    entry.trace = loops[*origin].trace;
    entry.loop = loops[*origin].loop;
    if (absl::StatusOr<LoopEntry> again = PlanAgain(entry, progress); again.ok())
      loops.push_back(*std::move(again));
  }
  return loops;
}

}  // namespace

MainWindow::MainWindow()
    : graph_(new GraphView(session_)),
      task_([this](const QString& text) { ShowProgress(text); }),
      lanes_task_([this](const QString& text) { ShowProgress(text); }) {
  setWindowTitle("VPlan inspector");
  setAcceptDrops(true);
  resize(1600, 1000);
  AddFileMenu();
  AddPanes();
  AddStatusBar();
  reload_timer_.setSingleShot(true);
  reload_timer_.setInterval(kReloadMilliseconds);
  connect(&reload_timer_, &QTimer::timeout, this, &MainWindow::Reload);
  connect(&watcher_, &QFileSystemWatcher::fileChanged, this, [this] { reload_timer_.start(); });
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this,
          [this] { reload_timer_.start(); });
  session_.Reset({});
}

// The panes refer to the members.
MainWindow::~MainWindow() { delete centralWidget(); }

void MainWindow::AddFileMenu() {
  QMenu* menu = menuBar()->addMenu("&File");
  auto open = [this](const QString& path) {
    if (!path.isEmpty()) Open({path});
  };
  menu->addAction("&Open…", QKeySequence::Open, this, [=, this] {
    open(QFileDialog::getOpenFileName(
        this, "Open", QFileInfo(document_.path).path(),
        "Source, IR, plans and traces (*.c *.cc *.cpp *.cxx *.f90 *.ll "
        "*.bc *.vplan *.json);;All files (*)"));
  });
  menu->addAction("Open a &folder: a build, or traces…", this,
                  [=, this] { open(QFileDialog::getExistingDirectory(this, "Open a folder")); });
  QMenu* recent = menu->addMenu("Open &recent");
  recent->setObjectName("recent");
  connect(recent, &QMenu::aboutToShow, this, [=, this] {
    recent->clear();
    for (const QVariant& entry : RecentFiles()) {
      const QStringList words = entry.toStringList();
      recent->addAction(words.join(' ').replace("&", "&&"), this,
                        [=, this] { Open({words.value(0), words.mid(1)}); });
    }
  });
  menu->addAction("Re&load", QKeySequence::Refresh, this, &MainWindow::Reload);
  menu->addAction("&Clang flags…", this, [this] {
    QStringList quoted;
    for (QString flag : document_.clang_flags) {
      flag.replace("\"", "\"\"\"");
      quoted += flag.contains(' ') ? '"' + flag + '"' : flag;
    }
    bool accepted = false;
    const QString flags =
        QInputDialog::getText(this, "Clang flags", "Compile the source with:", QLineEdit::Normal,
                              quoted.join(' '), &accepted);
    if (accepted && !document_.path.isEmpty()) {
      Open({document_.path, QProcess::splitCommand(flags), document_.flags});
    }
  });
  menu->addSeparator();
  for (const QString kind : {"svg", "png", "dot"}) {
    menu->addAction(
            "Export as " + kind.toUpper() + "…", this,
            [=, this] {
              auto* dialog = new QFileDialog(this, "Export", "plan." + kind, "*." + kind);
              dialog->setAttribute(Qt::WA_DeleteOnClose);
              dialog->setAcceptMode(QFileDialog::AcceptSave);
              dialog->setDefaultSuffix(kind);
              connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& path) {
                const absl::Status status = Export(session_, graph_->plan_scene(), path);
                if (!status.ok()) ShowError(MessageOf(status));
              });
              dialog->open();
            })
        ->setObjectName("export-" + kind);
  }
  menu->addSeparator();
  menu->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
}

void MainWindow::AddPanes() {
  QMenu* view = menuBar()->addMenu("&View");
  QMenu* steps = menuBar()->addMenu("&Steps");
  QWidget* plan = MakePlanPane(session_, graph_, *view);
  view->addSeparator();
  QAction* dark = view->addAction("&Dark theme", this, &MainWindow::SetDark);
  dark->setObjectName("dark");
  dark->setCheckable(true);
  dark->setChecked(Theme::Current().dark);

  QWidget* left = Split(
      Qt::Vertical, {{MakeLoopsPane(session_), 330}, {MakeStepsPane(session_, *steps), 600}}, 1);
  QWidget* right = Split(Qt::Vertical,
                         {{Tabs("source-tabs", {{"Source", MakeSourcePane(session_)}}), 300},
                          {Tabs("ir-tabs", {{"Assembly", MakeAssemblyPane(session_)},
                                            {"Input IR", MakeInputIrPane(session_)},
                                            {"Output IR", MakeOutputIrPane(session_)}}),
                           400}},
                         1);
  QWidget* bottom = Tabs("bottom-tabs", {{"Why", MakeWhyPane(session_)},
                                         {"Costs", MakeCostsPane(session_)},
                                         {"What if", MakeWhatIfPane(session_, task_)},
                                         {"Lanes", MakeLanesPane(session_, lanes_task_)}});
  QWidget* top = Split(Qt::Horizontal, {{plan, 620}, {right, 660}}, 0);
  QWidget* rest = Split(Qt::Vertical, {{top, 700}, {bottom, 240}}, 0);
  setCentralWidget(Split(Qt::Horizontal, {{left, 310}, {rest, 1280}}, 1));
  centralWidget()->setContentsMargins(4, 4, 4, 0);
  graph_->setFocus();
}

void MainWindow::AddStatusBar() {
  status_ = MakeLabel("status");
  status_->setWordWrap(false);
  auto* bar = new QProgressBar;
  bar->setRange(0, 0);
  bar->setFixedSize(140, 14);
  auto* cancel = Named<QPushButton>("cancel", "Cancel");
  connect(cancel, &QPushButton::clicked, this, [this] {
    task_.Cancel();
    lanes_task_.Cancel();
  });
  progress_ = Row({bar, cancel}, -1);
  // The status bar keeps its height, so that the panes do not jump.
  statusBar()->setMinimumHeight(progress_->sizeHint().height() + 6);
  statusBar()->addWidget(status_, 1);
  statusBar()->addPermanentWidget(progress_);
  connect(&session_, &Session::LoopChanged, this, [this] { ShowProgress(""); });
}

void MainWindow::ShowProgress(const QString& text) {
  progress_->setVisible(busy());
  const trace::Loop* loop = session_.loop();
  if (!text.isEmpty()) {
    status_->setText(text + "…");
  } else if (loop) {
    status_->setText(Qs(trace::PositionOf(*session_.trace(), *loop) + " in " +
                        session_.trace()->functions[loop->function].name +
                        (loop->cpu.empty() ? "" : ", for " + loop->cpu)));
  } else {
    status_->setText(document_.path.isEmpty() ? "" : "No loop reaches the vectorizer.");
  }
}

void MainWindow::ShowError(const QString& message) {
  auto* box = new QMessageBox(QMessageBox::Warning, "VPlan inspector", "", QMessageBox::Ok, this);
  box->setTextFormat(Qt::PlainText);
  box->setText(message);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->open();
}

void MainWindow::Open(const Document& document, std::function<QString()> then) {
  task_.Start("Opening " + document.path,
              [=, this](const Progress& progress) -> std::function<void()> {
                QString left_out;
                const absl::StatusOr<Traces> traces = Load(document, progress, &left_out);
                return [=, this] {
                  if (!traces.ok()) return ShowError(MessageOf(traces.status()));
                  Remember(document);
                  Show(document, *traces);
                  session_.SetProblem({left_out});
                  if (const QString problem = then ? then() : ""; !problem.isEmpty())
                    ShowError(problem);
                };
              });
}

void MainWindow::Show(const Document& document, const Traces& traces) {
  document_ = document;
  setWindowTitle(QFileInfo(QDir::cleanPath(document.path)).fileName() + " – VPlan inspector");
  session_.Reset(traces);
  Watch();
}

// A file that is replaced, as editors do it, drops out of the watch.
void MainWindow::Watch() {
  const QStringList watched = watcher_.files() + watcher_.directories();
  if (!watched.empty()) watcher_.removePaths(watched);
  if (QFileInfo::exists(document_.path)) watcher_.addPath(document_.path);
}

void MainWindow::Reload() {
  if (document_.path.isEmpty()) return;
  Watch();
  task_.Start("Reloading",
              [this, document = document_,
               before = session_.loops()](const Progress& progress) -> std::function<void()> {
                QString left_out;
                const absl::StatusOr<Traces> traces = Load(document, progress, &left_out);
                // A file is often half edited, which is no reason for a dialog.
                if (!traces.ok()) {
                  return [=, this] {
                    session_.SetProblem({"Not reloaded: " + FirstError(MessageOf(traces.status())),
                                         /*is_stale=*/true});
                  };
                }
                return [=, this, loops = WithWhatIfs(EntriesOf(*traces), before, progress)] {
                  session_.Replace(loops);
                  session_.SetProblem({left_out});
                  Watch();
                };
              });
}

void MainWindow::SetDark(bool dark) {
  QSettings().setValue("dark", dark);
  Theme::Apply(dark);
  session_.Repaint();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!DroppedFile(*event).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) { Open({DroppedFile(*event)}); }

}  // namespace vplan::inspector
