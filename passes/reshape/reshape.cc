#include "passes/reshape/reshape.h"

#include <cmath>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "passes/reshape/band.h"
#include "passes/reshape/block.h"
#include "passes/reshape/collapse.h"
#include "passes/reshape/distribute.h"
#include "passes/reshape/estimate.h"
#include "passes/reshape/solve.h"
#include "passes/reshape/tile.h"
#include "passes/reshape/variables.h"
#include "vplan/nest/guard.h"

namespace vplan::nest {
namespace {

// The estimate is rough, and the nest as written stays beside the new one.
constexpr double kMinGain = 1.3;
constexpr double kMinPassGain = 1.05;  // For more passes over the data, against a shape with one.
// What it costs to cut a single loop in two, whose parts then no longer overlap in time.
constexpr double kSecondPass = 1.35;
// A packed tile finds its data in the first cache, where other shapes stream them from further out.
constexpr double kPackingGain = 1.25;
constexpr int64_t kMaxScratchBytes = 96 * 1024;  // It comes from the stack.
constexpr double kMaxDirections = 8000;
// Below these counts the nest runs as written.
constexpr int64_t kMinRows = 3;
constexpr int64_t kMinInnerCount = 4;
constexpr int64_t kMinTriangle = 12;

struct Shape {
  Nodes nodes;
  double cycles = 0;
  std::vector<std::string> steps;
  bool is_plain = false;
  bool yields_to_plan = false;
  Inequalities wants;  // What makes it worth running.

  void Append(const Shape& other) {
    llvm::append_range(nodes, other.nodes);
    cycles += other.cycles;
    for (const std::string& step : other.steps) {
      if (!llvm::is_contained(steps, step)) steps.push_back(step);
    }
    llvm::append_range(wants, other.wants);
  }
};

class Search {
 public:
  // `priced` receives each shape of the outermost loop, unless it is null.
  Search(Tree& tree, const Target& target, bool force, std::vector<Shape>* priced)
      : tree_(tree),
        machine_(target.machine()),
        prices_(target),
        force_(force),
        parameters_(tree.guard.parameters),
        priced_(priced) {}

  // Null if nothing beats `rival`.
  std::optional<Shape> Change(const Node& loop, const Inequalities& known, double rival) {
    std::optional<Shape> best = ChangeBand(loop, known, rival);
    Nodes parts = Distribute(tree_, loop, known);
    if (parts.size() < 2) return best;
    MarkIndependent(parts, known);
    Shape distributed = {.steps = {"distributed"}};
    for (const Node& part : parts) {
      const Shape kept = Keep(part, known);
      distributed.Append(ChangeBand(part, known, kept.cycles).value_or(kept));
    }
    if (priced_) priced_->push_back(distributed);
    // A shape that gives way to a plan runs no faster than its price says.
    const double margin = best && !best->yields_to_plan ? kMinPassGain : 1;
    const bool wins =
        Beats(distributed.cycles, rival) && (!best || margin * distributed.cycles < best->cycles);
    return wins ? distributed : best;
  }

  // The loop stays, around the best shapes of those inside it.
  Shape Keep(const Node& node, const Inequalities& known) {
    Shape kept = {.nodes = {node}, .cycles = Estimate({node}, prices_)};
    if (node.IsAccess() || node.IsInnermost()) return kept;
    const Inequalities inside = Both(known, node.Domain());
    Shape body;
    for (const Node& child : node.body) {
      const Shape same = Keep(child, inside);
      body.Append(child.IsLoop() && !child.IsInnermost()
                      ? ChangeBand(child, inside, same.cycles).value_or(same)
                      : same);
    }
    body.cycles *= kept.cycles / std::max(Estimate(node.body, prices_), 1.0);
    if (const std::optional<double> outer = OuterLoopPlan(node, known);
        outer && !Beats(body.cycles, *outer)) {
      kept.cycles = std::min(*outer, body.cycles);
      return kept;
    }
    kept.nodes.front().body = std::exchange(body.nodes, {});
    body.nodes = std::move(kept.nodes);
    return body;
  }

 private:
  bool Beats(double cycles, double rival) const { return cycles * (force_ ? 1 : kMinGain) < rival; }

  // What vectorizing `loop` where it stands would take, if a plan does that well.
  std::optional<double> OuterLoopPlan(const Node& loop, const Inequalities& known) {
    Band band(loop, known);
    if (band.size() == 0 || !StoresVary(band, 0)) return std::nullopt;
    const auto inside = llvm::seq(1U, band.size());
    const std::optional<Shape> shape = MakeTile(band, known, {0}, {inside.begin(), inside.end()});
    return shape && shape->is_plain ? std::optional(shape->cycles) : std::nullopt;
  }

  std::optional<Shape> ChangeBand(const Node& loop, const Inequalities& known, double rival) {
    std::optional<Shape> best;
    auto offer = [&](std::optional<Shape> shape) {
      if (!shape || shape->is_plain) return;
      if (priced_ && &loop == &tree_.body.front()) priced_->push_back(*shape);
      if (Beats(shape->cycles, rival) && (!best || shape->cycles < best->cycles))
        best = std::move(shape);
    };
    if (std::optional<Node> flat = Collapse(tree_, loop, known))
      offer(Shape{{*flat}, CollapsedCycles(loop), {"collapsed"}});
    offer(Solve(loop, known));
    Band band(loop, known);
    if (band.size() == 0) return best;
    const bool is_flat = band.loop(band.size() - 1).IsInnermost();
    for (const unsigned lanes : llvm::seq(band.size())) {
      if (is_flat && lanes + 1 < band.size()) offer(Interchange(band, lanes));
      if (!StoresVary(band, lanes)) continue;
      for (const unsigned other : llvm::seq(band.size())) {
        if (other == lanes) {
          offer(MakeTile(band, known, {lanes}, SumLevels(band)));
          continue;
        }
        if (!StoresVary(band, other)) continue;
        offer(MakeTile(band, known, {other, lanes}, SumLevels(band)));
        if (is_flat) offer(MakeTile(band, known, {lanes}, {other}));
      }
    }
    return best;
  }

  std::optional<Shape> Solve(const Node& loop, const Inequalities& known) {
    std::optional<Nodes> nodes = TileSolve(tree_, loop, machine_, known);
    if (!nodes) return std::nullopt;
    const int64_t lanes = nodes->back().schedule.step;
    Shape shape = {*nodes,
                   Estimate(*nodes, prices_),
                   {llvm::formatv("triangle in tiles of {0} lanes", lanes)}};
    Want(shape, Band(loop, known), 0, 3 * lanes);
    return IsReachable(shape) ? std::optional(std::move(shape)) : std::nullopt;
  }

  // Collapsing pays where rows are short, which a count that is not known may well be.
  double CollapsedCycles(const Node& loop) {
    std::optional<int64_t> length;
    ForEachNode(loop, [&](const Node& node) {
      if (node.IsInnermost()) length = node.Count()->AsConstant();
    });
    constexpr int64_t kLongRow = 128;
    return Estimate({loop}, prices_) / (length && *length >= kLongRow ? 1 : 1.1 * kMinGain);
  }

  static bool StoresVary(const Band& band, unsigned level) {
    return llvm::all_of(SitesIn(band.loop(band.size() - 1)), [&](const Site& site) {
      return !site.writes || Mentions(site.access.offset, band.index(level));
    });
  }

  // The loops in which some store stays put.
  static Band::Order SumLevels(const Band& band) {
    Band::Order levels;
    llvm::copy_if(llvm::seq(band.size()), std::back_inserter(levels),
                  [&](unsigned level) { return !StoresVary(band, level); });
    return levels;
  }

  static Band::Order EndingWith(const Band& band, const Band::Order& last) {
    Band::Order order;
    llvm::copy_if(llvm::seq(band.size()), std::back_inserter(order),
                  [&](unsigned level) { return !llvm::is_contained(last, level); });
    llvm::append_range(order, last);
    return order;
  }

  void Want(Shape& shape, const Band& band, unsigned level, int64_t least) const {
    auto is_fixed = [&](const Polynomial& count) {
      return count.TermsWith([&](Symbol symbol) { return !parameters_.contains(symbol); }).IsZero();
    };
    if (force_) return;
    const Polynomial count = *band.loop(level).Count();
    if (is_fixed(count)) return shape.wants.push_back(count - Polynomial(least));
    const Polynomial side = *band.loop(0).Count();
    if (is_fixed(side)) shape.wants.push_back(side - Polynomial(kMinTriangle));
  }

  static bool IsReachable(const Shape& shape) { return MayHold(shape.wants); }

  std::optional<Shape> Interchange(Band& band, unsigned innermost) {
    const Band::Order order = EndingWith(band, {innermost});
    std::optional<Nodes> loops = band.Allows(order) ? band.Reorder(order) : std::nullopt;
    if (!loops) return std::nullopt;
    loops->back().independent = band.IsIndependent(order, band.size() - 1);
    Shape shape = {.nodes = Wrap(std::move(*loops), band.core()), .steps = {"interchanged"}};
    shape.cycles = Estimate(shape.nodes, prices_);
    Want(shape, band, innermost, kMinInnerCount);
    return IsReachable(shape) ? std::optional(std::move(shape)) : std::nullopt;
  }

  // `grid` is the level of the rows, if any, and that of the lanes.
  std::optional<Shape> MakeTile(Band& band, Inequalities known, const Band::Order& grid,
                                const Band::Order& inside) {
    if (inside.empty() && band.loop(band.size() - 1).IsInnermost()) return std::nullopt;
    Band::Order last = grid;
    llvm::append_range(last, inside);
    const Band::Order order = EndingWith(band, last);
    const unsigned outside = order.size() - last.size();
    if (!band.Allows(order) || !band.IsIndependent(order, outside) ||
        !band.IsIndependent(order, outside + grid.size() - 1))
      return std::nullopt;
    std::optional<Nodes> loops = band.Reorder(order);
    if (!loops) return std::nullopt;
    const auto inner = loops->begin() + outside + grid.size();
    Tile tile = {.lanes = inner[-1], .body = Wrap({inner, loops->end()}, band.core())};
    if (grid.size() == 2) tile.rows = inner[-2];
    loops->resize(outside);
    for (const Node& loop : *loops) llvm::append_range(known, loop.Domain());
    if (!ShapeTile(tree_, tile, machine_, known)) return std::nullopt;

    Shape shape = {.cycles = Estimate(Wrap(*loops, tile.Assemble()), prices_),
                   .is_plain = tile.is_plain && llvm::is_sorted(order)};
    if (!llvm::is_sorted(order)) shape.steps.emplace_back("interchanged");
    const Schedule& lanes = tile.lanes.schedule;
    shape.steps.push_back(
        tile.rows ? llvm::formatv("tile of {0} x {1}", tile.rows->schedule.step, lanes.step).str()
                  : llvm::formatv("tile of {0} lanes", lanes.step).str());
    std::optional<Nodes> blocks = Block(tree_, tile, known);
    shape.yields_to_plan = !tile.rows && !tile.transposes && !blocks && llvm::is_sorted(order);
    if (blocks) shape.steps.emplace_back(tile.rows ? "packed in cache blocks" : "cache blocks");
    shape.nodes = Wrap(std::move(*loops), blocks ? std::move(*blocks) : tile.Assemble());
    if (blocks)
      shape.cycles = tile.rows ? shape.cycles / kPackingGain : Estimate(shape.nodes, prices_);
    Want(shape, band, grid.back(), tile.rows ? lanes.vf : lanes.step);
    // Where a plan for the lanes would serve, a tile gains nothing unless all its rows are used.
    const bool has_rival = !tile.transposes && llvm::is_sorted(order);
    if (tile.rows) Want(shape, band, grid.front(), has_rival ? tile.rows->schedule.step : kMinRows);
    if (!tile.rows && inside.size() == 1) Want(shape, band, inside.front(), kMinInnerCount);
    return IsReachable(shape) ? std::optional(std::move(shape)) : std::nullopt;
  }

  Tree& tree_;
  const Machine& machine_;
  Prices prices_;
  const bool force_;
  const Symbols parameters_;
  std::vector<Shape>* const priced_;
};

int DepthOf(const Node& node) {
  int deepest = 0;
  for (const Node& child : node.body) deepest = std::max(deepest, DepthOf(child));
  return deepest + node.IsLoop();
}

// Each pair of accesses may conflict in three directions at each level.
bool IsAffordable(const Node& nest) {
  const std::vector<Site> sites = SitesIn(nest);
  double pairs = 0;
  for (const Site& a : sites) {
    for (const Site& b : sites) pairs += a.writes && a.access.array == b.access.array;
  }
  return pairs * std::pow(3, DepthOf(nest)) <= kMaxDirections;
}

// Shapes that lost have asked for scratch space too. Returns the bytes that are left.
int64_t SettleScratch(Tree& tree) {
  std::set<unsigned> used;
  for (const Access* access : AccessesIn(IfNode({}, tree.body))) used.insert(access->array);
  int64_t bytes = 0;
  for (const auto [number, array] : llvm::enumerate(tree.arrays)) {
    if (!used.contains(number)) array.scratch_bytes = 0;
    bytes += array.scratch_bytes;
  }
  return bytes;
}

// The fastest comes first.
void Record(const Tree& tree, std::vector<Shape> priced, const std::optional<Shape>& best,
            History& history) {
  std::ranges::sort(priced, {}, &Shape::cycles);
  for (const Shape& shape : priced) {
    if (best && history.chosen == 0 && shape.cycles == best->cycles && shape.steps == best->steps)
      history.chosen = history.versions.size();
    history.versions.push_back(
        {llvm::join(shape.steps, ", "), shape.cycles, shape.nodes, tree.results});
  }
  history.arrays = tree.arrays;
  history.guard = tree.guard;
}

}  // namespace

std::optional<Reshaping> Reshape(Tree& tree, const Target& target, bool force, History* history) {
  const Inequalities known = FactsOf(tree.guard);
  if (!IsAffordable(tree.body.front())) return std::nullopt;
  if (history) history->versions = {{"as written", 0, tree.body, tree.results}};
  RemoveDeadCode(tree);
  ReloadCarried(tree, tree.body, known);
  RemoveDeadCode(tree);
  if (tree.body.size() != 1) return std::nullopt;
  MarkIndependent(tree.body, known);
  const Node& root = tree.body.front();
  std::vector<Shape> priced;
  Search search(tree, target, force, history ? &priced : nullptr);
  const double rival = search.Keep(root, known).cycles / (root.IsInnermost() ? kSecondPass : 1);
  std::optional<Shape> shape = search.Change(root, known, rival);
  if (history) {
    history->versions.front().cycles = rival;
    Record(tree, std::move(priced), shape, *history);
  }
  if (!shape) return std::nullopt;
  // A plan can keep a cycle scalar too, with no second pass over the data.
  shape->yields_to_plan |= root.IsInnermost();
  tree.body = std::move(shape->nodes);
  for (const Polynomial& inequality : shape->wants) Require(tree.guard, inequality);
  RemoveDeadCode(tree);
  if (history) history->versions[history->chosen].body = tree.body;
  if (SettleScratch(tree) > kMaxScratchBytes) return std::nullopt;
  return Reshaping{std::move(shape->steps), shape->yields_to_plan};
}

}  // namespace vplan::nest
