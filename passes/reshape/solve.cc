#include "passes/reshape/solve.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Type.h"
#include "passes/reshape/tile.h"
#include "passes/reshape/variables.h"
#include "vplan/nest/dependences.h"

namespace vplan::nest {
namespace {

bool IsLoop(const Node& node) { return node.IsLoop(); }
bool IsStore(const Node& node) { return node.Is(Node::Kind::kStore); }

// Whether the one loop in `outer` starts in one place, and ends one later each time.
bool IsTriangle(const Node& outer) {
  if (!outer.carried.empty() || !outer.Count() || llvm::count_if(outer.body, IsLoop) != 1)
    return false;
  const Node& inner = *llvm::find_if(outer.body, IsLoop);
  return inner.IsInnermost() && inner.Count() && !Mentions(inner.lower.front(), outer.symbol) &&
         inner.upper.front().CoefficientOf(outer.symbol) == Polynomial(1);
}

}  // namespace

std::optional<Nodes> TileSolve(Tree& tree, const Node& loop, const Machine& machine,
                               const Inequalities& known) {
  if (!IsTriangle(loop)) return std::nullopt;
  // The first sum may have no terms, so it is left as it is.
  const Polynomial second = loop.lower.front() + Polynomial(1);
  Node first = loop;
  first.upper.push_back(second);
  const Symbol block = tree.NewSymbol();
  Node blocks = LoopNode(block, {second}, loop.upper, {});
  const Inequalities in_block = Both(known, blocks.Domain());

  Node rest = loop;
  rest.lower = {Of(block)};
  const Inequalities inside = Both(in_block, rest.Domain());
  DecideTests(tree, rest, inside);
  CarryInRegisters(tree, rest.body, inside);
  const size_t at = llvm::find_if(rest.body, IsLoop) - rest.body.begin();
  Node sums = rest.body[at];
  sums.upper = {Substitute(sums.upper.front(), loop.symbol, Of(block))};
  if (sums.carried.empty() || llvm::any_of(sums.body, IsStore) || !Implies(inside, *sums.Count()) ||
      llvm::any_of(sums.carried, [](const auto& sum) { return sum.next->type->isIntegerTy(1); }))
    return std::nullopt;

  Tile tile = {.lanes = LoopNode(loop.symbol, rest.lower, rest.upper, {})};
  tile.lanes.source = loop.source;
  Nodes early_stores;
  for (const Node& node : llvm::ArrayRef(rest.body).take_front(at))
    (IsStore(node) ? early_stores : tile.body).push_back(node);
  tile.body.push_back(sums);
  const std::vector<Site> loads = SitesIn(IfNode({}, tile.body));
  if (MayConflict(SitesIn(IfNode({}, early_stores)), loads, inside) ||
      MayConflictLater(rest, SitesIn(IfNode({}, rest.body)), loads, in_block) ||
      !ShapeTile(tree, tile, machine, in_block))
    return std::nullopt;

  const int64_t length = tile.lanes.schedule.step;
  rest.upper.push_back(Of(block) + Polynomial(length));
  tile.lanes.upper = rest.upper;
  rest.body[at].lower = sums.upper;
  for (Carried& sum : rest.body[at].carried) {
    const Access place = tree.Scratch(sum.next->type, Of(loop.symbol) - Of(block), length);
    tile.body.push_back(StoreNode(place, tree.Variable(sum.after, place.type)));
    sum.start = tree.Load(place);
  }
  rest.body[at].schedule.kind = Schedule::Kind::kFew;
  first.body[llvm::find_if(first.body, IsLoop) - first.body.begin()].schedule.kind =
      Schedule::Kind::kFew;
  blocks.schedule = {.kind = Schedule::Kind::kBlocks, .step = length};
  blocks.source = loop.source;
  blocks.body = tile.Assemble();
  blocks.body.push_back(std::move(rest));
  return Nodes{first, blocks};
}

}  // namespace vplan::nest
