#include "passes/reshape/tile.h"

#include <bit>

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Type.h"
#include "passes/reshape/band.h"
#include "passes/reshape/estimate.h"
#include "passes/reshape/variables.h"
#include "vplan/nest/dependences.h"

namespace vplan::nest {
namespace {

// Each row of a tile, and each lane of a transposed access, takes a register for its address.
constexpr int64_t kMaxRows = 8;
constexpr int64_t kTransposedLanes = 8;
constexpr int64_t kMaxTransposedLanes = 16;
constexpr int64_t kRowParts = 2;
constexpr int64_t kColumnParts = 4;
constexpr size_t kMaxLaneSums = 3;
constexpr size_t kMaxOperations = 900;  // In all cells of a tile.
// An access whose lanes lie apart takes a dozen instructions for each, in each row.
constexpr int64_t kMaxScatteredLanes = 16;

std::vector<const Node*> InnermostLoops(const Node& node) {
  std::vector<const Node*> loops;
  ForEachNode(node, [&](const Node& part) {
    if (part.IsInnermost()) loops.push_back(&part);
  });
  return loops;
}

// Whether all cells take the same way through `body`, and can compute their addresses.
bool RunsInLockstep(const Node& body, const Symbols& indices) {
  bool is_uniform = true;
  ForEachNode(body, [&](const Node& node) {
    for (const Polynomial& bound : node.Domain())
      is_uniform &= llvm::none_of(indices, [&](Symbol index) { return Mentions(bound, index); });
  });
  return is_uniform &&
         llvm::none_of(AccessesIn(body), [](const Access* access) { return access->pointer; }) &&
         llvm::none_of(ExprsIn(body), [](const Expr* expr) { return expr->type->isPointerTy(); });
}

// Those that may be done for several iterations at once, and so be transposed.
void MarkMovable(Node& loop, const Inequalities& known) {
  const Inequalities inside = Both(known, loop.Domain());
  const std::vector<Site> all = SitesIn(IfNode({}, loop.body));
  for (const auto [at, node] : llvm::enumerate(loop.body)) {
    const std::vector<Site> own = {all[at]};
    const llvm::ArrayRef<Site> sites = all;
    node.access.movable = node.Is(Node::Kind::kLoad)
                              ? !MayConflict(sites.take_front(at), own, inside) &&
                                    !MayConflictLater(loop, all, own, known)
                              : !MayConflict(own, sites.drop_front(at + 1), inside) &&
                                    !MayConflictLater(loop, own, all, known);
  }
}

}  // namespace

Nodes Tile::Assemble() const { return Wrap(rows ? Nodes{*rows, lanes} : Nodes{lanes}, body); }

std::vector<const Expr*> SharedValues(const Node& loop, Symbol index, Symbol other) {
  std::set<const Expr*> tied;
  std::vector<const Expr*> shared;
  auto offer = [&](const Expr* expr) {
    if (!tied.contains(expr) && expr->Uses(index) && expr->Uses(loop.symbol) &&
        !llvm::is_contained(shared, expr))
      shared.push_back(expr);
  };
  for (const Expr* expr : ExprsIn(loop)) {
    const std::vector<const Expr*> inputs = expr->Inputs();
    if (!expr->Is(Expr::Kind::kVariable) && !expr->Uses(other) &&
        llvm::none_of(inputs, [&](const Expr* input) { return tied.contains(input); }))
      continue;
    tied.insert(expr);
    llvm::for_each(inputs, offer);
  }
  return shared;
}

bool ShapeTile(Tree& tree, Tile& tile, const Machine& machine, const Inequalities& known) {
  const Symbol lane = tile.lanes.symbol;
  Symbols indices = {lane};
  Inequalities inside = Both(known, tile.lanes.Domain());
  if (tile.rows) {
    indices.insert(tile.rows->symbol);
    llvm::append_range(inside, tile.rows->Domain());
  }
  Node whole = IfNode({}, tile.body);
  if (!RunsInLockstep(whole, indices)) return false;
  CarryInRegisters(tree, whole.body, inside);

  size_t sums = 1;
  bool transposes = false;
  bool walks_columns = false;
  bool rows_share = false;
  bool lanes_share = false;
  size_t operands = 1;
  size_t narrow_rows = 0;
  for (const Node* loop : InnermostLoops(whole)) {
    sums = std::max(sums, loop->carried.size());
    for (const Access* access : AccessesIn(*loop)) {
      if (!Mentions(access->offset, loop->symbol)) continue;
      const bool by_lane = Mentions(access->offset, lane);
      const bool by_row = tile.rows && Mentions(access->offset, tile.rows->symbol);
      rows_share |= by_lane && !by_row;
      lanes_share |= by_row && !by_lane;
      if (!by_lane) continue;
      walks_columns |= IsFar(*access, loop->symbol);
      if (access->IsConsecutive(lane)) continue;
      // Short records are a plan's job.
      if (!IsFar(*access, lane) || !access->WalksRow(loop->symbol)) return false;
      transposes = true;
      if (access->bytes < 4) ++narrow_rows;
    }
    if (tile.rows)
      operands = std::max(operands, SharedValues(*loop, lane, tile.rows->symbol).size());
  }
  if (tile.rows && !(rows_share && lanes_share)) return false;
  // With more sums the source has been unrolled by hand, and does not wait for them.
  if (!tile.rows && sums > kMaxLaneSums) return false;
  // Each square of bytes takes hundreds of instructions to transpose.
  if (!tile.rows && narrow_rows > 1) return false;
  tile.transposes = transposes;
  tile.is_plain = !tile.rows && !transposes && !walks_columns;

  const int64_t widest = WidestBytes(whole, lane);
  int64_t vf = machine.vector_bits / 8 / widest;
  int64_t parts = tile.rows ? kRowParts : std::max<int64_t>(1, kColumnParts / sums);
  if (transposes && !tile.rows) {
    vf = std::min(vf, kMaxTransposedLanes);
    parts = std::max<int64_t>(1, kTransposedLanes / vf);
  }
  auto scatters = [&](const Access* access) {
    return Mentions(access->offset, tile.rows->symbol) && Mentions(access->offset, lane) &&
           !access->IsConsecutive(lane);
  };
  if (tile.rows && llvm::any_of(AccessesIn(whole), scatters)) {
    vf = std::min(vf, kMaxScatteredLanes);
    parts = std::min(parts, kMaxScatteredLanes / std::max<int64_t>(vf, 1));
  }
  if (vf < 2) return false;
  if (const auto count = tile.lanes.Count(); count && count->AsConstant())
    parts = std::clamp<int64_t>((count->ConstantTerm() + vf - 1) / vf, 1, parts);
  parts = std::bit_floor<uint64_t>(parts);
  tile.lanes.schedule = {
      .kind = Schedule::Kind::kLanes, .step = vf * parts, .vf = static_cast<unsigned>(vf)};

  int64_t rows = 1;
  if (tile.rows) {
    // Beside the sums, a step holds the vectors that its rows share, and two values more.
    const int64_t spare = machine.vector_registers - 2 - parts * std::min<int64_t>(operands, 2);
    rows = std::min<int64_t>(spare / (parts * sums), kMaxRows);
    if (const auto count = tile.rows->Count(); count && count->AsConstant() && rows > 0) {
      const int64_t steps = (count->ConstantTerm() + rows - 1) / rows;
      rows = (count->ConstantTerm() + steps - 1) / std::max<int64_t>(steps, 1);
    }
    if (rows < 2) return false;
    tile.rows->schedule = {.kind = Schedule::Kind::kRows, .step = rows};
  }
  if (ExprsIn(whole).size() * rows * parts > kMaxOperations) return false;
  if (transposes) {
    for (Node& node : whole.body) {
      if (node.IsInnermost()) MarkMovable(node, inside);
    }
  }
  tile.body = std::move(whole.body);
  return true;
}

}  // namespace vplan::nest
