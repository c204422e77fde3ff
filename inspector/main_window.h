#ifndef INSPECTOR_MAIN_WINDOW_H_
#define INSPECTOR_MAIN_WINDOW_H_

#include <QFileSystemWatcher>
#include <QMainWindow>
#include <QTimer>

#include "inspector/graph_view.h"
#include "inspector/loader.h"
#include "inspector/session.h"
#include "inspector/task.h"

class QLabel;

namespace vplan::inspector {

class MainWindow : public QMainWindow {
 public:
  MainWindow();
  ~MainWindow() override;

  // Loads off the UI thread. After an error, which gets a dialog, the window is as it was.
  // `then` runs once it is shown, and may return an error of its own.
  void Open(const Document& document, std::function<QString()> then = nullptr);
  // Shows what is loaded already, and watches the document for changes.
  void Show(const Document& document, const Traces& traces);

  Session& session() { return session_; }
  GraphView& graph() { return *graph_; }
  bool busy() const { return task_.running() || lanes_task_.running(); }

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void AddFileMenu();
  void AddPanes();
  void AddStatusBar();
  void Reload();
  void Watch();
  void SetDark(bool dark);
  void ShowProgress(const QString& text);
  void ShowError(const QString& message);

  Session session_;
  Document document_;
  GraphView* graph_;
  QWidget* progress_ = nullptr;
  QLabel* status_ = nullptr;
  QFileSystemWatcher watcher_;
  QTimer reload_timer_;
  Task task_;
  Task lanes_task_;
};

}  // namespace vplan::inspector

#endif  // INSPECTOR_MAIN_WINDOW_H_
