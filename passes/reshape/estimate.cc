#include "passes/reshape/estimate.h"

#include <cmath>

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Type.h"
#include "vplan/cost/loop_cost.h"
#include "vplan/nest/dependences.h"

namespace vplan::nest {
namespace {

constexpr double kTrips = 192;  // Of a loop whose count is not known.
constexpr double kFewTrips = 4;
constexpr int64_t kLineBytes = 64;
// In cycles.
constexpr double kLoopEntry = 4;
constexpr double kVectorLoopEntry = 12;  // With its guards and its tail.
constexpr double kShuffle = 0.75;
constexpr double kLatency = 4;    // Of a dependence through memory.
constexpr double kLineFetch = 3;  // Where no prefetcher helps.
// A sum of narrow integers has instructions of its own, which do this much more.
constexpr double kNarrowSumGain = 3;

// The rows and lanes that run in lockstep.
struct Grid {
  double rows = 1;
  unsigned vf = 1;
  double parts = 1;
  std::optional<Symbol> lanes;
  Symbols by_row;
  Symbols by_lane;
};

double TripsOf(const Node& loop) {
  if (loop.schedule.kind == Schedule::Kind::kFew) return kFewTrips;
  double trips = kTrips;
  bool is_known = false;
  for (const Polynomial& lower : loop.lower) {
    for (const Polynomial& upper : loop.upper) {
      if (const std::optional<int64_t> count = (upper - lower).AsConstant()) {
        trips = is_known ? std::min<double>(trips, *count) : *count;
        is_known = true;
      }
    }
  }
  const double steps = trips / static_cast<double>(loop.schedule.step);
  return is_known ? std::ceil(steps) : steps;
}

class Estimator {
 public:
  explicit Estimator(Prices& prices) : prices_(prices), machine_(prices.machine()) {}

  double Total(const Node& node, Grid grid) const {
    if (node.IsAccess()) return 0;
    if (node.Is(Node::Kind::kIf)) return Iteration(node, grid);
    const Schedule& schedule = node.schedule;
    if (schedule.kind == Schedule::Kind::kRows) {
      grid.rows = schedule.step;
      grid.by_row = {node.symbol};
    } else if (schedule.kind == Schedule::Kind::kLanes) {
      grid = WithLanes(grid, node, schedule.vf);
      grid.parts = static_cast<double>(schedule.step) / schedule.vf;
    }
    const double trips = TripsOf(node);
    const double plain = kLoopEntry + trips * Iteration(node, grid);
    if (grid.lanes || !node.IsInnermost() || !node.independent ||
        !llvm::all_of(node.carried, [](const Carried& sum) { return sum.next->associative; }))
      return plain;
    const unsigned vf =
        std::max<int64_t>(1, machine_.vector_bits / 8 / WidestBytes(node, node.symbol));
    double wide = trips / vf * Iteration(node, WithLanes(grid, node, vf));
    if (!node.carried.empty() &&
        llvm::any_of(AccessesIn(node), [](const Access* access) { return access->bytes < 4; }))
      wide /= kNarrowSumGain;
    return std::min(plain, kVectorLoopEntry + wide);
  }

 private:
  static Grid WithLanes(Grid grid, const Node& loop, unsigned vf) {
    grid.lanes = loop.symbol;
    grid.vf = vf;
    grid.by_lane = {loop.symbol};
    return grid;
  }

  double Iteration(const Node& loop, Grid grid) const {
    Symbols changing = {loop.symbol};
    auto define = [&](Symbol variable, bool by_row, bool by_lane) {
      changing.insert(variable);
      if (by_row) grid.by_row.insert(variable);
      if (by_lane && grid.lanes) grid.by_lane.insert(variable);
    };
    std::vector<const Expr*> roots;
    double latency = 0;
    for (const Carried& carried : loop.carried) {
      define(carried.inside, true, true);
      roots.push_back(carried.next);
      if (!carried.next->associative) latency = std::max(latency, Chain(carried));
    }
    if (loop.IsInnermost() && !loop.independent && !grid.lanes)
      latency = std::max(latency, kLatency);

    Price price;
    double waits = 0;
    double inside = 0;
    for (const Node& node : loop.body) {
      if (!node.IsAccess()) {
        inside += Total(node, grid);
        for (const Carried& carried : node.carried) {
          define(carried.after, true, true);
          roots.push_back(carried.start);
        }
        continue;
      }
      llvm::append_range(roots, node.Roots());
      const bool writes = node.Is(Node::Kind::kStore);
      AddAccess(node.access, writes, loop, grid, price, waits);
      if (!writes)
        define(node.symbol, node.access.VariesWith(grid.by_row),
               node.access.VariesWith(grid.by_lane));
    }
    for (const Expr* expr : Reach(roots)) {
      if (!expr->UsesAny(changing)) continue;
      const bool is_wide = expr->UsesAny(grid.by_lane);
      const double copies =
          (expr->UsesAny(grid.by_row) ? grid.rows : 1) * (is_wide ? grid.parts : 1);
      if (expr->Is(Expr::Kind::kLoad)) {
        AddAccess(expr->access, false, loop, grid, price, waits);
      } else if (!expr->Is(Expr::Kind::kVariable)) {
        price += prices_.Of(*expr, is_wide ? grid.vf : 1) * copies;
      }
    }
    return inside + waits + std::max(latency, CyclesOf(price) + tuning::kBackEdge);
  }

  double Chain(const Carried& carried) const {
    double cycles = 0;
    for (const Expr* expr : Reach({carried.next})) {
      if (expr->Uses(carried.inside) && !expr->Is(Expr::Kind::kVariable))
        cycles += expr->Is(Expr::Kind::kLoad) ? tuning::kLoadLatency : prices_.Of(*expr, 1).latency;
    }
    return cycles;
  }

  void AddAccess(const Access& access, bool writes, const Node& loop, const Grid& grid,
                 Price& price, double& waits) const {
    const bool is_wide = access.VariesWith(grid.by_lane);
    const double rows = access.VariesWith(grid.by_row) ? grid.rows : 1;
    const double copies = rows * (is_wide ? grid.parts : 1);
    Price one = prices_.Of(access, writes, is_wide ? grid.vf : 1);
    double lines = is_wide ? std::ceil(grid.parts * grid.vf * access.bytes / kLineBytes) : 1;
    if (is_wide && !access.IsConsecutive(*grid.lanes)) {
      const bool is_far = access.pointer || IsFar(access, *grid.lanes);
      const bool transposes = loop.IsInnermost() && access.WalksRow(loop.symbol);
      const bool by_lanes = is_far && !transposes;
      // Each piece also takes a shuffle.
      const Price piece = prices_.Of(access, writes, by_lanes ? 1 : std::max(grid.vf / 2, 1U)) +
                          Price{.issue = 1 / machine_.issue_width, .shuffle = kShuffle};
      one = piece * (by_lanes ? grid.vf : 2);
      lines = grid.parts * grid.vf;
    }
    price += one * copies;
    // What the rows of a tile share is packed, or else fetched once for them all.
    if (IsFar(access, loop.symbol) && grid.rows == 1 && TripsOf(loop) > kStreams)
      waits += kLineFetch * lines;
  }

  Prices& prices_;
  const Machine& machine_;
};

}  // namespace

double Estimate(const Nodes& nodes, Prices& prices) {
  double cycles = 0;
  for (const Node& node : nodes) cycles += Estimator(prices).Total(node, {});
  return cycles;
}

void MarkIndependent(Nodes& nodes, const Inequalities& known) {
  for (Node& node : nodes) {
    if (node.IsInnermost()) {
      node.independent = IsIndependent(node, known);
    } else if (!node.IsAccess()) {
      MarkIndependent(node.body, Both(known, node.Domain()));
    }
  }
}

int64_t WidestBytes(const Node& node, Symbol index) {
  int64_t widest = 1;
  for (const Access* access : AccessesIn(node)) {
    if (Mentions(access->offset, index)) widest = std::max(widest, access->bytes);
  }
  // An index is an i64, but is nearly always narrowed.
  std::set<const Expr*> data;
  for (const Expr* expr : ExprsIn(node)) {
    if (!expr->Is(Expr::Kind::kVariable) && !expr->Is(Expr::Kind::kLoad) &&
        llvm::none_of(expr->operands, [&](const Expr* operand) { return data.contains(operand); }))
      continue;
    data.insert(expr);
    widest = std::max<int64_t>(widest, expr->type->getScalarSizeInBits() / 8);
  }
  return widest;
}

bool IsFar(const Access& access, Symbol index) {
  const std::optional<int64_t> stride = access.Stride(index).AsConstant();
  return !stride || std::abs(*stride) >= kLineBytes;
}

}  // namespace vplan::nest
