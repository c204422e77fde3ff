#include "vplan/trace/history.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "vplan/text/printer.h"

namespace vplan::trace {
namespace {

constexpr size_t kMaxAncestors = 64;

struct Entry {
  const Recipe* recipe;
  const Block* block;
  const Block* region;  // Null at the top level.
  size_t block_index;
};

std::vector<Entry> EntriesOf(const Loop& loop, size_t step) {
  std::vector<Entry> entries;
  std::vector<const Block*> regions;
  for (auto [block_index, index] : llvm::enumerate(loop.PlanAt(step).blocks)) {
    const Block& block = loop.blocks[index];
    regions.resize(block.depth);
    for (unsigned recipe : block.recipes) {
      entries.push_back(
          {&loop.recipes[recipe], &block, regions.empty() ? nullptr : regions.back(), block_index});
    }
    regions.push_back(&block);
  }
  return entries;
}

// "ir<%x#2>" is renumbered whenever a namesake comes or goes before it. So texts
// are compared without these numbers, and with the ids that define the operands.
std::vector<std::string> SignaturesOf(const std::vector<Entry>& entries) {
  llvm::StringMap<unsigned> definers;
  for (const Entry& entry : entries) {
    for (const std::string& name : entry.recipe->defines) definers[name] = entry.recipe->id;
  }
  std::vector<std::string> signatures;
  for (const auto& [recipe, block, region, block_index] : entries) {
    std::string& signature = signatures.emplace_back();
    for (llvm::StringRef piece : llvm::split(recipe->text, '#')) {
      signature += signature.empty() ? piece : piece.ltrim("0123456789");
    }
    for (const std::string& name : llvm::concat<const std::string>(recipe->uses, recipe->masks)) {
      signature += " " + std::to_string(definers.lookup(name));
    }
  }
  return signatures;
}

bool InSameRegion(const Entry& a, const Entry& b) {
  if (!a.region || !b.region) return a.region == b.region;
  return a.region->name == b.region->name || a.block->name == b.block->name ||
         a.block->remainder != b.block->remainder;
}

// Marks a longest increasing subsequence of the numbers that are there.
std::vector<bool> KeepTheirOrder(const std::vector<std::optional<size_t>>& numbers) {
  std::vector<size_t> ends;  // For each length, the index of the lowest last number.
  std::vector<std::optional<size_t>> previous(numbers.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (!numbers[i]) continue;
    const size_t length =
        llvm::partition_point(ends, [&](size_t end) { return numbers[end] < numbers[i]; }) -
        ends.begin();
    if (length > 0) previous[i] = ends[length - 1];
    ends.resize(std::max(ends.size(), length + 1));
    ends[length] = i;
  }
  std::vector<bool> kept(numbers.size());
  if (ends.empty()) return kept;
  for (std::optional<size_t> i = ends.back(); i; i = previous[*i]) kept[*i] = true;
  return kept;
}

// The entry with the highest score, and the first of those. A score that starts
// with 0 is out.
const Recipe* Best(const std::vector<Entry>& entries, auto score) {
  const Recipe* best = nullptr;
  decltype(score(entries.front())) highest{};
  for (const Entry& entry : entries) {
    const auto points = score(entry);
    if (!std::get<0>(points) || points <= highest) continue;
    best = entry.recipe;
    highest = points;
  }
  return best;
}

std::string SpellPlace(const Place& place) {
  if (place.line == 0 && place.column == 0) return "";
  return " at " + std::to_string(place.line) + ":" + std::to_string(place.column);
}

}  // namespace

bool Matches(const Place& a, const Place& b) {
  if (a.ir != 0 && b.ir != 0) return a.ir == b.ir;
  return a.line != 0 && a.line == b.line && (a.column == b.column || !a.column || !b.column);
}

History::History(const Loop& loop) : loop_(loop) {
  for (const Recipe& recipe : loop.recipes) first_versions_.try_emplace(recipe.id, &recipe);
}

std::vector<unsigned> History::Ancestry(unsigned id) const {
  std::vector<unsigned> ids;
  while (id != 0 && ids.size() < kMaxAncestors) {
    ids.push_back(id);
    const auto known = first_versions_.find(id);
    id = known == first_versions_.end() ? 0 : known->second->from;
  }
  return ids;
}

std::vector<BlockRows> History::Diff(size_t base, size_t step) const {
  const std::vector<Entry> before = EntriesOf(loop_, base);
  const std::vector<Entry> after = EntriesOf(loop_, step);
  std::unordered_map<unsigned, size_t> unclaimed;
  for (auto [index, entry] : llvm::enumerate(before)) unclaimed[entry.recipe->id] = index;

  // Each old recipe goes to itself, else to a replacement with its opcode, else
  // to any other.
  std::vector<std::optional<size_t>> was(after.size());
  std::vector<std::optional<size_t>> became(before.size());
  for (int round = 0; round < 3; ++round) {
    for (size_t k = 0; k < after.size(); ++k) {
      const size_t index = round == 2 ? after.size() - 1 - k : k;
      const Recipe& recipe = *after[index].recipe;
      for (unsigned id : round == 0 ? std::vector{recipe.id} : Ancestry(recipe.id)) {
        const auto old = unclaimed.find(id);
        if (was[index] || old == unclaimed.end()) continue;
        if (round == 1 && before[old->second].recipe->opcode != recipe.opcode) continue;
        was[index] = old->second;
        became[old->second] = index;
        unclaimed.erase(old);
      }
    }
  }

  std::vector<BlockRows> blocks;
  std::map<std::string, size_t> by_name;
  for (unsigned index : loop_.PlanAt(step).blocks) {
    const Block& block = loop_.blocks[index];
    if (block.kind == Block::Kind::kBasic) by_name[block.name] = blocks.size();
    blocks.push_back({&block});
  }
  if (by_name.empty()) return blocks;

  // What went to another region has moved in any case, and must not make others seem to.
  std::vector<std::optional<size_t>> at_home = was;
  for (auto [old, entry] : llvm::zip(at_home, after)) {
    if (old && !InSameRegion(before[*old], entry)) old.reset();
  }
  const std::vector<bool> stayed = KeepTheirOrder(at_home);

  // A removed recipe follows the last one before it that is still in its block.
  std::vector<std::vector<Row>> removed_after(after.size());
  std::optional<size_t> survivor;
  for (auto [index, entry] : llvm::enumerate(before)) {
    if (became[index]) {
      if (stayed[*became[index]]) survivor = became[index];
      continue;
    }
    const auto home = by_name.find(entry.block->name);
    const bool has_home = home != by_name.end();
    if (survivor && (!has_home || after[*survivor].block_index == home->second)) {
      removed_after[*survivor].push_back({entry.recipe, Change::kRemoved});
    } else {
      blocks[has_home ? home->second : 0].rows.push_back({entry.recipe, Change::kRemoved});
    }
  }

  const std::vector<std::string> old_signatures = SignaturesOf(before);
  const std::vector<std::string> signatures = SignaturesOf(after);
  for (auto [index, entry] : llvm::enumerate(after)) {
    Row row{entry.recipe, Change::kAdded};
    if (was[index]) {
      const Entry& old = before[*was[index]];
      row.change = stayed[index] ? Change::kNone : Change::kMoved;
      if (old.recipe->text != entry.recipe->text &&
          old_signatures[*was[index]] != signatures[index]) {
        row = {entry.recipe, Change::kChanged, old.recipe};
      }
    }
    blocks[entry.block_index].rows.push_back(row);
    llvm::append_range(blocks[entry.block_index].rows, removed_after[index]);
  }
  return blocks;
}

const Recipe* History::Follow(unsigned id, size_t step, bool in_remainder) const {
  const auto known = first_versions_.find(id);
  if (known == first_versions_.end()) return nullptr;
  const Recipe& wanted = *known->second;
  const std::vector<unsigned> ancestors = Ancestry(id);
  return Best(EntriesOf(loop_, step), [&](const Entry& entry) {
    const Recipe& recipe = *entry.recipe;
    const auto ancestor = llvm::find(ancestors, recipe.id);
    const bool is_kin = ancestor != ancestors.end() || llvm::is_contained(Ancestry(recipe.id), id);
    const bool same_opcode = recipe.opcode == wanted.opcode;
    // A pass may make a recipe from one that no step ever showed.
    const bool is_alike = same_opcode && Matches(recipe.place, wanted.place);
    return std::tuple((is_kin || is_alike) && (in_remainder || !entry.block->remainder),
                      entry.block->remainder, recipe.id == id, is_kin, same_opcode,
                      ancestors.end() - ancestor);
  });
}

const Recipe* History::Find(const Place& place, size_t step) const {
  return Best(EntriesOf(loop_, step), [&](const Entry& entry) {
    return std::tuple(Matches(entry.recipe->place, place), !entry.block->remainder,
                      entry.block->depth > 0, entry.block->name.starts_with("main."));
  });
}

std::unordered_map<unsigned, double> History::CyclesAt(size_t step, const Cost& cost) const {
  std::unordered_set<unsigned> present;
  for (const Entry& entry : EntriesOf(loop_, step)) {
    if (!entry.block->remainder) present.insert(entry.recipe->id);
  }
  std::unordered_map<unsigned, double> cycles;
  for (const RecipeCost& item : cost.recipes) {
    const std::vector<unsigned> ids = Ancestry(item.recipe);
    const auto payer = llvm::find_if(ids, [&](unsigned id) { return present.contains(id); });
    if (payer != ids.end()) cycles[*payer] += item.cycles;
  }
  return cycles;
}

void History::ForEachLine(size_t step, const std::vector<BlockRows>& blocks,
                          const std::function<void(const std::string&, const Row*)>& visit) const {
  const llvm::StringRef declarations = loop_.declarations[loop_.PlanAt(step).declarations].text;
  for (llvm::StringRef line : llvm::split(declarations.rtrim(), '\n')) visit(line.str(), nullptr);

  auto indent = [](const Block& block) { return std::string(2 * block.depth + 2, ' '); };
  auto arrow = [](const Block& block) { return " -> " + llvm::join(block.successors, ", "); };
  std::vector<const Block*> open;
  auto close_regions = [&](size_t depth) {
    for (; open.size() > depth; open.pop_back()) {
      const Block& region = *open.back();
      visit(indent(region) + "}" + (region.successors.empty() ? "" : arrow(region)), nullptr);
    }
  };
  bool just_opened = false;
  for (const auto& [block, rows] : blocks) {
    close_regions(block->depth);
    if (!just_opened) visit("", nullptr);
    just_opened = block->kind != Block::Kind::kBasic;
    if (just_opened) {
      visit(indent(*block) + block->heading + SpellPlace(block->place) + " {", nullptr);
      open.push_back(block);
      continue;
    }
    const std::string from = llvm::join(block->predecessors, ", ");
    visit(indent(*block) + block->heading + (from.empty() ? "" : " <- " + from), nullptr);
    for (const Row& row : rows) {
      visit(indent(*block) + "  " + row.recipe->text + SpellPlace(row.recipe->place), &row);
    }
    if (!block->successors.empty()) visit(indent(*block) + " " + arrow(*block), nullptr);
  }
  close_regions(0);
  visit("}", nullptr);
}

std::string History::PlanText(size_t step) const {
  std::string text;
  ForEachLine(step, Diff(step, step),
              [&](const std::string& line, const Row*) { text += line + "\n"; });
  return JoinPlanFile(text);
}

}  // namespace vplan::trace
