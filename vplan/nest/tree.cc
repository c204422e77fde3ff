#include "vplan/nest/tree.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Constants.h"

namespace vplan::nest {
namespace {

void AddSymbols(const Polynomial& polynomial, Symbols& symbols) {
  for (const auto& [monomial, coefficient] : polynomial.terms())
    symbols.insert(monomial.begin(), monomial.end());
}

class Rewriter {
 public:
  Rewriter(Tree& tree, Tree::Change change) : tree_(tree), change_(change) {}

  void Update(Node& node) {
    Update(node.access);
    Update(node.value);
    for (Carried& carried : node.carried) {
      Update(carried.start);
      Update(carried.next);
    }
    for (Node& child : node.body) Update(child);
  }

 private:
  void Update(Access& access) {
    Update(access.pointer);
    Update(access.mask);
  }

  void Update(const Expr*& expr) {
    if (!expr) return;
    if (!done_.contains(expr)) {
      Expr copy = *expr;
      for (const Expr*& operand : copy.operands) Update(operand);
      Update(copy.access);
      const Expr* result = change_(copy.Inputs() == expr->Inputs() ? expr : tree_.Add(copy));
      done_[expr] = result;
    }
    expr = done_[expr];
  }

  Tree& tree_;
  Tree::Change change_;
  llvm::DenseMap<const Expr*, const Expr*> done_;
};

}  // namespace

bool Access::SamePlace(const Access& other) const {
  return !pointer && !other.pointer && array == other.array && offset == other.offset &&
         subscripts == other.subscripts && type == other.type;
}

bool Access::VariesWith(const Symbols& symbols) const {
  return llvm::any_of(symbols, [&](Symbol symbol) { return Mentions(offset, symbol); }) ||
         (mask && mask->UsesAny(symbols)) || (pointer && pointer->UsesAny(symbols));
}

Access Access::With(Symbol index, const Polynomial& value) const {
  Access moved = *this;
  moved.offset = Substitute(offset, index, value);
  for (Polynomial& subscript : moved.subscripts) subscript = Substitute(subscript, index, value);
  return moved;
}

bool Expr::UsesAny(const Symbols& wanted) const {
  return llvm::any_of(symbols, [&](Symbol symbol) { return wanted.contains(symbol); });
}

std::vector<const Expr*> Expr::Inputs() const {
  std::vector<const Expr*> inputs = operands;
  if (access.pointer) inputs.push_back(access.pointer);
  if (access.mask) inputs.push_back(access.mask);
  return inputs;
}

bool Node::IsInnermost() const {
  return IsLoop() && llvm::all_of(body, [](const Node& node) { return node.IsAccess(); });
}

Inequalities Node::Domain() const {
  Inequalities domain = condition;
  for (const Polynomial& bound : lower) domain.push_back(Of(symbol) - bound);
  for (const Polynomial& bound : upper) domain.push_back(Below(Of(symbol), bound));
  return domain;
}

std::optional<Polynomial> Node::Count() const {
  if (lower.size() != 1 || upper.size() != 1) return std::nullopt;
  return upper.front() - lower.front();
}

std::vector<const Expr*> Node::Roots() const {
  std::vector<const Expr*> roots = {access.pointer, access.mask, value};
  llvm::erase(roots, nullptr);
  for (const Carried& variable : carried)
    roots.insert(roots.end(), {variable.start, variable.next});
  return roots;
}

const Expr* Tree::Add(Expr expr) {
  expr.symbols.clear();
  if (expr.Is(Expr::Kind::kVariable)) expr.symbols.insert(expr.variable);
  AddSymbols(expr.polynomial, expr.symbols);
  AddSymbols(expr.access.offset, expr.symbols);
  for (const Expr* input : expr.Inputs())
    expr.symbols.insert(input->symbols.begin(), input->symbols.end());
  return &exprs_.emplace_back(std::move(expr));
}

const Expr* Tree::Variable(Symbol symbol, llvm::Type* type) {
  return Add({.kind = Expr::Kind::kVariable, .type = type, .variable = symbol});
}

const Expr* Tree::Load(Access access) {
  return Add({.kind = Expr::Kind::kLoad, .type = access.type, .access = std::move(access)});
}

const Expr* Tree::Poison(llvm::Type* type) {
  return Add(
      {.kind = Expr::Kind::kInvariant, .type = type, .source = llvm::PoisonValue::get(type)});
}

Access Tree::Scratch(llvm::Type* type, const Polynomial& element, int64_t elements) {
  const int64_t bytes = type->getScalarSizeInBits() / 8;
  arrays.push_back({.scratch_bytes = elements * bytes, .written = true});
  return {.array = static_cast<unsigned>(arrays.size() - 1),
          .offset = element * Polynomial(bytes),
          .type = type,
          .bytes = bytes};
}

void Tree::Rewrite(Node& node, Change change) { Rewriter(*this, change).Update(node); }

void Tree::Replace(Node& node, const Expr* old, const Expr* replacement) {
  Rewrite(node, [&](const Expr* expr) { return expr == old ? replacement : expr; });
}

void Tree::Define(Node& node, Symbol variable, const Expr* value) {
  Rewrite(node, [&](const Expr* expr) {
    return expr->Is(Expr::Kind::kVariable) && expr->variable == variable ? value : expr;
  });
}

void Tree::Substitute(Node& node, Symbol index, const Polynomial& value) {
  Rewrite(node, [&](const Expr* expr) {
    if (!Mentions(expr->polynomial, index) && !Mentions(expr->access.offset, index)) return expr;
    Expr copy = *expr;
    copy.polynomial = nest::Substitute(copy.polynomial, index, value);
    copy.access = copy.access.With(index, value);
    return Add(std::move(copy));
  });
  ForEachNode(node, [&](Node& part) {
    part.access = part.access.With(index, value);
    for (Polynomial& bound : llvm::concat<Polynomial>(part.lower, part.upper, part.condition))
      bound = nest::Substitute(bound, index, value);
  });
}

Node LoadNode(Symbol variable, Access access) {
  return {.kind = Node::Kind::kLoad, .symbol = variable, .access = std::move(access)};
}

Node StoreNode(Access access, const Expr* value) {
  return {.kind = Node::Kind::kStore, .access = std::move(access), .value = value};
}

Node LoopNode(Symbol index, std::vector<Polynomial> lower, std::vector<Polynomial> upper,
              Nodes body, Schedule schedule) {
  return {.kind = Node::Kind::kLoop,
          .symbol = index,
          .lower = std::move(lower),
          .upper = std::move(upper),
          .schedule = std::move(schedule),
          .body = std::move(body)};
}

Node IfNode(Inequalities condition, Nodes body) {
  return {.kind = Node::Kind::kIf, .condition = std::move(condition), .body = std::move(body)};
}

void ForEachNode(const Node& node, llvm::function_ref<void(const Node&)> visit) {
  visit(node);
  for (const Node& child : node.body) ForEachNode(child, visit);
}

void ForEachNode(Node& node, llvm::function_ref<void(Node&)> visit) {
  visit(node);
  for (Node& child : node.body) ForEachNode(child, visit);
}

std::vector<const Expr*> Reach(const std::vector<const Expr*>& roots) {
  std::vector<const Expr*> order;
  llvm::SmallPtrSet<const Expr*, 32> seen;
  auto visit = [&](auto& self, const Expr* expr) -> void {
    if (!seen.insert(expr).second) return;
    for (const Expr* input : expr->Inputs()) self(self, input);
    order.push_back(expr);
  };
  for (const Expr* root : roots) visit(visit, root);
  return order;
}

std::vector<const Expr*> ExprsIn(const Node& node) {
  std::vector<const Expr*> roots;
  ForEachNode(node, [&](const Node& part) { llvm::append_range(roots, part.Roots()); });
  return Reach(roots);
}

std::vector<const Access*> AccessesIn(const Node& node) {
  std::vector<const Access*> accesses;
  ForEachNode(node, [&](const Node& part) {
    if (part.IsAccess()) accesses.push_back(&part.access);
  });
  for (const Expr* expr : ExprsIn(node)) {
    if (expr->Is(Expr::Kind::kLoad)) accesses.push_back(&expr->access);
  }
  return accesses;
}

Symbols SymbolsIn(const Node& node) {
  Symbols symbols;
  ForEachNode(node, [&](const Node& part) {
    for (const Expr* root : part.Roots())
      symbols.insert(root->symbols.begin(), root->symbols.end());
    AddSymbols(part.access.offset, symbols);
    for (const Polynomial& bound : part.Domain()) AddSymbols(bound, symbols);
  });
  return symbols;
}

Symbols DefinedBy(const Node& node) {
  Symbols defined;
  if (node.Is(Node::Kind::kLoad)) defined.insert(node.symbol);
  for (const Carried& carried : node.carried) defined.insert(carried.after);
  return defined;
}

}  // namespace vplan::nest
