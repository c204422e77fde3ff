#include "vplan/interp/nests/run_tree.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/FormatVariadic.h"

namespace vplan::nest {
namespace {

// An address that no polynomial describes falls on one of so many elements.
constexpr uint64_t kIndirectElements = 16;

struct Word {
  uint64_t bits = 0;
  bool poison = false;
};

// One iteration of a tile, or the only one outside tiles.
struct Cell {
  std::vector<Word> symbols;
  bool idle = false;  // It lies outside the range of its lanes.

  Word& operator[](Symbol symbol) {
    if (symbol >= symbols.size()) symbols.resize(symbol + 1, {.poison = true});
    return symbols[symbol];
  }
  void Bind(Symbol index, int64_t value) { (*this)[index] = {static_cast<uint64_t>(value)}; }
};
using Cells = std::vector<Cell>;

// An expression and all that it is computed from, each with the places of its inputs in the list.
using Program = std::vector<std::pair<const Expr*, llvm::SmallVector<unsigned, 3>>>;

unsigned WidthOf(const llvm::Type* type) {
  return type->isPointerTy() ? 64 : type->getScalarSizeInBits();
}

}  // namespace

int64_t EvaluateWith(const Polynomial& polynomial, llvm::function_ref<uint64_t(Symbol)> value_of) {
  uint64_t sum = 0;
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    uint64_t term = coefficient;
    for (const Symbol symbol : monomial) term *= value_of(symbol);
    sum += term;
  }
  return static_cast<int64_t>(sum);
}

Location Location::Of(uint64_t address) {
  return {static_cast<unsigned>(Memory::ArenaOf(address)),
          static_cast<int64_t>(address % Memory::kArenaBytes - Memory::kArenaBytes / 2)};
}

uint64_t Location::address() const {
  return array * Memory::kArenaBytes + (Memory::kArenaBytes / 2 + offset) % Memory::kArenaBytes;
}

class TreeInterpreter::Machine {
 public:
  Machine(TreeInterpreter& interpreter, uint64_t max_steps)
      : arrays_(interpreter.arrays_), numbers_(interpreter.numbers_), max_steps_(max_steps) {}

  TreeOutcome Run(const Version& version, const Parameters& parameters) {
    Cells cells(1);
    for (const auto [symbol, value] : parameters) cells.front().Bind(symbol, value);
    Run(version.body, cells);
    for (const Expr* result : version.results) {
      const Word word = Evaluate(result, cells.front());
      outcome_.results.push_back({llvm::APInt(64, word.bits), word.poison});
    }
    return std::move(outcome_);
  }

 private:
  void Fail(const std::string& fault) {
    if (outcome_.fault.empty()) outcome_.fault = fault;
  }

  bool GoesOn(const Cells& cells) {
    outcome_.steps += cells.size();
    outcome_.ran_out = outcome_.steps > max_steps_;
    return !outcome_.ran_out && outcome_.fault.empty();
  }

  int64_t Evaluate(const Polynomial& polynomial, Cell& cell) {
    return EvaluateWith(polynomial, [&](Symbol symbol) {
      if (cell[symbol].poison) Fail("it uses an index outside its loop");
      return cell[symbol].bits;
    });
  }

  std::pair<int64_t, int64_t> RangeOf(const Node& loop, Cell& cell) {
    std::pair<int64_t, int64_t> range = {INT64_MIN, INT64_MAX};
    for (const Polynomial& bound : loop.lower)
      range.first = std::max(range.first, Evaluate(bound, cell));
    for (const Polynomial& bound : loop.upper)
      range.second = std::min(range.second, Evaluate(bound, cell));
    return range;
  }

  // What `find` gives for each of the cells, which must all take the same way.
  auto Agreed(Cells& cells, auto find) {
    const auto first = find(cells.front());
    if (llvm::any_of(cells, [&](Cell& cell) { return find(cell) != first; }))
      Fail("the iterations of a tile take different ways");
    return first;
  }

  // Null if the access does not happen. `inputs` are the pointer and the mask, if it has them.
  std::optional<uint64_t> AddressOf(const Access& access, llvm::ArrayRef<Word> inputs, Cell& cell) {
    const Array& array = arrays_[access.array];
    if ((access.mask && !inputs.back().bits) || (cell.idle && array.base)) return std::nullopt;
    const int64_t offset =
        access.pointer
            ? static_cast<int64_t>(inputs.front().bits % kIndirectElements) * access.bytes
            : Evaluate(access.offset, cell);
    const uint64_t address = Location{access.array, offset}.address();
    if (array.base) {
      outcome_.touched.insert(address);
    } else if (offset < 0 || offset + access.bytes > array.scratch_bytes) {
      Fail(llvm::formatv("it touches byte {0} of {1} bytes of scratch space", offset,
                         array.scratch_bytes));
    }
    return address;
  }

  Word Load(const Access& access, llvm::ArrayRef<Word> inputs, Cell& cell) {
    const std::optional<uint64_t> address = AddressOf(access, inputs, cell);
    const bool is_scratch = !arrays_[access.array].base;
    if (!address || (is_scratch && !(scratch_.Get(*address).marks & Memory::kWritten)))
      return {.poison = true};
    const Lane lane = (is_scratch ? scratch_ : outcome_.memory).Load(*address, 8 * access.bytes);
    return {lane.AsUnsigned(), lane.poison};
  }

  Word Digest(const llvm::Value* source, llvm::ArrayRef<Word> inputs) {
    Word word = {Mix(0, numbers_.try_emplace(source, numbers_.size()).first->second)};
    for (const Word& input : inputs)
      word = {Mix(word.bits, input.bits), word.poison || input.poison};
    return word;
  }

  Word Compute(const Expr& expr, llvm::ArrayRef<Word> inputs, Cell& cell) {
    switch (expr.kind) {
      case Expr::Kind::kInvariant:
        if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(expr.source))
          return {constant->getZExtValue()};
        return llvm::isa<llvm::UndefValue>(expr.source) ? Word{.poison = true}
                                                        : Digest(expr.source, {});
      case Expr::Kind::kIndex:
        return {static_cast<uint64_t>(Evaluate(expr.polynomial, cell))};
      case Expr::Kind::kVariable:
        return cell[expr.variable];
      case Expr::Kind::kLoad:
        return Load(expr.access, inputs, cell);
      case Expr::Kind::kOperation:
        return Digest(expr.source, inputs);
      case Expr::Kind::kSelect: {
        const Word& chosen = inputs[inputs[0].bits ? 1 : 2];
        return {chosen.bits, chosen.poison || inputs[0].poison};
      }
      case Expr::Kind::kNot:
        return {~inputs[0].bits, inputs[0].poison};
      case Expr::Kind::kTest:
        return {static_cast<int64_t>(inputs[0].bits) >= 0};
    }
    llvm_unreachable("not an expression");
  }

  Word Evaluate(const Expr* root, Cell& cell) {
    Program& program = programs_[root];
    if (program.empty()) {
      llvm::DenseMap<const Expr*, unsigned> places;
      for (const Expr* expr : Reach({root})) {
        places[expr] = program.size();
        program.emplace_back(expr, Program::value_type::second_type());
        for (const Expr* input : expr->Inputs()) program.back().second.push_back(places.at(input));
      }
    }
    outcome_.steps += program.size();
    llvm::SmallVector<Word, 32> words;
    for (const auto& [expr, places] : program) {
      llvm::SmallVector<Word, 4> inputs;
      for (const unsigned place : places) inputs.push_back(words[place]);
      words.push_back(Compute(*expr, inputs, cell));
      words.back().bits &= llvm::maskTrailingOnes<uint64_t>(WidthOf(expr->type));
    }
    return words.back();
  }

  llvm::SmallVector<Word, 2> InputsOf(const Access& access, Cell& cell) {
    llvm::SmallVector<Word, 2> inputs;
    for (const Expr* input : {access.pointer, access.mask}) {
      if (input) inputs.push_back(Evaluate(input, cell));
    }
    return inputs;
  }

  void RunStore(const Node& store, Cells& cells) {
    const Access& access = store.access;
    llvm::SmallVector<std::pair<uint64_t, Word>> stores;
    for (Cell& cell : cells) {
      const Word value = Evaluate(store.value, cell);
      if (const auto address = AddressOf(access, InputsOf(access, cell), cell))
        stores.emplace_back(*address, value);
    }
    Memory& memory = arrays_[access.array].base ? outcome_.memory : scratch_;
    for (const auto& [address, value] : stores) {
      memory.Store(address, {llvm::APInt(8 * access.bytes, value.bits), value.poison},
                   Memory::kWritten);
    }
  }

  // Gives the variables of `loop` their `value`s, all at once.
  void Carry(const Node& loop, const Expr* Carried::* value, Cells& cells) {
    for (Cell& cell : cells) {
      for (const Carried& carried : loop.carried) {
        const Word word = Evaluate(carried.*value, cell);
        cell[carried.after] = word;
      }
      for (const Carried& carried : loop.carried) {
        const Word word = cell[carried.after];
        cell[carried.inside] = word;
      }
    }
  }

  void RunLoop(const Node& loop, Cells& cells) {
    auto [from, to] = Agreed(cells, [&](Cell& cell) { return RangeOf(loop, cell); });
    if (loop.schedule.kind == Schedule::Kind::kBlocks) to = std::max(to, from + 1);
    const bool backward =
        loop.independent && loop.IsInnermost() && loop.carried.empty() && loop.schedule.step == 1;
    Carry(loop, &Carried::start, cells);
    for (int64_t index = from; index < to && GoesOn(cells); index += loop.schedule.step) {
      for (Cell& cell : cells) cell.Bind(loop.symbol, backward ? to - 1 - (index - from) : index);
      Run(loop.body, cells);
      Carry(loop, &Carried::next, cells);
    }
    for (Cell& cell : cells) cell[loop.symbol].poison = true;
  }

  // The rows past the end repeat the last one.
  void RunRows(const Node& loop, Cells& outside) {
    const auto [from, to] = RangeOf(loop, outside.front());
    Cells rows(loop.schedule.step, outside.front());
    for (int64_t first = from; first < to && GoesOn(rows); first += loop.schedule.step) {
      for (auto [row, cell] : llvm::enumerate(rows))
        cell.Bind(loop.symbol, std::min<int64_t>(first + row, to - 1));
      Run(loop.body, rows);
    }
  }

  void RunLanes(const Node& loop, Cells& rows) {
    const Schedule& schedule = loop.schedule;
    std::vector<std::pair<int64_t, int64_t>> ranges;
    Cells cells;
    int64_t from = INT64_MAX;
    int64_t to = INT64_MIN;
    for (Cell& row : rows) {
      ranges.push_back(RangeOf(loop, row));
      from = std::min(from, ranges.back().first);
      to = std::max(to, ranges.back().second);
      cells.insert(cells.end(), schedule.step, row);
    }
    if (from >= to) return;
    if (schedule.origin) {
      const int64_t origin = Evaluate(*schedule.origin, rows.front());
      from = origin + llvm::divideFloorSigned(from - origin, schedule.padding) * schedule.padding;
      to = origin + llvm::divideCeilSigned(to - origin, schedule.padding) * schedule.padding;
    }
    for (int64_t first = from; first < to && GoesOn(cells); first += schedule.step) {
      for (auto [number, cell] : llvm::enumerate(cells)) {
        const int64_t index = first + static_cast<int64_t>(number % schedule.step);
        const auto [low, high] = ranges[number / schedule.step];
        cell.Bind(loop.symbol, index);
        cell.idle = index < low || index >= high;
      }
      Run(loop.body, cells);
    }
  }

  void Run(const Nodes& nodes, Cells& cells) {
    for (const Node& node : nodes) {
      if (node.Is(Node::Kind::kStore)) {
        RunStore(node, cells);
      } else if (node.Is(Node::Kind::kLoad)) {
        for (Cell& cell : cells) {
          const Word word = Load(node.access, InputsOf(node.access, cell), cell);
          cell[node.symbol] = word;
        }
      } else if (node.Is(Node::Kind::kIf)) {
        auto holds = [&](Cell& cell) {
          return llvm::all_of(node.condition,
                              [&](const Polynomial& each) { return Evaluate(each, cell) >= 0; });
        };
        if (Agreed(cells, holds)) Run(node.body, cells);
      } else if (node.schedule.kind == Schedule::Kind::kRows) {
        RunRows(node, cells);
      } else if (node.schedule.kind == Schedule::Kind::kLanes) {
        RunLanes(node, cells);
      } else {
        RunLoop(node, cells);
      }
    }
  }

  const std::vector<Array>& arrays_;
  llvm::DenseMap<const llvm::Value*, uint64_t>& numbers_;
  const uint64_t max_steps_;
  llvm::DenseMap<const Expr*, Program> programs_;
  Memory scratch_;
  TreeOutcome outcome_;
};

TreeOutcome TreeInterpreter::Run(const Version& version, const Parameters& parameters,
                                 uint64_t max_steps) {
  return Machine(*this, max_steps).Run(version, parameters);
}

}  // namespace vplan::nest
