#include "driver/llvm/nest_monitor.h"

#include "driver/common/loop_position.h"
#include "driver/common/nest_steps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "vplan/frontend/nests/name_nest.h"
#include "vplan/interp/nests/check_tree.h"

namespace vplan {
namespace {

bool Prints(const std::vector<std::string>& steps) {
  return llvm::is_contained(steps, kReshapeNests);
}

// The source's name for the index, or else one that tells the depth.
std::string IndexOf(const llvm::Loop& loop, SourceFiles& sources) {
  const llvm::DILocation* start = loop.getStartLoc();
  const llvm::StringRef name =
      start ? IndexAt(sources.Line(PathOf(*start), start->getLine()), start->getColumn()) : "";
  return name.empty() ? "i" + std::to_string(loop.getLoopDepth()) : name.str();
}

// As comments, since the log also holds plans.
void Print(llvm::raw_ostream& log, const llvm::Loop& loop, const trace::Shape& shape) {
  log << "; " << PositionOf(loop).Describe() << ", " << shape.name << '\n';
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(shape.text).rtrim(), '\n'))
    log << ";   " << line << '\n';
}

}  // namespace

bool WantsShapes(const Setup& setup) {
  const Options& options = setup.options;
  return options.check || Prints(options.print_before) || Prints(options.print_after) ||
         !setup.observers.empty();
}

trace::Nest MonitorShapes(const Setup& setup, const llvm::Loop& loop,
                          const nest::ImportedNest& imported, const nest::History& history) {
  if (history.versions.size() < 2) return {};
  nest::Names names = nest::NameNest(imported, history);
  SourceFiles sources;
  for (const llvm::Loop* part : loop.getLoopsInPreorder())
    names.indices[part] = IndexOf(*part, sources);
  trace::Nest shapes = {.chosen = static_cast<unsigned>(history.chosen)};
  for (const nest::Version& version : history.versions) {
    shapes.shapes.push_back({version.name, nest::PrintVersion(version, history.arrays, names),
                             history.versions.front().cycles / version.cycles});
  }
  if (history.chosen != 0)
    shapes.guard = nest::DescribeGuard(imported.tree.guard, history.arrays, names);
  if (setup.log && Prints(setup.options.print_before)) Print(*setup.log, loop, shapes.shapes[0]);
  if (setup.log && Prints(setup.options.print_after))
    Print(*setup.log, loop, shapes.shapes[shapes.chosen]);
  if (setup.options.check) {
    const nest::TreeVerdict verdict = nest::CheckVersions(history, names);
    shapes.checked = verdict.checked;
    if (verdict.wrong) shapes.shapes[*verdict.wrong].error = verdict.difference;
  }
  return shapes;
}

}  // namespace vplan
