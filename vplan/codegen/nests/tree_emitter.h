#ifndef VPLAN_CODEGEN_NESTS_TREE_EMITTER_H_
#define VPLAN_CODEGEN_NESTS_TREE_EMITTER_H_

#include <map>
#include <optional>
#include <vector>

#include "llvm/IR/IRBuilder.h"
#include "vplan/nest/tree.h"

namespace vplan::nest {

// Emits nodes and expressions. Within a tile, each runs for all rows and lanes before the next.
class TreeEmitter {
 public:
  using Value = llvm::Value;
  using Values = std::vector<Value*>;

  // New blocks go before `end`.
  TreeEmitter(const Tree& tree, const llvm::Loop& root, llvm::IRBuilder<>& builder,
              llvm::BasicBlock& end)
      : tree_(tree), root_(root), builder_(builder), end_(end) {}

  void Bind(Symbol symbol, Value* value) { scope_.symbols[symbol] = {value}; }
  // Once the guard has passed: makes the scratch space, and tells LLVM that the arrays are apart.
  void OpenArrays();
  void CloseArrays();

  void Emit(const Nodes& nodes);
  Value* Evaluate(const Polynomial& polynomial, unsigned row = 0);
  Value* Least(const std::vector<Polynomial>& values, unsigned row = 0);
  Value* Greatest(const std::vector<Polynomial>& values, unsigned row = 0);
  Value* Scalar(const Expr* expr) { return Get(expr, {}); }

 private:
  // One register of a tile.
  struct Cell {
    unsigned row = 0;
    unsigned part = 0;
    auto operator<=>(const Cell&) const = default;
  };

  // A step of a loop of lanes.
  struct Lanes {
    Symbol index;
    unsigned vf;
    unsigned parts;
    Value* first;
    Values low;  // The range of each row, and then that of them all.
    Values high;
    Value* is_full;
    enum class Fill : uint8_t { kUnknown, kFull, kPartial } fill = Fill::kUnknown;
  };

  // What is known at the insertion point. A block that others may bypass works on a copy.
  struct Scope {
    std::map<Symbol, Values> symbols;  // One value, or one for each cell.
    std::map<std::pair<const Expr*, Cell>, Value*> values;
    std::map<std::pair<Polynomial, unsigned>, Value*> sums;
    std::map<Value*, Value*> splats;
    std::map<std::pair<unsigned, Value*>, Value*> row_pointers;
    std::map<Cell, Value*> edges;
    std::map<std::pair<const Access*, Cell>, Value*> loaded;  // Ahead, to be transposed.
    unsigned rows = 1;
    std::optional<Lanes> lanes;
    Symbols by_row;  // The symbols that differ between rows.
    Symbols by_lane;
  };

  using LoopBody = llvm::function_ref<Values(Value* index, const Values& carried)>;

  // nodes.cc
  void Emit(const Node& node);
  void EmitLoop(const Node& loop);
  Values EmitIteration(const Node& loop, Value* index, const Values& carried);
  Values EmitTransposing(const Node& loop, Value*& from, Value* to, const Values& carried);
  void EmitRows(const Node& loop);
  void EmitLanes(const Node& loop);
  void EmitFullOrPartial(const Nodes& nodes);
  bool HasEdges(const Node& node) const;
  void BindVariables(const Node& loop, Symbol Carried::* which, const Values& values);
  Values Loop(const Node& loop, Value* from, Value* to, int64_t step, const Values& starts,
              LoopBody body);
  void MarkLoop(const Node& loop, llvm::Instruction& latch, llvm::BasicBlock& header);
  void Branch(Value* condition, llvm::function_ref<void()> then,
              llvm::function_ref<void()> otherwise = nullptr);
  llvm::BasicBlock* NewBlock(const llvm::Twine& name);

  // values.cc
  std::vector<Cell> Cells(bool by_row = true, bool by_lane = true) const;
  Value* SymbolAt(Symbol symbol, Cell cell) const;
  Values GetAll(const Expr* expr);
  Value* Get(const Expr* expr, Cell cell);
  Value* GetWide(const Expr* expr, Cell cell);
  Value* Compute(const Expr& expr, Cell cell);
  Value* Imitate(const Expr& expr, Cell cell);
  Value* CallInLanes(const Expr& expr, Cell cell);
  Value* Splat(Value* value);
  Value* Offsets(llvm::Type* type, unsigned part);
  llvm::Type* Wide(llvm::Type* type) const;
  Value* Min(Value* a, Value* b);
  Value* Max(Value* a, Value* b);

  // accesses.cc
  bool IsScratch(const Access& access) const { return !tree_.arrays[access.array].base; }
  bool IsPartial(const Access& access) const;
  Value* Load(const Access& access, Cell cell);
  void Store(const Access& access, Value* value, Cell cell);
  Value* Address(const Access& access, Cell cell);
  Value* LaneAddress(const Access& access, Cell cell, unsigned lane);
  Value* Addresses(const Access& access, Cell cell);
  Value* Mask(const Access& access, Cell cell, unsigned range);
  Value* LoadRow(const RowTable& table, Value* number);
  Value* Edge(Cell cell, unsigned range);
  unsigned RangeOf(bool by_row, Cell cell) const;
  llvm::Align AlignOf(const Access& access) const;
  Value* Annotate(llvm::Instruction* instruction, const Access& access);
  // From `count` consecutive elements for each lane to a vector for each element, and back.
  Values LoadTransposed(const Access& access, Cell cell, Symbol index, unsigned count);
  void StoreTransposed(const Access& access, Cell cell, Symbol index, Values vectors);

  const Tree& tree_;
  const llvm::Loop& root_;
  llvm::IRBuilder<>& builder_;
  llvm::BasicBlock& end_;
  Scope scope_;
  Values bases_;
  std::vector<llvm::Metadata*> alias_scopes_;
  Value* stack_ = nullptr;
  // The values of the stores that wait to be transposed.
  std::map<std::pair<const Access*, Cell>, Values> held_;
};

}  // namespace vplan::nest

#endif  // VPLAN_CODEGEN_NESTS_TREE_EMITTER_H_
