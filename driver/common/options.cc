#include "driver/common/options.h"

#include <variant>

#include "driver/common/dispatch_levels.h"
#include "driver/common/errors.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

namespace vplan {
namespace {

struct Count {
  unsigned Options::* field;
  unsigned most;
  bool power_of_two;
};
struct Levels {
  std::vector<std::string> Options::* field;
};
using Switch = bool Options::*;
using Text = std::string Options::*;
using Texts = std::vector<std::string> Options::*;
using TailStyle = std::optional<Tail> Options::*;

struct Option {
  llvm::StringLiteral name;
  llvm::StringLiteral value;  // What stands after the '=', if anything does.
  std::variant<Switch, Count, Text, Texts, TailStyle, Levels> field;
  llvm::StringLiteral help;

  std::string Usage() const {
    if (std::holds_alternative<Levels>(field)) return (name + "[=" + value + "]").str();
    return value.empty() ? name.str() : (name + "=" + value).str();
  }
};

constexpr Option kOptions[] = {
    {"force-vf", "N", Count{&Options::force_vf, 256, true}, "Use N lanes where that is legal"},
    {"force-uf", "N", Count{&Options::force_uf, 32, false}, "Run N vectors per iteration"},
    {"scalable", "", &Options::scalable, "Use scalable vectors; force-vf counts in vscale"},
    {"tail", "STYLE", &Options::tail, "scalar, epilogue, fold, folded-epilogue or overlap"},
    {"force", "", &Options::force, "Vectorize even at an estimated loss"},
    {"force-outer", "", &Options::force_outer, "Take the outermost legal loop of each nest"},
    {"off", "", &Options::off, "Do nothing, and leave LLVM's vectorizer on"},
    {"pragmas-only", "", &Options::pragmas_only, "Take only the loops whose pragma asks for it"},
    {"function", "NAME", &Options::function, "Take only the loops of this function"},
    {"keep-llvm-vectorizer", "", &Options::keep_llvm_vectorizer,
     "Let LLVM's vectorizer try the loops that are left"},
    {"no-read-ahead", "", &Options::no_read_ahead, "Never read past an early exit's object"},
    {"allow-store-races", "", &Options::allow_store_races,
     "Let a conditional store write back what the same code has read"},
    {"declare-simd", "", &Options::declare_simd, "Call the variants that `declare simd` promises"},
    {"dispatch", "LEVELS", Levels{&Options::dispatch},
     "Give loops versions for richer processors, chosen at run time"},
    {"dispatch-inexact", "", &Options::dispatch_inexact,
     "Also where fast-math lets their results differ"},
    {"portable", "", &Options::portable, "Emit no intrinsic of the target"},
    {"disable", "PASS", &Options::disable, "Skip a pass"},
    {"max-steps", "N", Count{&Options::max_steps, 4'000'000'000, false},
     "Decline a loop whose planning takes more than N steps"},
    {"count", "", &Options::count, "Count each loop's iterations and failed guards at run time"},
    {"record", "DIR", &Options::record, "Prepare for --run, and describe the loops in DIR"},
    {"profile", "FILE", &Options::profile, "Plan from what --run measured"},
    {"verify-each", "", &Options::verify_each, "Verify the plan after each pass"},
    {"check", "", &Options::check, "Run the plan after each pass against the scalar loop"},
    {"print-before", "PASS", &Options::print_before, "Print the plan before a pass"},
    {"print-after", "PASS", &Options::print_after, "Print the plan after a pass"},
    {"print-after-all", "", &Options::print_after_all, "Print the plan after each pass"},
    {"trace", "DIR", &Options::trace, "Write a trace of each translation unit into DIR"},
};

constexpr Tail kTails[] = {Tail::kScalar, Tail::kEpilogue, Tail::kFold, Tail::kFoldedEpilogue,
                           Tail::kOverlap};

absl::Status UnknownOption(llvm::StringRef name) {
  const auto usages = llvm::map_range(kOptions, [](const Option& each) { return each.Usage(); });
  return BadInput("unknown option '" + name + "'; the options are " + llvm::join(usages, ", "));
}

absl::Status SetCount(const Option& option, llvm::StringRef value, Options& options) {
  const Count& count = std::get<Count>(option.field);
  unsigned number = 0;
  if (value.getAsInteger(10, number) || number == 0 || number > count.most ||
      (count.power_of_two && !llvm::isPowerOf2_32(number))) {
    return BadInput(llvm::formatv("option '{0}' takes a {1} from 1 to {2}, not '{3}'", option.name,
                                  count.power_of_two ? "power of two" : "number", count.most,
                                  value));
  }
  options.*count.field = number;
  return absl::OkStatus();
}

absl::Status SetLevels(llvm::StringRef list, std::vector<std::string>& levels) {
  const auto known = llvm::map_range(DispatchLevels(), std::mem_fn(&DispatchLevel::name));
  levels.clear();
  for (const llvm::StringRef name : llvm::split(list, '+')) {
    if (!llvm::is_contained(known, name.trim())) {
      return BadInput("option 'dispatch' takes some of " + llvm::join(known, ", ") +
                      " with a '+' between them, not '" + name.trim() + "'");
    }
    levels.push_back(name.trim().str());
  }
  return absl::OkStatus();
}

std::vector<std::string> DefaultLevels() {
  std::vector<std::string> levels;
  for (const DispatchLevel& level : DispatchLevels()) {
    if (level.is_default) levels.push_back(level.name.str());
  }
  return levels;
}

absl::Status Apply(llvm::StringRef item, Options& options) {
  const llvm::StringRef name = item.split('=').first.trim();
  const llvm::StringRef value = item.split('=').second.trim();
  const Option* option =
      llvm::find_if(kOptions, [&](const Option& each) { return each.name == name; });
  if (option == std::end(kOptions)) return UnknownOption(name);

  if (const auto* field = std::get_if<Switch>(&option->field)) {
    if (item.contains('=')) return BadInput("option '" + name + "' takes no value");
    options.*(*field) = true;
  } else if (const auto* levels = std::get_if<Levels>(&option->field)) {
    if (item.contains('=')) return SetLevels(value, options.*levels->field);
    options.*levels->field = DefaultLevels();
  } else if (value.empty()) {
    return BadInput("option '" + name + "' needs a value: " + option->Usage());
  } else if (const auto* field = std::get_if<Text>(&option->field)) {
    options.*(*field) = value.str();
  } else if (const auto* field = std::get_if<Texts>(&option->field)) {
    (options.*(*field)).push_back(value.str());
  } else if (const auto* field = std::get_if<TailStyle>(&option->field)) {
    const Tail* tail = llvm::find_if(kTails, [&](Tail each) { return NameOf(each) == value; });
    if (tail == std::end(kTails)) {
      return BadInput("option '" + name + "' takes " + option->help + ", not '" + value + "'");
    }
    options.*(*field) = *tail;
  } else {
    return SetCount(*option, value, options);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Options> ParseOptions(llvm::StringRef text, Options options) {
  llvm::SmallVector<llvm::StringRef> items;
  llvm::SplitString(text, items, ",;");
  for (const llvm::StringRef item : items) {
    if (item.trim().empty()) continue;
    if (absl::Status status = Apply(item, options); !status.ok()) return status;
  }
  return options;
}

std::string PrintOptions(const Options& options) {
  std::vector<std::string> items;
  for (const Option& option : kOptions) {
    auto add = [&](const llvm::Twine& value) {
      items.push_back((option.name + "=" + value).str());
    };
    if (const auto* field = std::get_if<Switch>(&option.field)) {
      if (options.*(*field)) items.push_back(option.name.str());
    } else if (const auto* count = std::get_if<Count>(&option.field)) {
      if (options.*count->field != 0) add(llvm::Twine(options.*count->field));
    } else if (const auto* field = std::get_if<Text>(&option.field)) {
      if (!(options.*(*field)).empty()) add(options.*(*field));
    } else if (const auto* field = std::get_if<Texts>(&option.field)) {
      llvm::for_each(options.*(*field), add);
    } else if (const auto* levels = std::get_if<Levels>(&option.field)) {
      if (!(options.*levels->field).empty()) add(llvm::join(options.*levels->field, "+"));
    } else if (const std::optional<Tail> tail = options.*std::get<TailStyle>(option.field)) {
      add(NameOf(*tail));
    }
  }
  return llvm::join(items, ",");
}

std::string OptionsHelp() {
  std::string help;
  for (const Option& option : kOptions) {
    help += llvm::formatv("  {0,-22}{1}\n", option.Usage(), option.help);
  }
  return help;
}

llvm::StringRef NameOf(Tail tail) {
  switch (tail) {
    case Tail::kScalar:
      return "scalar";
    case Tail::kEpilogue:
      return "epilogue";
    case Tail::kFold:
      return "fold";
    case Tail::kFoldedEpilogue:
      return "folded-epilogue";
    case Tail::kOverlap:
      return "overlap";
  }
  llvm_unreachable("not a tail");
}

}  // namespace vplan
