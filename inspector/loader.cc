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

// Returns what it wrote to standard error, but for its lines of progress.
absl::StatusOr<QString> RunVplanOpt(QStringList arguments, const Document& document,
                                    const Progress& progress) {
  const QString program = FindVplanOpt();
  if (program.isEmpty()) return Error("vplan-opt is neither beside this program nor on the PATH");
  arguments += document.flags;
  if (!document.clang_flags.empty()) arguments += QStringList("--") + document.clang_flags;

  QProcess process;
  process.setStandardInputFile(QProcess::nullDevice());
  process.setStandardOutputFile(QProcess::nullDevice());
  process.setReadChannel(QProcess::StandardError);
  // A group of its own, so that cancelling also ends the clang that it starts.
  process.setChildProcessModifier([] { ::setpgid(0, 0); });
  process.start(program, arguments);
  if (!process.waitForStarted()) return Error(program + ": " + process.errorString());
  const pid_t group = process.processId();
  QString errors;
  while (process.state() != QProcess::NotRunning) {
    if (progress.cancelled()) ::kill(-group, SIGKILL);
    process.waitForFinished(50);
    while (process.canReadLine()) {
      const QString line = QString::fromUtf8(process.readLine());
      if (line.startsWith('[')) {
        progress.report("Compiled " + line.trimmed());
      } else {
        errors += line;
      }
    }
  }
  return (errors + QString::fromUtf8(process.readAll())).left(4000).trimmed();
}

absl::StatusOr<trace::Trace> Vectorize(const Document& document, const Progress& progress) {
  const QTemporaryDir directory;
  if (!directory.isValid()) return Error("no temporary directory: " + directory.errorString());
  const QString output = directory.filePath("trace.json");
  const absl::StatusOr<QString> errors =
      RunVplanOpt({document.path.startsWith('-') ? "./" + document.path : document.path,
                   "--trace=" + output, "--assembly"},
                  document, progress);
  if (!errors.ok()) return errors.status();
  // After a pass has failed there is a trace, which shows it.
  if (QFile::exists(output)) return ReadTrace(output);
  return Error(errors->isEmpty() ? document.path + ": vplan-opt ended without a trace" : *errors);
}

bool IsBuild(const QDir& folder) {
  return folder.exists("compile_commands.json") || folder.exists("vplan.profile");
}

absl::StatusOr<Traces> LoadBuild(const Document& document, const Progress& progress,
                                 QString* left_out) {
  const QTemporaryDir directory;
  if (!directory.isValid()) return Error("no temporary directory: " + directory.errorString());
  const absl::StatusOr<QString> errors = RunVplanOpt(
      {"-p", document.path, "--trace=" + directory.path(), "--assembly"}, document, progress);
  if (!errors.ok()) return errors.status();
  if (QDir(directory.path()).isEmpty())
    return errors->isEmpty() ? absl::StatusOr<Traces>(Traces()) : Error(*errors);
  if (left_out && (errors->contains("vplan-opt: ")))
    *left_out = FirstError(errors->mid(errors->indexOf("vplan-opt: ")));
  return Load({directory.path()}, progress);
}

// A trace may have any name but one of those that vplan-opt reads.
bool IsTrace(const QFileInfo& file) {
  const QStringList inputs = {"c", "cc", "cpp", "cxx", "c++", "i", "ii", "ll", "bc", "vplan"};
  return !inputs.contains(file.suffix(), Qt::CaseInsensitive);
}

}  // namespace

QString FirstError(const QString& errors) {
  const QStringList lines = errors.split('\n');
  return lines.filter("error: ").value(0, lines.front()).simplified();
}

absl::StatusOr<Traces> Load(const Document& document, const Progress& progress, QString* left_out) {
  const QFileInfo file(document.path);
  if (!file.exists()) return Error(document.path + ": no such file or folder");
  if (file.isDir() && IsBuild(QDir(document.path))) return LoadBuild(document, progress, left_out);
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

absl::StatusOr<LoopEntry> PlanAgain(LoopEntry entry, const Progress& progress) {
  const QTemporaryDir directory;
  QFile file(directory.filePath("loop.vplan"));
  const QByteArray text = QByteArray::fromStdString(trace::History(*entry.loop).PlanText(0));
  if (!directory.isValid() || !file.open(QIODevice::WriteOnly) || file.write(text) != text.size() ||
      !file.flush()) {
    return Error("cannot write a temporary file: " + file.errorString());
  }
  absl::StatusOr<trace::Trace> trace =
      Vectorize({.path = file.fileName(), .flags = entry.flags}, progress);
  if (!trace.ok()) return trace.status();
  if (trace->loops.size() != 1) return Error("vplan-opt did not plan the loop");

  // A plan knows neither its source text nor its IR.
  const trace::Function& function = entry.trace->functions[entry.loop->function];
  trace->input = entry.trace->input;
  trace->sources[trace->loops[0].source] = entry.trace->sources[entry.loop->source];
  trace->functions[trace->loops[0].function] = {function.name, function.input};
  entry.trace = std::make_shared<trace::Trace>(*std::move(trace));
  entry.loop = &entry.trace->loops.front();
  return entry;
}

}  // namespace vplan::inspector
