#include "inspector/loader.h"

#include <signal.h>
#include <unistd.h>

#include <QCoreApplication>
#include <QDirIterator>
#include <QFile>
#include <QFileInfo>
#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>

#include "vplan/trace/json.h"

namespace vplan::inspector {
namespace {

absl::Status Error(const QString& message) {
  return absl::InvalidArgumentError(message.toStdString());
}

// Beside the inspector once installed, in the driver's directory under Bazel, else on the PATH.
QString FindVplanOpt() {
  const QString here = QCoreApplication::applicationDirPath();
  const QString near = QStandardPaths::findExecutable("vplan-opt", {here, here + "/../driver"});
  return near.isEmpty() ? QStandardPaths::findExecutable("vplan-opt") : near;
}

absl::StatusOr<trace::Trace> ReadTrace(const QString& path) {
  QFile file(path);
  if (!file.open(QIODevice::ReadOnly)) return Error(path + ": " + file.errorString());
  if (file.size() > static_cast<qint64>(trace::kMaxTraceBytes)) {
    return Error(path +
                 QString(": a trace may have at most %1 MiB").arg(trace::kMaxTraceBytes >> 20));
  }
  const QByteArray text = file.read(file.size());
  return trace::ReadJson({text.data(), static_cast<size_t>(text.size())}, path.toStdString());
}

absl::StatusOr<trace::Trace> Vectorize(const Document& document, const Progress& progress) {
  const QString program = FindVplanOpt();
  if (program.isEmpty()) return Error("vplan-opt is neither beside this program nor on the PATH");
  const QTemporaryDir directory;
  if (!directory.isValid()) return Error("no temporary directory: " + directory.errorString());
  const QString output = directory.filePath("trace.json");
  QStringList arguments = {document.path.startsWith('-') ? "./" + document.path : document.path,
                           "--trace=" + output};
  arguments += document.flags;
  if (!document.clang_flags.empty()) arguments += QStringList("--") + document.clang_flags;

  QProcess process;
  process.setStandardInputFile(QProcess::nullDevice());
  process.setStandardOutputFile(QProcess::nullDevice());
  // A group of its own, so that cancelling also ends the clang that it starts.
  process.setChildProcessModifier([] { ::setpgid(0, 0); });
  process.start(program, arguments);
  if (!process.waitForStarted()) return Error(program + ": " + process.errorString());
  const pid_t group = process.processId();
  while (process.state() != QProcess::NotRunning) {
    if (progress.cancelled()) ::kill(-group, SIGKILL);
    process.waitForFinished(50);
  }
  // After a pass has failed there is a trace, which shows it.
  if (QFile::exists(output)) return ReadTrace(output);
  const QString errors = QString::fromUtf8(process.readAllStandardError().left(4000)).trimmed();
  return Error(errors.isEmpty() ? document.path + ": vplan-opt ended without a trace" : errors);
}

// A trace may have any name but one of those that vplan-opt reads.
bool IsTrace(const QFileInfo& file) {
  const QStringList inputs = {"c", "cc", "cpp", "cxx", "c++", "i", "ii", "ll", "bc", "vplan"};
  return !inputs.contains(file.suffix(), Qt::CaseInsensitive);
}

}  // namespace

absl::StatusOr<Traces> Load(const Document& document, const Progress& progress) {
  const QFileInfo file(document.path);
  if (!file.exists()) return Error(document.path + ": no such file or folder");
  QStringList paths = {document.path};
  if (file.isDir()) {
    paths.clear();
    QDirIterator files(document.path, {"*.json"}, QDir::Files, QDirIterator::Subdirectories);
    while (files.hasNext() && !progress.cancelled()) paths += files.next();
    paths.sort();
    if (paths.empty()) return Error(document.path + ": the folder holds no trace (*.json)");
  }
  Traces traces;
  for (const QString& path : paths) {
    if (progress.cancelled()) return absl::CancelledError();
    if (file.isDir())
      progress.report(QString("Reading trace %1 of %2").arg(traces.size() + 1).arg(paths.size()));
    absl::StatusOr<trace::Trace> trace =
        IsTrace(QFileInfo(path)) ? ReadTrace(path) : Vectorize(document, progress);
    if (!trace.ok()) return trace.status();
    traces.push_back(std::make_shared<trace::Trace>(*std::move(trace)));
  }
  return traces;
}

absl::StatusOr<std::shared_ptr<const trace::Trace>> PlanAgain(const LoopEntry& entry,
                                                              const QStringList& flags,
                                                              const Progress& progress) {
  const QTemporaryDir directory;
  QFile file(directory.filePath("loop.vplan"));
  const QByteArray text = QByteArray::fromStdString(trace::History(*entry.loop).PlanText(0));
  if (!directory.isValid() || !file.open(QIODevice::WriteOnly) || file.write(text) != text.size() ||
      !file.flush()) {
    return Error("cannot write a temporary file: " + file.errorString());
  }
  absl::StatusOr<trace::Trace> trace =
      Vectorize({.path = file.fileName(), .flags = flags}, progress);
  if (!trace.ok()) return trace.status();
  if (trace->loops.size() != 1) return Error("vplan-opt did not plan the loop");

  // A plan knows neither its source text nor its IR.
  const trace::Function& function = entry.trace->functions[entry.loop->function];
  trace->input = entry.trace->input;
  trace->sources[trace->loops[0].source] = entry.trace->sources[entry.loop->source];
  trace->functions[trace->loops[0].function] = {function.name, function.input};
  return std::make_shared<trace::Trace>(*std::move(trace));
}

}  // namespace vplan::inspector
