#ifndef DRIVER_COMMON_OPTIONS_H_
#define DRIVER_COMMON_OPTIONS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "llvm/ADT/StringRef.h"
#include "passes/pass.h"

namespace vplan {

// The same for the plugin, vplan-opt and the library. docs/options.md describes
// each.
struct Options {
  // These overrule the cost model, never legality.
  unsigned force_vf = 0;
  unsigned force_uf = 0;
  bool scalable = false;
  std::optional<Tail> tail;
  bool force = false;
  bool force_outer = false;

  bool off = false;
  bool pragmas_only = false;
  std::string function;
  bool keep_llvm_vectorizer = false;
  bool no_read_ahead = false;
  bool declare_simd = false;
  bool portable = false;
  std::vector<std::string> disable;

  bool verify_each = false;
  bool check = false;
  std::vector<std::string> print_before;
  std::vector<std::string> print_after;
  bool print_after_all = false;
  std::string trace;

  unsigned max_steps = 0;  // 0 stands for the default.
  bool count = false;
  std::string record;
  std::string profile;
  bool allow_store_races = false;

  // The names of the richer processors for which a loop may get a version.
  std::vector<std::string> dispatch;
  bool dispatch_inexact = false;

  // Whether a bug in a pass is an error. Else its loop stays scalar, with a warning.
  bool stops_on_bugs() const { return verify_each || check; }

  bool operator==(const Options&) const = default;
};

// Applies `text`, such as "force-vf=4,verify-each", to `options`. A ';'
// separates as a ',' does.
absl::StatusOr<Options> ParseOptions(llvm::StringRef text, Options options = {});

// The text that parses to `options`.
std::string PrintOptions(const Options& options);

// A line for each option: its spelling, and what it does.
std::string OptionsHelp();

// As the option `tail` spells it.
llvm::StringRef NameOf(Tail tail);

}  // namespace vplan

#endif  // DRIVER_COMMON_OPTIONS_H_
