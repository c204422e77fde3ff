#include "passes/reshape/band.h"

#include "llvm/ADT/STLExtras.h"

namespace vplan::nest {
namespace {

// The position of the loop that carries a dependence.
unsigned CarrierOf(const Direction& direction, const Band::Order& order) {
  return llvm::find_if(order, [&](unsigned level) { return direction[level] != 0; }) -
         order.begin();
}

}  // namespace

Band::Band(const Node& root, const Inequalities& known) : known_(known) {
  for (const Node* loop = &root; loop->IsLoop() && loop->carried.empty();
       loop = &loop->body.front()) {
    loops_.push_back(loop);
    if (loop->body.size() != 1) break;
  }
}

const std::set<Direction>& Band::Directions() {
  if (!directions_) {
    std::vector<Symbol> indices;
    for (const Node* loop : loops_) indices.push_back(loop->symbol);
    directions_ = DirectionsOf(*loops_.front(), indices, known_);
  }
  return *directions_;
}

bool Band::Allows(const Order& order) {
  return llvm::all_of(Directions(), [&](const Direction& direction) {
    return direction[order[CarrierOf(direction, order)]] > 0;
  });
}

bool Band::IsIndependent(const Order& order, unsigned position) {
  return llvm::none_of(Directions(), [&](const Direction& direction) {
    return CarrierOf(direction, order) == position;
  });
}

std::optional<Nodes> Band::Reorder(const Order& order) const {
  Nodes loops;
  Inequalities iterations;
  for (const unsigned level : order) {
    loops.push_back(LoopNode(index(level), {}, {}, {}));
    loops.back().source = loop(level).source;
    llvm::append_range(iterations, loop(level).Domain());
  }
  return SetBounds(loops, iterations, known_) ? std::optional(std::move(loops)) : std::nullopt;
}

bool SetBounds(Nodes& loops, Inequalities iterations, Inequalities known) {
  std::vector<Inequalities> bounds(loops.size());
  for (auto [loop, own] : llvm::reverse(llvm::zip(loops, bounds))) {
    llvm::copy_if(iterations, std::back_inserter(own),
                  [&](const Polynomial& bound) { return Mentions(bound, loop.symbol); });
    std::optional<Inequalities> outer = Project(iterations, loop.symbol);
    if (!outer) return false;
    iterations = std::move(*outer);
  }
  // A tile relies on each loop but the last to run only where there are iterations.
  if (!llvm::all_of(iterations, [&](const Polynomial& rest) { return Implies(known, rest); }))
    return false;
  for (auto [loop, own] : llvm::zip(loops, bounds)) {
    loop.lower.clear();
    loop.upper.clear();
    for (const Polynomial& bound : Essential(own, known)) {
      if (bound.CoefficientOf(loop.symbol) == Polynomial(1)) {
        loop.lower.push_back(Of(loop.symbol) - bound);
      } else {
        loop.upper.push_back(bound + Of(loop.symbol) + Polynomial(1));
      }
    }
    if (loop.lower.empty() || loop.upper.empty()) return false;
    llvm::append_range(known, loop.Domain());
  }
  return true;
}

Nodes Wrap(Nodes loops, Nodes core) {
  for (Node& loop : llvm::reverse(loops)) {
    loop.body = std::exchange(core, {});
    core.push_back(std::move(loop));
  }
  return core;
}

}  // namespace vplan::nest
