#include "inspector/task.h"

namespace vplan::inspector {

Task::~Task() {
  if (cancelled_) *cancelled_ = true;
  pool_.waitForDone();
}

void Task::Start(const QString& what, Work work) {
  Cancel();
  cancelled_ = std::make_shared<std::atomic<bool>>(false);
  show_(what);
  pool_.start([this, work = std::move(work), cancelled = cancelled_] {
    auto post = [&](std::function<void()> action) {
      auto unless_cancelled = [cancelled, action = std::move(action)] {
        if (!*cancelled) action();
      };
      QMetaObject::invokeMethod(this, unless_cancelled, Qt::QueuedConnection);
    };
    if (*cancelled) return;
    const Progress progress = {[&] { return cancelled->load(); },
                               [&](const QString& text) { post([=, this] { show_(text); }); }};
    post([this, finish = work(progress)] {
      Cancel();
      finish();
    });
  });
}

void Task::Cancel() {
  if (!cancelled_) return;
  *std::exchange(cancelled_, nullptr) = true;
  show_("");
}

}  // namespace vplan::inspector
