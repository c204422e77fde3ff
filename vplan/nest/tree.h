// A loop nest as a tree: counted loops, whose bounds and addresses are polynomials in the indices
// of the loops around them. A plan has one vector loop and keeps its nest's order. A tree has no
// control flow to repair, so its loops can be swapped, cut up and tiled.

#ifndef VPLAN_NEST_TREE_H_
#define VPLAN_NEST_TREE_H_

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "llvm/ADT/STLFunctionalExtras.h"
#include "vplan/ir/opcode.h"
#include "vplan/nest/inequalities.h"

namespace llvm {
class Loop;
class Type;
class Value;
}  // namespace llvm

namespace vplan::nest {

using Symbols = std::set<Symbol>;
struct Expr;

// A load or a store. Pointers to LLVM's values and loops are handles, here and below: only the
// frontend and codegen look behind them.
struct Access {
  unsigned array = 0;
  Polynomial offset;  // In bytes, from the array's base.
  // Two accesses of an array meet only if all of these are equal. The first counts bytes, and is
  // equal if the bytes overlap. Empty if nothing is known.
  std::vector<Polynomial> subscripts;
  const Expr* pointer = nullptr;  // The address, where no `offset` describes it.
  const Expr* mask = nullptr;
  llvm::Type* type = nullptr;
  int64_t bytes = 0;
  llvm::Value* source = nullptr;
  bool movable = false;  // It may run in other iterations of its loop: a load earlier, else later.

  Polynomial Stride(Symbol index) const { return offset.CoefficientOf(index); }
  bool IsConsecutive(Symbol index) const { return Stride(index) == Polynomial(bytes); }
  bool IsReversed(Symbol index) const { return Stride(index) == Polynomial(-bytes); }
  bool WalksRow(Symbol index) const { return IsConsecutive(index) || IsReversed(index); }
  bool VariesWith(const Symbols& symbols) const;
  bool SamePlace(const Access& other) const;
  Access With(Symbol index, const Polynomial& value) const;
};

// A value. It has no place in the tree, and may be computed wherever its symbols are known.
struct Expr {
  enum class Kind : uint8_t {
    kInvariant,  // `source`, from outside the nest.
    kIndex,      // `polynomial`, truncated.
    kVariable,
    kLoad,       // From memory that does not change while the value is in use.
    kOperation,  // What the instruction `source` does, which cannot trap. It may set `errno`.
    kSelect,
    kNot,
    kTest,  // Whether its operand, an index of 64 bits, is at least 0.
  };

  Kind kind;
  llvm::Type* type = nullptr;
  std::vector<const Expr*> operands;
  llvm::Value* source = nullptr;
  Polynomial polynomial;
  Symbol variable = 0;
  Access access;
  Opcode opcode = Opcode::kFreeze;  // What a plan would call an operation.
  unsigned intrinsic = 0;
  bool associative = false;  // A cycle through it may be computed in any order.
  Symbols symbols;           // All that it depends on.

  bool Is(Kind wanted) const { return kind == wanted; }
  bool Uses(Symbol symbol) const { return symbols.contains(symbol); }
  bool UsesAny(const Symbols& wanted) const;
  // The operands, and those of `access`.
  std::vector<const Expr*> Inputs() const;
};

// A variable that a loop carries. `inside` is `start` in the first iteration, and then what `next`
// was at the end of the one before. `after` is what it would be in the one after the last.
struct Carried {
  Symbol inside;
  Symbol after;
  const Expr* start;
  const Expr* next;
};

// How the iterations of a loop are grouped.
struct Schedule {
  enum class Kind : uint8_t {
    kInOrder,
    kFew,     // In order, and too few for vectors.
    kBlocks,  // The index moves by `step`, and takes its first value even if there is none.
    kRows,    // `step` iterations run in lockstep. A loop of lanes is inside.
    kLanes,   // `step` iterations run in lockstep, as vectors of `vf` lanes.
  };
  Kind kind = Kind::kInOrder;
  int64_t step = 1;
  unsigned vf = 1;
  // Of lanes that use scratch space: the range is rounded outward, to `origin` plus multiples of
  // `padding`. The added lanes touch nothing but scratch space.
  std::optional<Polynomial> origin;
  int64_t padding = 0;
};

struct Node {
  enum class Kind : uint8_t { kLoop, kIf, kLoad, kStore };
  Kind kind;

  Symbol symbol = 0;  // A loop's index, or the variable that a load defines.
  // A loop runs from the greatest of `lower` to just below the least of `upper`.
  std::vector<Polynomial> lower;
  std::vector<Polynomial> upper;
  std::vector<Carried> carried;
  Schedule schedule;
  bool independent = false;  // No iteration touches memory that another writes.
  const llvm::Loop* source = nullptr;
  Inequalities condition;  // Of an `if`, whose variables end with it.
  std::vector<Node> body;

  Access access;
  const Expr* value = nullptr;  // What is stored.

  bool Is(Kind wanted) const { return kind == wanted; }
  bool IsLoop() const { return kind == Kind::kLoop; }
  bool IsAccess() const { return kind == Kind::kLoad || kind == Kind::kStore; }
  bool IsInnermost() const;
  // What holds in the body.
  Inequalities Domain() const;
  // Null unless the loop has one bound on either side.
  std::optional<Polynomial> Count() const;
  // The expressions of the node itself, without those of its body.
  std::vector<const Expr*> Roots() const;
};
using Nodes = std::vector<Node>;

// A matrix that is reached through pointers to its rows, as a `float**` is. Its offsets pretend
// that the rows lie `pitch` bytes apart, and the guard sets that to the least distance between two.
struct RowTable {
  unsigned array;  // That of the pointers.
  int64_t entry_bytes;
  Symbol pitch;
};

struct Array {
  llvm::Value* base = nullptr;  // Null for scratch space. With a table, some pointer to a row.
  std::optional<RowTable> table;
  int64_t scratch_bytes = 0;
  bool written = false;
};

// What must hold for a tree to mean what its source does. It is tested once, before the nest.
struct Guard {
  // An array's bytes lie between the least of `first` and the greatest of `end`.
  struct Extent {
    unsigned array;
    std::vector<Polynomial> first;
    std::vector<Polynomial> end;
  };
  // The rows of an array with a table that the nest reaches. Its other extent starts from each row.
  std::vector<Extent> rows;
  Symbols parameters;  // Each is at least 0 and below 2^parameter_bits, so that nothing overflows.
  unsigned parameter_bits = 0;
  Inequalities inequalities;
  std::vector<const Expr*> conditions;
  std::vector<std::pair<Extent, Extent>> apart;
  std::vector<const Expr*> steady;  // Loads whose values were taken before the nest.
};

class Tree {
 public:
  Tree() = default;
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  Symbol NewSymbol() { return symbols_++; }
  const Expr* Add(Expr expr);
  const Expr* Variable(Symbol symbol, llvm::Type* type);
  const Expr* Load(Access access);
  const Expr* Poison(llvm::Type* type);
  // An element of a new array in scratch space.
  Access Scratch(llvm::Type* type, const Polynomial& element, int64_t elements);

  // Replaces each expression, operands first, by what `change` gives for it.
  using Change = llvm::function_ref<const Expr*(const Expr*)>;
  void Rewrite(Node& node, Change change);
  void Replace(Node& node, const Expr* old, const Expr* replacement);
  void Define(Node& node, Symbol variable, const Expr* value);
  // Puts `value` for an index in addresses, bounds and values.
  void Substitute(Node& node, Symbol index, const Polynomial& value);

  Nodes body;
  std::vector<const Expr*> results;  // What the code after the nest uses.
  std::vector<Array> arrays;
  Guard guard;

 private:
  Symbol symbols_ = 0;
  std::deque<Expr> exprs_;
};

Node LoadNode(Symbol variable, Access access);
Node StoreNode(Access access, const Expr* value);
Node LoopNode(Symbol index, std::vector<Polynomial> lower, std::vector<Polynomial> upper,
              Nodes body, Schedule schedule = {});
Node IfNode(Inequalities condition, Nodes body);

// Each node before its body.
void ForEachNode(const Node& node, llvm::function_ref<void(const Node&)> visit);
void ForEachNode(Node& node, llvm::function_ref<void(Node&)> visit);
// All that `roots` are computed from, once each, operands first.
std::vector<const Expr*> Reach(const std::vector<const Expr*>& roots);
// These three look into bodies too.
std::vector<const Expr*> ExprsIn(const Node& node);
std::vector<const Access*> AccessesIn(const Node& node);
Symbols SymbolsIn(const Node& node);
// The variables that a node defines for those after it.
Symbols DefinedBy(const Node& node);

}  // namespace vplan::nest

#endif  // VPLAN_NEST_TREE_H_
