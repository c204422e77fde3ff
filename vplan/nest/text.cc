#include "vplan/nest/text.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

namespace vplan::nest {
namespace {

using llvm::formatv;

// A longer expression gets a line of its own.
constexpr size_t kLongestOperand = 48;

class Printer {
 public:
  Printer(const std::vector<Array>& arrays, const Names& names)
      : arrays_(arrays), names_(names), symbols_(names.parameters) {
    for (const auto& [symbol, name] : symbols_) taken_.insert(name);
    for (const auto [number, array] : llvm::enumerate(arrays)) {
      if (array.table) symbols_[array.table->pitch] = "pitch(" + ArrayName(number) + ")";
      if (array.base) taken_.insert(ArrayName(number));
    }
  }

  std::string Print(const Version& version) {
    Print(version.body);
    for (const Expr* result : version.results) Line("result = " + Value(result));
    return std::move(text_);
  }

  std::vector<std::string> Describe(const Guard& guard) {
    std::vector<std::string> tests;
    for (const auto& [a, b] : guard.apart)
      tests.push_back(ArrayName(a.array) + " and " + ArrayName(b.array) + " do not overlap");
    for (const Guard::Extent& rows : guard.rows) {
      if (arrays_[rows.array].written)
        tests.push_back("the rows of " + ArrayName(rows.array) + " lie in ascending order");
    }
    for (const Polynomial& inequality : guard.inequalities) tests.push_back(Relation(inequality));
    for (const Expr* condition : guard.conditions) tests.push_back(Value(condition) + " holds");
    std::vector<std::string> parameters;
    for (const Symbol parameter : guard.parameters) parameters.push_back(symbols_[parameter]);
    if (!parameters.empty())
      tests.push_back(
          formatv("0 <= {0} < 2^{1}", llvm::join(parameters, ", "), guard.parameter_bits));
    return tests;
  }

 private:
  void Line(const std::string& line) { text_ += std::string(2 * depth_, ' ') + line + "\n"; }

  std::string Fresh(const std::string& stem, bool numbered) {
    std::string name = numbered ? stem + "1" : stem;
    for (unsigned number = 2; !taken_.insert(name).second; ++number)
      name = stem + std::to_string(number);
    return name;
  }

  std::string NameOf(const llvm::Value* value) const {
    const auto found = names_.values.find(value);
    return found == names_.values.end() ? "?" : found->second;
  }

  std::string ArrayName(unsigned array) {
    std::string& name = array_names_[array];
    if (!name.empty()) return name;
    if (const std::optional<RowTable>& table = arrays_[array].table)
      return name = "*" + ArrayName(table->array);
    return name = arrays_[array].base ? NameOf(arrays_[array].base) : Fresh("scratch", true);
  }

  // The terms of `sign`, each made positive.
  std::vector<std::string> Terms(const Polynomial& polynomial, int sign) {
    // The longest strides come first.
    auto sorted = llvm::to_vector(polynomial.terms());
    std::ranges::sort(sorted, std::greater(), [](const auto& term) {
      return std::tuple(term.first.size(), llvm::AbsoluteValue(term.second), term.first);
    });
    std::vector<std::string> terms;
    for (const auto& [monomial, coefficient] : sorted) {
      if ((coefficient < 0) != (sign < 0)) continue;
      std::vector<std::string> factors;
      const uint64_t size = llvm::AbsoluteValue(coefficient);
      if (size != 1 || monomial.empty()) factors.push_back(std::to_string(size));
      // Indices come before the parameters that scale them.
      for (const bool is_parameter : {false, true}) {
        for (const Symbol symbol : monomial) {
          if (names_.parameters.contains(symbol) == is_parameter)
            factors.push_back(symbols_[symbol]);
        }
      }
      terms.push_back(llvm::join(factors, "*"));
    }
    return terms;
  }

  std::string Sum(const Polynomial& polynomial) {
    std::string text = llvm::join(Terms(polynomial, 1), " + ");
    for (const std::string& term : Terms(polynomial, -1))
      text += (text.empty() ? "-" : " - ") + term;
    return text.empty() ? "0" : text;
  }

  std::string Relation(const Polynomial& inequality) {
    auto side = [&](int sign) {
      const std::string text = llvm::join(Terms(inequality, sign), " + ");
      return text.empty() ? "0" : text;
    };
    return side(1) + " >= " + side(-1);
  }

  std::string Bound(const char* pick, const std::vector<Polynomial>& bounds) {
    const auto texts = llvm::map_range(bounds, [&](const Polynomial& bound) { return Sum(bound); });
    return bounds.size() == 1 ? Sum(bounds.front())
                              : formatv("{0}({1})", pick, llvm::join(texts, ", ")).str();
  }

  std::string Element(const Access& access) {
    if (access.pointer) return "*" + Operand(access.pointer);
    std::string array = ArrayName(access.array);
    Polynomial offset = access.offset;
    if (const std::optional<RowTable>& table = arrays_[access.array].table) {
      array = ArrayName(table->array) + "[" + Sum(offset.CoefficientOf(table->pitch)) + "]";
      offset = Substitute(offset, table->pitch, {});
    }
    Polynomial index;
    for (const auto& [monomial, bytes] : offset.terms()) {
      if (bytes % access.bytes != 0) return array + "[byte " + Sum(offset) + "]";
      index = index + Polynomial(bytes / access.bytes, monomial);
    }
    return array + "[" + Sum(index) + "]";
  }

  std::string Condition(const Access& access) {
    return access.mask ? " if " + Value(access.mask) : "";
  }

  // The texts of its inputs are known.
  std::pair<std::string, bool> Compose(const Expr& expr) {
    auto operand = [&](size_t index) { return Operand(expr.operands[index]); };
    switch (expr.kind) {
      case Expr::Kind::kInvariant:
        return {NameOf(expr.source), true};
      case Expr::Kind::kIndex:
        return {Sum(expr.polynomial), expr.polynomial.terms().size() < 2};
      case Expr::Kind::kVariable:
        return {symbols_[expr.variable], true};
      case Expr::Kind::kLoad:
        return {Element(expr.access) + Condition(expr.access), !expr.access.mask};
      case Expr::Kind::kSelect:
        return {operand(0) + " ? " + operand(1) + " : " + operand(2), false};
      case Expr::Kind::kNot:
        return {"!" + operand(0), true};
      case Expr::Kind::kTest:
        return {operand(0) + " >= 0", false};
      case Expr::Kind::kOperation:
        break;
    }
    const std::string name = NameOf(expr.source);
    if (expr.operands.size() == 2 && !llvm::isAlpha(name.front()))
      return {operand(0) + " " + name + " " + operand(1), false};
    const auto arguments =
        llvm::map_range(expr.operands, [&](const Expr* each) { return values_[each].first; });
    return {name + "(" + llvm::join(arguments, ", ") + ")", true};
  }

  std::string Operand(const Expr* expr) {
    const std::string text = Value(expr);
    return values_[expr].second ? text : "(" + text + ")";
  }

  // This may first print lines for long parts, so that no text grows with the paths to a value.
  std::string Value(const Expr* root) {
    if (const auto found = values_.find(root); found != values_.end()) return found->second.first;
    for (const Expr* expr : Reach({root})) {
      if (values_.contains(expr)) continue;
      std::pair<std::string, bool> text = Compose(*expr);
      if (expr != root && text.first.size() > kLongestOperand) {
        const std::string name = Fresh("t", true);
        Line(name + " = " + text.first);
        text = {name, true};
      }
      values_[expr] = std::move(text);
    }
    return values_[root].first;
  }

  static std::string Manner(const Node& loop) {
    const Schedule& schedule = loop.schedule;
    switch (schedule.kind) {
      case Schedule::Kind::kBlocks:
        return formatv(", in blocks of {0}", schedule.step);
      case Schedule::Kind::kRows:
        return formatv(", {0} rows at once", schedule.step);
      case Schedule::Kind::kLanes:
        return formatv(", {0} lanes at once", schedule.step);
      default:
        return "";
    }
  }

  void PrintLoop(const Node& loop) {
    const auto source = names_.indices.find(loop.source);
    std::string stem = source == names_.indices.end() ? "i" : source->second;
    if (loop.schedule.kind == Schedule::Kind::kBlocks) stem += "_block";
    const std::string index = Fresh(stem, false);
    std::string heading = formatv("for {0} = {1} to {2}{3}", index, Bound("max", loop.lower),
                                  Bound("min", loop.upper), Manner(loop));
    for (const Carried& carried : loop.carried) {
      const std::string start = Value(carried.start);
      symbols_[carried.inside] = symbols_[carried.after] = Fresh("s", true);
      heading += (&carried == &loop.carried.front() ? ", with " : ", ") + symbols_[carried.inside] +
                 " = " + start;
    }
    Line(heading);
    symbols_[loop.symbol] = index;
    Indented([&] {
      Print(loop.body);
      // All take their next values at once.
      std::vector<std::string> variables;
      std::vector<std::string> nexts;
      for (const Carried& carried : loop.carried) {
        variables.push_back(symbols_[carried.inside]);
        nexts.push_back(Value(carried.next));
      }
      if (!nexts.empty()) Line(llvm::join(variables, ", ") + " = " + llvm::join(nexts, ", "));
    });
    taken_.erase(index);
  }

  // A text holds only in the scope that it was made in.
  void Indented(llvm::function_ref<void()> print) {
    const auto outside = std::exchange(values_, decltype(values_)());
    ++depth_;
    print();
    --depth_;
    values_ = outside;
  }

  void Print(const Nodes& nodes) {
    for (const Node& node : nodes) {
      if (node.IsLoop()) {
        PrintLoop(node);
      } else if (node.Is(Node::Kind::kIf)) {
        const auto tests =
            llvm::map_range(node.condition, [&](const Polynomial& each) { return Relation(each); });
        Line("if " + llvm::join(tests, " and "));
        Indented([&] { Print(node.body); });
      } else {
        const std::string place = Element(node.access);
        const std::string condition = Condition(node.access);
        if (node.value) {
          Line(place + " = " + Value(node.value) + condition);
        } else {
          symbols_[node.symbol] = Fresh("x", true);
          Line(symbols_[node.symbol] + " = " + place + condition);
        }
      }
    }
  }

  const std::vector<Array>& arrays_;
  const Names& names_;
  std::map<Symbol, std::string> symbols_;
  std::map<unsigned, std::string> array_names_;
  llvm::StringSet<> taken_;
  // With whether the text needs no parentheses.
  llvm::DenseMap<const Expr*, std::pair<std::string, bool>> values_;
  size_t depth_ = 0;
  std::string text_;
};

}  // namespace

std::string PrintVersion(const Version& version, const std::vector<Array>& arrays,
                         const Names& names) {
  return Printer(arrays, names).Print(version);
}

std::vector<std::string> DescribeGuard(const Guard& guard, const std::vector<Array>& arrays,
                                       const Names& names) {
  return Printer(arrays, names).Describe(guard);
}

}  // namespace vplan::nest
