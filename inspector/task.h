#ifndef INSPECTOR_TASK_H_
#define INSPECTOR_TASK_H_

#include <QObject>
#include <QString>
#include <QThreadPool>
#include <atomic>
#include <functional>
#include <memory>

namespace vplan::inspector {

// What long work may ask and tell.
struct Progress {
  std::function<bool()> cancelled = [] { return false; };
  std::function<void(const QString&)> report = [](const QString&) {};
};

// Runs one piece of work at a time, off the UI thread.
class Task : public QObject {
 public:
  // What the work returns is called on the UI thread, unless it was cancelled.
  using Work = std::function<std::function<void()>(const Progress&)>;

  // `show` gets each report, and an empty one when the work ends or is cancelled.
  explicit Task(std::function<void(const QString&)> show) : show_(std::move(show)) {}
  ~Task() override;

  // Cancels the work before it.
  void Start(const QString& what, Work work);
  void Cancel();
  bool running() const { return cancelled_ != nullptr; }

 private:
  std::function<void(const QString&)> show_;
  std::shared_ptr<std::atomic<bool>> cancelled_;
  QThreadPool pool_;
};

}  // namespace vplan::inspector

#endif  // INSPECTOR_TASK_H_
