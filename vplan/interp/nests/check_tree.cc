#include "vplan/interp/nests/check_tree.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "vplan/interp/nests/run_tree.h"

namespace vplan::nest {
namespace {

using llvm::formatv;

// The most that a parameter is drawn as, in each round that all versions take part in.
constexpr int64_t kSmallCounts[] = {1, 3, 6, 12, 20, 37};
// In the other rounds one parameter is long, and the rest are short.
constexpr int64_t kLongCount = 270;
constexpr int64_t kShortCount = 9;
constexpr uint64_t kMaxSteps = 600'000;
// A tile has many idle lanes where the counts are small.
constexpr uint64_t kMaxWaste = 200;

int64_t ValueOf(const Polynomial& polynomial, const Parameters& parameters) {
  return EvaluateWith(polynomial, [&](Symbol symbol) { return parameters.at(symbol); });
}

// Moves the parameters until the guard passes. It would rather raise one, as a row length.
bool Satisfy(const Guard& guard, Parameters& parameters, uint64_t seed) {
  constexpr uint64_t kAttempts = 64;
  for (uint64_t attempt = 0; attempt < kAttempts; ++attempt) {
    const auto broken = llvm::find_if(guard.inequalities, [&](const Polynomial& inequality) {
      return ValueOf(inequality, parameters) < 0;
    });
    if (broken == guard.inequalities.end()) return true;
    std::vector<std::pair<Symbol, int64_t>> slopes[2];
    for (const auto [symbol, value] : parameters) {
      const int64_t slope = ValueOf(broken->CoefficientOf(symbol), parameters);
      if (slope > 0 || (slope < 0 && value > 0)) slopes[slope < 0].emplace_back(symbol, slope);
    }
    const auto& choices = slopes[slopes[0].empty()];
    if (choices.empty()) return false;
    const auto [symbol, slope] = choices[Mix(seed, attempt) % choices.size()];
    const int64_t steps = llvm::divideCeilSigned(-ValueOf(*broken, parameters), std::abs(slope));
    parameters[symbol] = std::clamp<int64_t>(parameters[symbol] + (slope > 0 ? steps : -steps), 0,
                                             (int64_t{1} << guard.parameter_bits) - 1);
  }
  return false;
}

class Checker {
 public:
  Checker(const History& history, const Names& names)
      : history_(history), names_(names), interpreter_(history.arrays) {
    for (const Symbol symbol : history.guard.parameters) symbols_.insert(symbol);
    for (const auto& [symbol, name] : names.parameters) symbols_.insert(symbol);
  }

  TreeVerdict Run() {
    for (const int64_t most : kSmallCounts) Round(most, std::nullopt);
    for (const Symbol symbol : history_.guard.parameters) {
      if (history_.chosen != 0) Round(kShortCount, symbol);
    }
    return verdict_;
  }

 private:
  void Round(int64_t most, std::optional<Symbol> long_one) {
    // A nest that runs too long gets another try with smaller counts.
    for (int64_t divisor = 1; divisor <= 4 && !verdict_.wrong; divisor *= 2) {
      Parameters parameters;
      for (const Symbol symbol : symbols_) {
        const auto less = static_cast<int64_t>(Mix(++seed_, symbol) % (most / 2 + 2));
        parameters[symbol] = ((symbol == long_one ? kLongCount : most) - less) / divisor;
      }
      if (!Satisfy(history_.guard, parameters, seed_) || !tried_.insert(parameters).second) return;
      const TreeOutcome expected =
          interpreter_.Run(history_.versions.front(), parameters, kMaxSteps);
      if (expected.ran_out) continue;
      for (size_t index = 1; index < history_.versions.size() && !verdict_.wrong; ++index) {
        if (!long_one || index == history_.chosen) Compare(index, parameters, expected);
      }
      return;
    }
  }

  void Compare(size_t index, const Parameters& parameters, const TreeOutcome& expected) {
    const TreeOutcome actual = interpreter_.Run(history_.versions[index], parameters,
                                                kMaxSteps + kMaxWaste * expected.steps);
    const std::string difference = actual.ran_out         ? "it does not end"
                                   : actual.fault.empty() ? Difference(expected, actual)
                                                          : actual.fault;
    verdict_.checked |= !expected.touched.empty();
    if (difference.empty()) return;
    std::vector<std::string> values;
    for (const auto& [symbol, name] : names_.parameters)
      values.push_back(formatv("{0} = {1}", name, parameters.at(symbol)));
    verdict_.wrong = index;
    verdict_.difference = difference + (values.empty() ? "" : ", with " + llvm::join(values, ", "));
  }

  std::string Describe(uint64_t address) const {
    const auto [array, offset] = Location::Of(address);
    const auto name = names_.values.find(history_.arrays[array].base);
    return formatv("byte {0} of '{1}'", offset, name == names_.values.end() ? "?" : name->second);
  }

  std::string Difference(const TreeOutcome& expected, const TreeOutcome& actual) const {
    std::string difference;
    auto compare = [&](uint64_t address, Memory::Byte) {
      const Memory::Byte wanted = expected.memory.Get(address);
      const Memory::Byte got = actual.memory.Get(address);
      if (!difference.empty() || wanted.marks & Memory::kPoison) return;
      if (!(wanted.marks & Memory::kWritten)) {
        difference = "it stores to " + Describe(address) + ", which the source leaves alone";
      } else if (got.marks & Memory::kPoison || got.value != wanted.value) {
        difference = Describe(address) + " gets another value";
      }
    };
    expected.memory.ForEach(Memory::kWritten, compare);
    actual.memory.ForEach(Memory::kWritten, compare);
    if (!difference.empty()) return difference;
    for (const auto [wanted, got] : llvm::zip_equal(expected.results, actual.results)) {
      if (!wanted.poison && (got.poison || got.bits != wanted.bits))
        return "a result of the nest differs";
    }
    uint64_t stray = UINT64_MAX;
    for (const uint64_t address : actual.touched) {
      if (!expected.touched.contains(address)) stray = std::min(stray, address);
    }
    return stray == UINT64_MAX ? "" : "it loads " + Describe(stray) + ", which the source does not";
  }

  const History& history_;
  const Names& names_;
  TreeInterpreter interpreter_;
  Symbols symbols_;
  std::set<Parameters> tried_;
  uint64_t seed_ = 0;
  TreeVerdict verdict_;
};

}  // namespace

TreeVerdict CheckVersions(const History& history, const Names& names) {
  return Checker(history, names).Run();
}

}  // namespace vplan::nest
