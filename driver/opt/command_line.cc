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

absl::Status SetFormat(StringRef value, CommandLine& command) {
  command.json = value == "json";
  if (command.json || value == "text") return absl::OkStatus();
  return BadInput("--format takes text or json, not '" + value + "'");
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
    {"--format", "KIND", "Write the report as text or json", SetFormat},
    {"--function", "NAME", "Take only the loops of this function", SetFunction},
    {"--cpu", "NAME", "Plan for this processor, whichever the input names", SetJobText<&Job::cpu>},
    {"--options", "LIST", "Options of the vectorizer, as below", AddOptions},
    {"--explain", "", "Tell the candidates, costs, guards and cures in place of the report",
     [](StringRef, CommandLine& command) {
       command.explain = true;
       return absl::OkStatus();
     }},
    {"--trace", "FILE", "Record each step, for vplan-inspector", SetText<&CommandLine::trace>},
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
  Job& job = command.job;
  if (job.passes && !job.start_after.empty()) {
    return BadInput("--passes and --start-after exclude each other");
  }
  if ((job.passes || !job.start_after.empty()) && job.emit == Emit::kNothing) {
    job.emit = Emit::kPlans;
  }
  if (command.json && job.emit != Emit::kNothing) {
    return BadInput("--format is for the report, which --emit replaces");
  }
  if (!command.project.empty() &&
      (has_input || job.emit != Emit::kNothing || !job.setup.options.function.empty() ||
       command.explain || !command.trace.empty())) {
    return BadInput(
        "-p takes no input file, --emit, --passes, --function, --explain or --trace; "
        "--options=trace=DIR traces a project");
  }
  if (absl::Status status = Validate(job.setup); !status.ok()) return status;
  return command;
}

std::string CommandLineHelp() {
  std::string help =
      "Usage: vplan-opt [FILE] [FLAGS] [-- CLANG FLAGS]\n\n"
      "Vectorizes the loops of a .c, .cc, .cpp, .ll, .bc or .vplan file, or of standard input,\n"
      "and reports on each. Source is compiled at -O3 unless clang's flags say otherwise.\n\n"
      "Flags:\n";
  for (const CommandFlag& flag : kFlags) {
    const char* link = flag.value.empty() ? "" : flag.name.starts_with("--") ? "=" : " ";
    help += llvm::formatv("  {0,-22}{1}\n", (flag.name + link + flag.value).str(), flag.help);
  }
  return help + "\nOptions, separated by ',' or ';':\n" + OptionsHelp();
}

}  // namespace vplan
