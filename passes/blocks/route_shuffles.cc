#include "passes/blocks/route_shuffles.h"

#include <map>
#include <set>

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "passes/blocks/block_view.h"
#include "passes/blocks/lane_moves.h"

namespace vplan {
namespace {

llvm::SmallSetVector<VPValue*, 8> SourcesOf(llvm::ArrayRef<LaneOf> picks) {
  llvm::SmallSetVector<VPValue*, 8> sources;
  for (const LaneOf& pick : picks) {
    if (pick.vector) sources.insert(pick.vector);
  }
  return sources;
}

// Makes registers of `lanes` each, whose lanes are picked from other such registers.
class Network {
 public:
  Network(unsigned lanes, unsigned bits, VPBuilder& builder)
      : lanes_(lanes), block_(std::min(lanes, kBlockBits / bits)), builder_(builder) {}

  // Returns the number of its first register.
  size_t Add(llvm::ArrayRef<LaneOf> picks) {
    const size_t first = outputs_.size();
    for (const auto [index, pick] : llvm::enumerate(picks)) {
      if (index % lanes_ == 0) outputs_.emplace_back();
      outputs_.back().push_back(pick);
      if (!pick.vector) continue;
      VPValue*& part = registers_[{pick.vector, pick.lane / lanes_}];
      if (!part) part = Window(pick.vector, pick.lane - pick.lane % lanes_, lanes_, builder_);
      outputs_.back().back() = {part, static_cast<int>(pick.lane % lanes_)};
    }
    return first;
  }

  void Route() {
    GatherRuns();
    // A round pairs each register once, so that the network gets no deeper than it must.
    for (bool progress = true; progress;) {
      progress = false;
      llvm::SmallPtrSet<const VPValue*, 16> paired;
      for (const Picks& output : outputs_) {
        unsigned run = 1;
        // Outputs that are narrower than a register share even their last step.
        const size_t direct = output.size() < lanes_ ? 1 : 2;
        for (size_t lane = 1; lane < output.size() && SourcesOf(output).size() > direct;
             ++lane, ++run) {
          VPValue* a = output[lane - 1].vector;
          VPValue* b = output[lane].vector;
          if (a == b) continue;
          if (a && b && !paired.contains(a) && !paired.contains(b))
            progress |= Interleave(a, b, llvm::bit_floor(run), paired);
          run = 0;
        }
      }
    }
  }

  VPValue* Output(size_t number) {
    Picks& picks = outputs_[number];
    // What is left is merged one source after the other.
    for (auto sources = SourcesOf(picks); sources.size() > 2; sources = SourcesOf(picks)) {
      Picks some(picks.size());
      for (auto [from, to] : llvm::zip(picks, some)) {
        if (from.vector == sources[0] || from.vector == sources[1]) to = from;
      }
      VPValue* merged = Collect(some, builder_);
      for (const auto [lane, pick] : llvm::enumerate(some)) {
        if (pick.vector) picks[lane] = {merged, static_cast<int>(lane)};
      }
    }
    return Collect(picks, builder_);
  }

 private:
  // What an output takes from a source, or from one block of it.
  using Share = llvm::SmallVector<LaneOf*>;

  // Where each output takes an equal share of a source, sorts the source so that the shares are
  // runs, which can then be interleaved whole. If no lane leaves its block, each block is sorted.
  void GatherRuns() {
    const unsigned span =
        llvm::all_of(outputs_,
                     [&](const Picks& output) {
                       return output.size() == lanes_ &&
                              llvm::all_of(llvm::enumerate(output), [&](const auto& pick) {
                                return pick.index() / block_ == pick.value().lane / block_;
                              });
                     })
            ? block_
            : lanes_;
    llvm::MapVector<VPValue*, llvm::SmallVector<Share>> shares;
    for (Picks& output : outputs_) {
      if (SourcesOf(output).size() <= 2) continue;
      llvm::MapVector<std::pair<VPValue*, unsigned>, Share> own;
      for (LaneOf& pick : output) {
        if (pick.vector) own[{pick.vector, pick.lane / span}].push_back(&pick);
      }
      for (const auto& [from, share] : own) shares[from.first].push_back(share);
    }
    for (auto& [source, parts] : shares) Sort(source, parts, span);
  }

  void Sort(VPValue* source, llvm::MutableArrayRef<Share> shares, unsigned span) {
    const size_t size = shares.front().size();
    auto is_run = [](const Share& share) {
      return llvm::all_of(llvm::enumerate(share), [&](const auto& pick) {
        return pick.value()->lane == share.front()->lane + static_cast<int>(pick.index());
      });
    };
    if (!llvm::isPowerOf2_64(size) || llvm::all_of(shares, is_run) ||
        llvm::any_of(shares, [&](const Share& share) { return share.size() != size; }))
      return;
    std::ranges::sort(shares, {}, [](const Share& share) { return share.front()->lane; });
    llvm::SmallVector<int, 32> order(lanes_, -1);
    llvm::SmallVector<unsigned> filled(lanes_ / span);
    llvm::SmallVector<std::pair<LaneOf*, int>> moves;
    for (const Share& share : shares) {
      for (LaneOf* pick : share) {
        const unsigned part = pick->lane / span;
        if (filled[part] == span) return;
        moves.emplace_back(pick, part * span + filled[part]++);
        order[moves.back().second] = pick->lane;
      }
    }
    VPValue* sorted = builder_.Shuffle(source, order);
    for (const auto& [pick, lane] : moves) *pick = {sorted, lane};
  }

  // Where a lane of the first or the second register goes when the two are interleaved in units of
  // `unit` lanes: into which half, and to which lane of that.
  std::pair<int, int> Destination(unsigned lane, bool is_second, unsigned unit) const {
    const unsigned block = unit < block_ ? block_ : lanes_;
    const unsigned within = lane % (block / 2);
    return {lane % block / (block / 2),
            lane - lane % block + (within / unit * 2 + is_second) * unit + within % unit};
  }

  // Interleaves the two if that spares the outputs as many steps as it takes.
  bool Interleave(VPValue* a, VPValue* b, unsigned run,
                  llvm::SmallPtrSetImpl<const VPValue*>& paired) {
    builder_.plan().Spend(outputs_.size());
    unsigned best = 0;
    int best_gain = -1;
    for (unsigned unit = run; unit > 0; unit /= 2) {
      if (2 * unit > lanes_) continue;
      std::set<int> all_halves;
      int spared = 0;
      for (const Picks& output : outputs_) {
        std::set<const VPValue*> before;
        std::set<int> halves;
        for (const auto& [vector, lane] : output) {
          if (vector != a && vector != b) continue;
          before.insert(vector);
          halves.insert(Destination(lane, vector == b, unit).first);
        }
        spared += static_cast<int>(std::ssize(before) - std::ssize(halves));
        all_halves.merge(halves);
      }
      const int gain = spared - static_cast<int>(all_halves.size());
      if (gain > best_gain) std::tie(best, best_gain) = std::pair(unit, gain);
    }
    if (best == 0) return false;

    llvm::SmallVector<int, 32> masks[2] = {llvm::SmallVector<int, 32>(lanes_),
                                           llvm::SmallVector<int, 32>(lanes_)};
    for (unsigned lane = 0; lane < 2 * lanes_; ++lane) {
      const auto [half, to] = Destination(lane % lanes_, lane >= lanes_, best);
      masks[half][to] = static_cast<int>(lane);
    }
    VPValue* halves[2] = {builder_.Shuffle({a, b}, masks[0]), builder_.Shuffle({a, b}, masks[1])};
    paired.insert_range(halves);
    for (Picks& output : outputs_) {
      for (LaneOf& pick : output) {
        if (pick.vector != a && pick.vector != b) continue;
        const auto [half, to] = Destination(pick.lane, pick.vector == b, best);
        pick = {halves[half], to};
      }
    }
    return true;
  }

  const unsigned lanes_;
  const unsigned block_;
  VPBuilder& builder_;
  std::map<std::pair<VPValue*, unsigned>, VPValue*> registers_;
  std::vector<Picks> outputs_;
};

// `shuffles` pick from the same vectors, and are in order.
void Route(llvm::ArrayRef<VPRecipe*> shuffles, unsigned register_bits) {
  const unsigned bits = shuffles.front()->result()->bits();
  unsigned widest = 0;
  for (const VPValue* source : SourcesOf(PicksOf(*shuffles.front())))
    widest = std::max(widest, LanesIn(source));
  // Steps across the blocks of a register are slow, so it is no wider than the sources and results.
  const unsigned needed = llvm::PowerOf2Ceil(std::min(widest, LanesIn(shuffles.front()->result())));
  const unsigned lanes = std::clamp(needed, kBlockBits / bits, register_bits / bits);
  VPBuilder builder = VPBuilder::Before(shuffles.front());
  Network network(lanes, bits, builder);
  llvm::SmallVector<size_t> firsts;
  for (const VPRecipe* shuffle : shuffles) firsts.push_back(network.Add(PicksOf(*shuffle)));
  network.Route();
  for (const auto [shuffle, first] : llvm::zip(shuffles, firsts)) {
    VPValue* result = shuffle->result();
    llvm::SmallVector<VPValue*> parts;
    for (size_t part = 0; part * lanes < LanesIn(result); ++part)
      parts.push_back(network.Output(first + part));
    result->ReplaceAllUsesWith(
        parts.size() == 1 ? parts.front() : builder.Value(Opcode::kConcat, parts, result->type()));
  }
}

}  // namespace

PassResult RouteShuffles(VPlan& plan, const PassContext& context) {
  const std::optional<BlockView> view = BlockView::Of(plan);
  if (!view) return PassResult::Unchanged();
  const unsigned register_bits = std::max(context.target.machine().vector_bits, kBlockBits);
  std::map<std::set<const VPValue*>, size_t> numbers;
  std::vector<llvm::SmallVector<VPRecipe*>> families;
  for (VPRecipe& recipe : *view->body) {
    if (!recipe.Is(Opcode::kShuffle) || recipe.result()->bits() < 8 ||
        recipe.result()->bits() > 64 || !llvm::isPowerOf2_64(recipe.list().size()) ||
        llvm::is_contained(recipe.list(), -1))
      continue;
    const auto sources = SourcesOf(PicksOf(recipe));
    const unsigned source_bits = LanesIn(sources.front()) * recipe.result()->bits();
    const bool is_wide =
        source_bits > register_bits ||
        (source_bits > kBlockBits && LanesIn(recipe.result()) < LanesIn(sources.front()));
    // The pieces of rows that fill one register are put together as they are loaded.
    const bool fits = recipe.num_operands() == 1 &&
                      LanesIn(recipe.operand(0)) * recipe.result()->bits() <= kBlockBits;
    if ((fits && sources.size() < 3) ||
        (sources.size() <= 2 && !is_wide && !DefinedBy(recipe.operand(0), Opcode::kConcat)))
      continue;
    const auto [entry, is_new] =
        numbers.try_emplace({sources.begin(), sources.end()}, families.size());
    if (is_new) families.emplace_back();
    families[entry->second].push_back(&recipe);
  }
  // A family's sources may be the results of an earlier one, so those are replaced last.
  for (const auto& family : llvm::reverse(families)) Route(family, register_bits);
  return PassResult::Changed(!families.empty());
}

}  // namespace vplan
