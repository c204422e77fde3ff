#include "passes/reshape/block.h"

#include <bit>

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Type.h"
#include "passes/reshape/band.h"
#include "passes/reshape/estimate.h"

namespace vplan::nest {
namespace {

// The packed block stays in the first cache, and the sums in the second.
constexpr int64_t kPackedBytes = 32 * 1024;
constexpr int64_t kSumBytes = 32 * 1024;
constexpr int64_t kBlockRowBytes = 256;
constexpr size_t kMaxPacked = 2;

int64_t BytesOf(const llvm::Type* type) { return type->getScalarSizeInBits() / 8; }

int64_t BytesOf(const std::vector<const Expr*>& values) {
  int64_t bytes = 0;
  for (const Expr* value : values) bytes += BytesOf(value->type);
  return bytes;
}

bool AreWholeBytes(const std::vector<const Expr*>& values) {
  return llvm::all_of(values, [](const Expr* value) { return BytesOf(value->type) > 0; });
}

bool LoadsAlong(const Expr* value, Symbol index) {
  return llvm::all_of(Reach({value}), [&](const Expr* expr) {
    return !Mentions(expr->access.offset, index) || expr->access.IsConsecutive(index);
  });
}

// An index, cut into blocks.
struct Axis {
  Symbol index;
  Symbol block;  // The first index of the current one.
  int64_t length;

  Polynomial Within() const { return Of(index) - Of(block); }
  Inequalities Domain() const { return {Within(), Below(Within(), Polynomial(length))}; }
  Node Blocks(Node loop) const {
    loop.symbol = block;
    loop.schedule = {.kind = Schedule::Kind::kBlocks, .step = length};
    return loop;
  }
  Node Cut(Node loop) const {
    loop.lower = {Of(block)};
    loop.upper.push_back(Of(block) + Polynomial(length));
    return loop;
  }
};

Node Empty(const Node& loop) {
  Node empty = LoopNode(loop.symbol, loop.lower, loop.upper, {});
  empty.source = loop.source;
  return empty;
}

class Blocker {
 public:
  Blocker(Tree& tree, const Tile& tile, size_t at)
      : tree_(tree),
        tile_(tile),
        before_(tile.body.begin(), tile.body.begin() + at),
        loop_(tile.body[at]),
        after_(tile.body.begin() + at + 1, tile.body.end()) {
    for (const Carried& carried : loop_.carried) sums_.push_back(carried.next);
  }

  std::optional<Nodes> Run(const Inequalities& known) {
    if (!IsLoopOfSums()) return std::nullopt;
    return tile_.rows ? BlockRows(known) : BlockColumns();
  }

 private:
  bool IsLoopOfSums() const {
    if (!loop_.IsInnermost() || !loop_.Count() || sums_.empty() || !AreWholeBytes(sums_) ||
        llvm::any_of(loop_.body, [](const Node& node) { return node.Is(Node::Kind::kStore); }))
      return false;
    Node rest = IfNode({}, after_);
    rest.body.push_back(loop_);
    for (Carried& carried : rest.body.back().carried) carried.start = carried.next;
    const Symbols used = SymbolsIn(rest);
    return llvm::none_of(before_, [&](const Node& node) {
      return node.Is(Node::Kind::kLoad) && used.contains(node.symbol);
    });
  }

  // Without rows nothing is reused, so a block only keeps the prefetcher at work.
  std::optional<Nodes> BlockColumns() {
    const Symbol lane = tile_.lanes.symbol;
    const std::vector<const Access*> accesses = AccessesIn(loop_);
    const int64_t streams = llvm::count_if(accesses, [&](const Access* access) {
      return access->IsConsecutive(lane) && IsFar(*access, loop_.symbol);
    });
    const std::optional<int64_t> count = loop_.Count()->AsConstant();
    if (streams == 0 || (count && *count <= 4 * kStreams)) return std::nullopt;
    const Axis j = AxisOf(lane, std::bit_floor<uint64_t>(kSumBytes / 2 / BytesOf(sums_)));
    const Axis k = AxisOf(loop_.symbol, kStreams);
    return Wrap({j.Blocks(Empty(tile_.lanes)), k.Blocks(Empty(loop_)), j.Cut(tile_.lanes)},
                Resumed(k, j.Within(), j.length));
  }

  std::optional<Nodes> BlockRows(const Inequalities& known) {
    const Node& rows = *tile_.rows;
    const Schedule& lanes = tile_.lanes.schedule;
    const auto packed = SharedValues(loop_, tile_.lanes.symbol, rows.symbol);
    if (packed.empty() || packed.size() > kMaxPacked || !AreWholeBytes(packed)) return std::nullopt;
    const int64_t columns = std::max(lanes.step, kBlockRowBytes / BytesOf(sums_.front()->type));
    const int64_t steps =
        std::max<int64_t>(1, kSumBytes / columns / BytesOf(sums_) / rows.schedule.step);
    const Axis i = AxisOf(rows.symbol, steps * rows.schedule.step);
    const Axis j = AxisOf(tile_.lanes.symbol, columns);
    const Axis k =
        AxisOf(loop_.symbol, std::bit_floor<uint64_t>(kPackedBytes / columns / BytesOf(packed)));

    // In a triangle, each block of rows has its own columns, and each block of those its own rows.
    const Inequalities in_rows = Both(Both(rows.Domain(), tile_.lanes.Domain()), i.Domain());
    const Inequalities in_block = Both(in_rows, j.Domain());
    const Node row_blocks = i.Blocks(Empty(rows));
    Nodes across = {Empty(tile_.lanes), Empty(rows)};
    if (!SetBounds(across, in_rows, Both(known, row_blocks.Domain()))) return std::nullopt;
    const Node column_blocks = j.Blocks(across.front());
    Nodes tile = {rows, tile_.lanes};
    if (!SetBounds(tile, in_block, Both(Both(known, row_blocks.Domain()), column_blocks.Domain())))
      return std::nullopt;
    Node packing_lanes = j.Cut(across.front());
    for (Node* loop : {&tile.back(), &packing_lanes}) {
      loop->schedule = lanes;
      loop->schedule.origin = Of(j.block);
      loop->schedule.padding = lanes.step;
    }

    Nodes block;
    for (const Expr* value : packed) {
      const Nodes loops = {k.Cut(Empty(loop_)), packing_lanes};
      const bool transposes = !LoadsAlong(value, j.index);
      Pack(value, k, j, transposes ? Nodes{loops[1], loops[0]} : loops, block);
    }
    Nodes step;
    const Axis group = AxisOf(rows.symbol, rows.schedule.step);
    PackRowValues(group, group.Cut(Empty(tile.front())), k, step);
    const Nodes body =
        Resumed(k, i.Within() * Polynomial(j.length) + j.Within(), i.length * j.length);
    if (step.empty()) {
      llvm::append_range(block, Wrap(tile, body));
    } else {
      llvm::append_range(step, Wrap({group.Cut(tile.front()), tile.back()}, body));
      llvm::append_range(block, Wrap({group.Blocks(tile.front())}, step));
    }
    return Wrap({row_blocks, column_blocks, k.Blocks(Empty(loop_))}, block);
  }

  // What the lanes share is packed too, unless it can be loaded as cheaply from where it is.
  void PackRowValues(Axis group, const Node& rows, const Axis& k, Nodes& nodes) {
    const auto values = SharedValues(loop_, group.index, tile_.lanes.symbol);
    if (values.size() > kMaxPacked || !AreWholeBytes(values)) return;
    const unsigned vf = tile_.lanes.schedule.vf;
    auto in_lanes = [&](Node loop, const Axis& axis, int64_t step) {
      loop.schedule = {Schedule::Kind::kLanes, step, vf, Of(axis.block), step};
      return loop;
    };
    for (const Expr* value : values) {
      const bool along_k = LoadsAlong(value, k.index);
      if (along_k && value->Is(Expr::Kind::kLoad) && value->access.bytes >= 4) continue;
      if (along_k || !LoadsAlong(value, group.index)) {
        Pack(value, group, k, {rows, in_lanes(k.Cut(Empty(loop_)), k, vf)}, nodes);
      } else {
        group.length = std::max<int64_t>(std::bit_ceil<uint64_t>(group.length), vf);
        Pack(value, k, group, {k.Cut(Empty(loop_)), in_lanes(rows, group, group.length)}, nodes);
      }
    }
  }

  void Pack(const Expr* value, const Axis& outer, const Axis& inner, Nodes loops, Nodes& nodes) {
    const Access place =
        tree_.Scratch(value->type, outer.Within() * Polynomial(inner.length) + inner.Within(),
                      outer.length * inner.length);
    llvm::append_range(nodes, Wrap(std::move(loops), {StoreNode(place, value)}));
    tree_.Replace(loop_, value, tree_.Load(place));
  }

  // The tile's body for one block of its loop.
  Nodes Resumed(const Axis& k, const Polynomial& cell, int64_t cells) {
    Node first = IfNode({loop_.lower.front() - Of(k.block)}, before_);
    Node last = IfNode({Of(k.block) + Polynomial(k.length) - loop_.upper.front()}, {});
    Node block = k.Cut(loop_);
    Nodes loads;
    Nodes stores;
    for (Carried& carried : block.carried) {
      const Access place = tree_.Scratch(carried.next->type, cell, cells);
      first.body.push_back(StoreNode(place, carried.start));
      loads.push_back(LoadNode(tree_.NewSymbol(), place));
      carried.start = tree_.Variable(loads.back().symbol, place.type);
      stores.push_back(StoreNode(place, tree_.Variable(carried.after, place.type)));
    }
    last.body = after_;
    Nodes body = {first};
    llvm::append_range(body, loads);
    body.push_back(block);
    llvm::append_range(body, stores);
    body.push_back(last);
    return body;
  }

  Axis AxisOf(Symbol index, int64_t length) { return {index, tree_.NewSymbol(), length}; }

  Tree& tree_;
  const Tile& tile_;
  const Nodes before_;
  Node loop_;
  const Nodes after_;
  std::vector<const Expr*> sums_;
};

}  // namespace

std::optional<Nodes> Block(Tree& tree, const Tile& tile, const Inequalities& known) {
  auto is_access = [](const Node& node) { return node.IsAccess(); };
  if (llvm::count_if(tile.body, is_access) + 1 != std::ssize(tile.body)) return std::nullopt;
  return Blocker(tree, tile, llvm::find_if_not(tile.body, is_access) - tile.body.begin())
      .Run(known);
}

}  // namespace vplan::nest
