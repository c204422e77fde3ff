// A report on a file or a project, as data.

#ifndef DRIVER_REPORT_FINDING_H_
#define DRIVER_REPORT_FINDING_H_

#include <optional>
#include <string>
#include <vector>

#include "driver/common/loop_report.h"
#include "driver/common/source_text.h"

namespace vplan {

// Something that happens as a loop runs, and how often it did.
struct Event {
  std::string what;
  uint64_t count = 0;
};

struct Measurement {
  double seconds = 0;    // Of CPU time, without the loops inside it.
  bool counted = false;  // It had counters. Else the figures below are 0.
  uint64_t runs = 0;
  uint64_t iterations = 0;
  std::vector<TripShare> trips;  // The shortest first.
  std::vector<Event> failed_guards;
  std::vector<Event> exits;  // If it has several.
  std::vector<Event> side_exits;
};

// A line of the source, and the lines that take its place.
struct LineEdit {
  unsigned line = 0;
  std::string text;
};

// A change that made a loop faster, by the model, when it was compiled.
struct Fix {
  std::string title;
  std::string promise;  // What the user vouches for by taking it.
  double gain = 0;      // Of the loop, against what it is now.
  std::vector<std::string> flags;
  std::vector<LineEdit> edits;  // Of the loop's own file, in order.
  std::string diff;
};

// All that a report says about one loop.
struct Finding : LoopReport {
  static Finding Of(LoopReport report, SourceFiles& sources);

  // The function in which its line stands, as the source names it.
  std::string Name() const;
  double seconds() const { return measured ? measured->seconds : 0; }

  std::string id;
  std::string fingerprint;
  std::string text;     // Of its line.
  std::string unit;     // The file that was compiled.
  uint64_t copies = 1;  // Inlining and templates make several loops of one.
  std::string advice;   // A cure that planning again confirms.
  std::string explanation;
  std::optional<Measurement> measured;
  std::vector<Fix> fixes;  // The mildest first, and each gains more than the last.
};

// A run of the user's program.
struct Workload {
  struct Elsewhere {
    std::string function;
    double seconds = 0;
  };

  std::string command;
  double seconds = 0;  // Of CPU time, in all its threads and processes.
  uint64_t samples = 0;
  double hertz = 0;                  // Of the processor.
  std::vector<Elsewhere> elsewhere;  // The time outside all loops, the longest first.
  std::string commands;              // The text of a compile_commands.json, if the build has none.
};

struct Report {
  double ShareOf(const Finding& loop) const {
    return workload && workload->seconds > 0 ? loop.seconds() / workload->seconds : 0;
  }
  // What an iteration took. 0 if there are too few samples or no counts.
  double CyclesOf(const Finding& loop) const;

  uint64_t files = 1;
  std::vector<Finding> loops;
  std::vector<std::string> errors;  // One for each file that could not be compiled.
  std::optional<Workload> workload;
};

// Makes one finding of the copies of a loop that share their verdict, and puts those that take the
// most time first.
void Rank(Report& report);

// Gives the loops of `report` what `profile` knows of them. Returns the files that have loops which
// it does not know.
std::vector<std::string> AddMeasurements(const Report& profile, Report& report);

}  // namespace vplan

#endif  // DRIVER_REPORT_FINDING_H_
