// Times what a user waits for: opening a trace of all of stb_image, and a step
// on a plan of 500 recipes. Each includes painting the window. Fails if either
// is over its limit.

#include <QApplication>
#include <QFile>
#include <QTemporaryDir>
#include <algorithm>
#include <cstdio>
#include <ctime>

#include "inspector/main_window.h"
#include "inspector/theme.h"
#include "vplan/trace/json.h"

namespace vplan::inspector {
namespace {

constexpr double kOpenLimitMs = 2000;
constexpr double kStepLimitMs = 200;
constexpr size_t kLargePlan = 500;
constexpr int kRounds = 3;

void Write(const QString& path, const QByteArray& bytes) {
  QFile file(path);
  if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size()) {
    qFatal("cannot write %s", qPrintable(path));
  }
}

Traces LoadOrExit(const QString& path) {
  absl::StatusOr<Traces> traces = Load({path});
  if (!traces.ok()) qFatal("%s", qPrintable(MessageOf(traces.status())));
  return *std::move(traces);
}

// The median, with `prepare` before each round. It is processor time, which a busy machine does not
// inflate.
double Time(MainWindow& window, const std::function<void()>& prepare,
            const std::function<void()>& action) {
  std::vector<double> times;
  for (int round = 0; round < kRounds; ++round) {
    prepare();
    QApplication::processEvents();
    const std::clock_t start = std::clock();
    action();
    QApplication::processEvents();
    window.repaint();
    times.push_back(1e3 * (std::clock() - start) / CLOCKS_PER_SEC);
  }
  std::ranges::sort(times);
  return times[kRounds / 2];
}

bool TimeOpening(MainWindow& window, const QTemporaryDir& directory) {
  const QString source = directory.filePath("stb_image.c");
  const QString path = directory.filePath("stb_image.json");
  Write(source, "#define STB_IMAGE_IMPLEMENTATION\n#include <stb/stb_image.h>\n");
  Write(path, QByteArray::fromStdString(trace::WriteJson(*LoadOrExit(source).front())));
  const double time =
      Time(window, [&] { window.Show({}, {}); }, [&] { window.Show({path}, LoadOrExit(path)); });
  std::printf("open stb_image (%zu loops, %.1f MB): %.0f ms\n", window.session().loops().size(),
              QFile(path).size() / 1e6, time);
  return time < kOpenLimitMs;
}

bool TimeSteps(MainWindow& window, const QTemporaryDir& directory) {
  QString text =
      "void f(int *restrict a, const int *b, short *restrict c, int n) {\n"
      "#pragma clang loop vectorize_width(4) interleave_count(1)\n"
      "  for (int i = 0; i < n; i++) {\n    int x = b[i];\n";
  for (int i = 0; i < 48; ++i) {
    text += QString("    x = (x ^ b[i + %1]) * %2 + (x >> 3);\n").arg(i + 1).arg(2 * i + 3);
    if (i % 4 == 0) text += QString("    if (x > %1) c[i * 999L + %1] = x;\n").arg(i * 20);
  }
  const QString source = directory.filePath("large.c");
  Write(source, (text + "    a[i] = x;\n  }\n}\n").toUtf8());
  window.Show({source}, LoadOrExit(source));

  Session& session = window.session();
  window.graph().plan_scene().ExpandAll();
  double slowest = 0;
  size_t largest = 0;
  for (size_t step = 1; step < session.num_steps(); ++step) {
    slowest = std::max(
        slowest, Time(window, [&] { session.SetStep(step - 1); }, [&] { session.SetStep(step); }));
    largest = std::max(largest, window.graph().plan_scene().rows().size());
  }
  std::printf("slowest of %zu steps (up to %zu recipes shown): %.0f ms\n", session.num_steps() - 1,
              largest, slowest);
  return largest >= kLargePlan && slowest < kStepLimitMs;
}

}  // namespace
}  // namespace vplan::inspector

int main(int argc, char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  vplan::inspector::Theme::Apply(false);
  const QTemporaryDir directory;
  vplan::inspector::MainWindow window;
  window.show();
  const bool steps_fast = vplan::inspector::TimeSteps(window, directory);
  return vplan::inspector::TimeOpening(window, directory) && steps_fast ? EXIT_SUCCESS
                                                                        : EXIT_FAILURE;
}
