#include "driver/opt/command_line.h"

#include "driver/common/errors.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace vplan {
namespace {

using llvm::StringRef;
using Action = CommandLine::Action;

struct CommandFlag {
  llvm::StringLiteral name;
  llvm::StringLiteral value;  // What follows it, if anything does.
  llvm::StringLiteral help;
  absl::Status (*apply)(StringRef value, CommandLine& command);
};

template <Action kAction>
absl::Status SetAction(StringRef, CommandLine& command) {
  command.action = kAction;
  return absl::OkStatus();
}

template <std::string CommandLine::* kField>
absl::Status SetText(StringRef value, CommandLine& command) {
  command.*kField = value.str();
  return absl::OkStatus();
}

template <std::string Job::* kField>
absl::Status SetJobText(StringRef value, CommandLine& command) {
  command.job.*kField = value.str();
  return absl::OkStatus();
}

absl::Status SetEmit(StringRef value, CommandLine& command) {
  command.job.emit = llvm::StringSwitch<Emit>(value)
                         .Case("plan", Emit::kPlans)
                         .Case("dot", Emit::kDot)
                         .Case("llvm", Emit::kIr)
                         .Case("asm", Emit::kAssembly)
                         .Default(Emit::kNothing);
  if (command.job.emit != Emit::kNothing) return absl::OkStatus();
  return BadInput("--emit takes plan, dot, llvm or asm, not '" + value + "'");
}

template <bool CommandLine::* kField>
absl::Status SetSwitch(StringRef, CommandLine& command) {
  command.*kField = true;
  return absl::OkStatus();
}

absl::Status SetFormat(StringRef value, CommandLine& command) {
  constexpr StringRef kNames[] = {"text", "json", "sarif", "html", "diff"};
  const StringRef* found = llvm::find(kNames, value);
  if (found == std::end(kNames))
    return BadInput("--format takes text, json, sarif, html or diff, not '" + value + "'");
  command.format = static_cast<CommandLine::Format>(found - kNames);
  return absl::OkStatus();
}

absl::Status AddOptions(StringRef value, CommandLine& command) {
  absl::StatusOr<Options> options = ParseOptions(value, command.job.setup.options);
  if (options.ok()) command.job.setup.options = *options;
  return options.status();
}

absl::Status SetFunction(StringRef value, CommandLine& command) {
  command.job.setup.options.function = value.str();
  return absl::OkStatus();
}

absl::Status SetPasses(StringRef value, CommandLine& command) {
  llvm::SmallVector<StringRef> names;
  llvm::SplitString(value, names, ", ");
  command.job.passes.emplace(names.begin(), names.end());
  return absl::OkStatus();
}

constexpr CommandFlag kFlags[] = {
    {"--emit", "KIND", "Write plan, dot, llvm or asm in place of the report", SetEmit},
    {"-o", "FILE", "Write to FILE, not to standard output", SetText<&CommandLine::output>},
    {"-p", "BUILD_DIR", "Report on each file of a compile_commands.json",
     SetText<&CommandLine::project>},
    {"--run", "COMMAND", "Build with counters, run COMMAND, rank the loops and try fixes",
     SetText<&CommandLine::run>},
    {"--build", "COMMAND", "For --run: the command that builds, such as 'make -B'",
     SetText<&CommandLine::build>},
    {"--profile", "FILE", "Where --run keeps its measurements, and where a report finds them",
     SetText<&CommandLine::profile>},
    {"--fixes", "", "Try edits and flags, and give those that make a loop faster",
     SetSwitch<&CommandLine::fixes>},
    {"--no-fixes", "", "For --run: only measure", SetSwitch<&CommandLine::no_fixes>},
    {"--baseline", "FILE", "Tell what differs from this JSON report; exit with 2 if a loop is lost",
     SetText<&CommandLine::baseline>},
    {"--format", "KIND", "Write the report as text, json, sarif or html, or its fixes as a diff",
     SetFormat},
    {"--function", "NAME", "Take only the loops of this function", SetFunction},
    {"--cpu", "NAME", "Plan for this processor, whichever the input names", SetJobText<&Job::cpu>},
    {"--options", "LIST", "Options of the vectorizer, as below", AddOptions},
    {"--explain", "", "Tell the candidates, costs, guards and cures",
     SetSwitch<&CommandLine::explain>},
    {"--trace", "FILE", "Record each step, for vplan-inspector; with -p, into a directory",
     SetText<&CommandLine::trace>},
    {"--assembly", "", "Add our assembly and clang's own to the trace",
     SetSwitch<&CommandLine::assembly>},
    {"--check", "", "Run the plan after each pass against the scalar loop",
     [](StringRef, CommandLine& command) { return AddOptions("check", command); }},
    {"--passes", "A,B", "Run just these passes on a plan file, and write the plans", SetPasses},
    {"--start-after", "PASS", "Carry on with plans that were printed after PASS",
     SetJobText<&Job::start_after>},
    {"--compare", "", "Check each plan of a plan file against the first",
     SetAction<Action::kCompare>},
    {"--list-passes", "", "List the passes, in order", SetAction<Action::kListPasses>},
    {"--help", "", "Print this", SetAction<Action::kHelp>},
    {"--version", "", "Print the version", SetAction<Action::kVersion>},
};

// Applies the first of `arguments`, and drops what it used of them.
absl::Status ApplyFlag(llvm::ArrayRef<StringRef>& arguments, CommandLine& command) {
  const StringRef argument = arguments.consume_front();
  const StringRef name = argument == "-h" ? "--help" : argument.split('=').first;
  const CommandFlag* flag =
      llvm::find_if(kFlags, [&](const CommandFlag& each) { return each.name == name; });
  if (flag == std::end(kFlags)) {
    return BadInput("unknown flag '" + argument + "'; clang's flags go after '--'. See --help");
  }
  if (argument.contains('=')) {
    if (flag->value.empty()) return BadInput(name + " takes no value");
    return flag->apply(argument.split('=').second, command);
  }
  if (flag->value.empty()) return flag->apply("", command);
  if (arguments.empty() || arguments.front() == "--") return BadInput(name + " needs a value");
  return flag->apply(arguments.consume_front(), command);
}

absl::Status CheckCombination(const CommandLine& command) {
  const bool emits = command.job.emit != Emit::kNothing;
  const bool has_format = command.format != CommandLine::Format::kText;
  const bool runs = !command.run.empty();
  const std::pair<bool, const char*> conflicts[] = {
      {emits && has_format, "--format is for the report, which --emit replaces"},
      {emits && (command.fixes || !command.baseline.empty()),
       "--fixes and --baseline are for the report, which --emit replaces"},
      {emits && (runs || !command.project.empty()), "-p and --run take no --emit or --passes"},
      {has_format && !command.baseline.empty(), "--baseline writes text, and takes no --format"},
      {runs && command.project.empty() && command.build.empty(),
       "--run needs a build: -p BUILD_DIR, or a command such as --build='make -B'"},
      {!runs && !command.build.empty(),
       "--build needs --run, with a command that uses the program"},
      {runs && command.project.empty() && !command.clang_flags.empty(),
       "with --build, clang's flags belong in that command"},
      {command.assembly && command.trace.empty(),
       "--assembly needs --trace; --emit=asm writes the assembly"},
  };
  for (const auto [holds, message] : conflicts) {
    if (holds) return BadInput(message);
  }
  return Validate(command.job.setup);
}

}  // namespace

absl::StatusOr<CommandLine> ParseCommandLine(llvm::ArrayRef<StringRef> arguments) {
  CommandLine command;
  bool has_input = false;
  while (!arguments.empty()) {
    const StringRef argument = arguments.front();
    if (argument == "--") {
      command.clang_flags.assign(arguments.begin() + 1, arguments.end());
      break;
    }
    if (argument.starts_with("-") && argument != "-") {
      if (absl::Status status = ApplyFlag(arguments, command); !status.ok()) return status;
    } else if (std::exchange(has_input, true)) {
      return BadInput("there are two inputs: '" + command.input + "' and '" + argument + "'");
    } else {
      command.input = arguments.consume_front().str();
    }
  }
  command.fixes |= command.format == CommandLine::Format::kDiff;
  Job& job = command.job;
  if (job.passes && !job.start_after.empty()) {
    return BadInput("--passes and --start-after exclude each other");
  }
  if ((job.passes || !job.start_after.empty()) && job.emit == Emit::kNothing) {
    job.emit = Emit::kPlans;
  }
  if (absl::Status status = CheckCombination(command); !status.ok()) return status;
  return command;
}

std::string CommandLineHelp() {
  std::string help =
      "Usage: vplan-opt [FILE] [FLAGS] [-- CLANG FLAGS]\n"
      "       vplan-opt -p BUILD_DIR [--run=COMMAND] [FILE] [FLAGS]\n\n"
      "Vectorizes the loops of a .c, .cc, .cpp, .f90, .ll, .bc or .vplan file, or standard input,\n"
      "and reports on each. Source is compiled at -O3 unless clang's flags say otherwise.\n"
      "FILE may also be a profile or a JSON report, to print it again.\n\n"
      "Flags:\n";
  for (const CommandFlag& flag : kFlags) {
    const char* link = flag.value.empty() ? "" : flag.name.starts_with("--") ? "=" : " ";
    help += llvm::formatv("  {0,-22}{1}\n", (flag.name + link + flag.value).str(), flag.help);
  }
  return help + "\nOptions, separated by ',' or ';':\n" + OptionsHelp();
}

}  // namespace vplan
