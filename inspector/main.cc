#include <QApplication>
#include <QCommandLineParser>
#include <QLoggingCategory>
#include <QSettings>
#include <algorithm>
#include <cstdio>

#include "driver/common/version.h"
#include "inspector/export.h"
#include "inspector/main_window.h"
#include "inspector/theme.h"

namespace vplan::inspector {
namespace {

int Fail(const QString& message) {
  std::fprintf(stderr, "vplan-inspector: %s\n", qUtf8Printable(message));
  return EXIT_FAILURE;
}

void AddOptions(QCommandLineParser& parser) {
  parser.setApplicationDescription("Steps through what VPlan does to each loop, and shows why.");
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument(
      "FILE", "Source, .ll, .bc, .vplan, a trace, or a folder of traces or of a build.",
      "[FILE] [-- CLANG FLAGS]");
  parser.addOptions({
      {"export", "Draw the plan into a .svg, .png or .dot file, and exit.", "FILE"},
      {"screenshot", "Save the window at 1600x1000 into a .png file, and exit.", "FILE"},
      {"loop", "Show this loop, counted from 0. By default the hottest.", "N"},
      {"step", "Show this step; 0 is the plan as imported. By default the last.", "N"},
      {"options", "Options of the vectorizer, as for vplan-opt.", "LIST"},
      {"theme", "light or dark.", "NAME"},
  });
}

// Returns what is wrong, if anything.
QString PickLoopAndStep(const QCommandLineParser& parser, Session& session) {
  QString problem;
  auto pick = [&](const QString& option, size_t count) -> std::optional<size_t> {
    if (!parser.isSet(option)) return std::nullopt;
    bool is_number = false;
    const size_t index = parser.value(option).toUInt(&is_number);
    if (is_number && index < count) return index;
    problem = "there is no " + option + " '" + parser.value(option) + "': " +
              (count == 0 ? "there are none" : QString("they run from 0 to %1").arg(count - 1));
    return std::nullopt;
  };
  if (const auto loop = pick("loop", session.loops().size())) session.SetLoop(*loop);
  if (!problem.isEmpty()) return problem;
  if (const auto step = pick("step", session.num_steps()))
    session.SetLoop(session.loop_index(), step);
  return problem;
}

int RunWithoutUser(const QCommandLineParser& parser, const Document& document) {
  if (document.path.isEmpty()) return Fail("there is no input. See --help");
  QString left_out;
  const absl::StatusOr<Traces> traces = Load(document, {}, &left_out);
  if (!traces.ok()) return Fail(MessageOf(traces.status()));
  MainWindow window;
  window.setFixedSize(1600, 1000);
  if (parser.isSet("screenshot")) window.show();
  window.Show(document, *traces);
  Session& session = window.session();
  session.SetProblem({left_out});
  if (const QString problem = PickLoopAndStep(parser, session); !problem.isEmpty()) {
    return Fail(document.path + ": " + problem);
  }
  if (parser.isSet("screenshot")) {
    QApplication::processEvents();
    QImage image(window.size(), QImage::Format_RGB32);
    window.render(&image);
    const absl::Status status = SavePng(image, parser.value("screenshot"));
    if (!status.ok()) return Fail(MessageOf(status));
  }
  if (parser.isSet("export")) {
    if (session.num_steps() == 0) {
      return Fail(document.path + (session.loop()
                                       ? ": the loop has no plan: " + Qs(session.loop()->decision)
                                       : ": no loop reaches the vectorizer"));
    }
    PlanScene& scene = window.graph().plan_scene();
    scene.ExpandAll();
    session.SetDiff(false);
    const absl::Status status = Export(session, scene, parser.value("export"));
    if (!status.ok()) return Fail(MessageOf(status));
  }
  return EXIT_SUCCESS;
}

int Main(int argc, char** argv) {
  // Qt would take some of clang's flags as its own.
  char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
  Document document;
  for (char** flag = dashes + 1; flag < argv + argc; ++flag) document.clang_flags += *flag;
  int own_count = dashes - argv;

  if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
      qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
  }
  // Without a display, Qt warns of a missing desktop session.
  if (qgetenv("QT_QPA_PLATFORM") == "offscreen")
    QLoggingCategory::setFilterRules("*.warning=false");
  const QApplication application(own_count, argv);
  QApplication::setOrganizationName("VPlan");
  QApplication::setApplicationName("vplan-inspector");
  QApplication::setApplicationVersion(kVersion);
  QCommandLineParser parser;
  AddOptions(parser);
  parser.process(application);
  const QStringList files = parser.positionalArguments();
  if (files.size() > 1)
    return Fail("there are two inputs: '" + files[0] + "' and '" + files[1] + "'");
  document.path = files.value(0);
  if (parser.isSet("options")) document.flags += "--options=" + parser.values("options").join(',');

  const bool writes_file = parser.isSet("export") || parser.isSet("screenshot");
  const QString theme = parser.value("theme");
  if (!QStringList({"", "light", "dark"}).contains(theme))
    return Fail("--theme takes light or dark");
  Theme::Apply(theme.isEmpty() && !writes_file
                   ? QSettings().value("dark", Theme::Current().dark).toBool()
                   : theme == "dark");
  if (writes_file) return RunWithoutUser(parser, document);
  if (QApplication::platformName() == "offscreen") {
    const int status = document.path.isEmpty() ? EXIT_SUCCESS : RunWithoutUser(parser, document);
    return status != EXIT_SUCCESS ? status
                                  : Fail("there is no display; use --export or --screenshot");
  }

  MainWindow window;
  window.show();
  if (!document.path.isEmpty()) {
    window.Open(document, [&] { return PickLoopAndStep(parser, window.session()); });
  }
  return QApplication::exec();
}

}  // namespace
}  // namespace vplan::inspector

int main(int argc, char** argv) { return vplan::inspector::Main(argc, argv); }
