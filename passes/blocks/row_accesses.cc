#include "passes/blocks/row_accesses.h"

namespace vplan {
namespace {

// A vector may read across so many elements that the source skips.
constexpr int64_t kMaxSkipped = 3;

const VPMemoryRecipe& LoadOf(const VPValue* value) { return *cast<VPMemoryRecipe>(value->def()); }

}  // namespace

RowAccesses::RowAccesses(const BlockView& view, const PassContext& context, Places& places)
    : view_(view),
      context_(context),
      places_(places),
      overlaps_(view, places),
      scalars_(AccessesOf(view)) {
  std::set<std::pair<Place, bool>> loaded;
  for (const VPMemoryRecipe* access : scalars_) {
    const Place place = places.Of(*access);
    if (!access->MayRead()) continue;
    loaded.insert({place, false});
    if (!access->mask()) loaded.insert({place, true});
  }
  const int64_t skipped = view.plan().info().hints.exact_accesses ? 0 : kMaxSkipped;
  for (const auto& [place, is_sure] : loaded) {
    std::map<int64_t, int64_t>& runs = runs_[{place.row, is_sure}];
    if (runs.empty() || place.offset > runs.rbegin()->second + skipped * place.bytes)
      runs[place.offset] = place.end();
    runs.rbegin()->second = std::max(runs.rbegin()->second, place.end());
  }
}

RowAccesses::Run RowAccesses::RunAround(const VPMemoryRecipe& load) {
  const Place place = places_.Of(load);
  const auto& [begin, end] = *std::prev(runs_[{place.row, !load.mask()}].upper_bound(place.offset));
  return {begin, end};
}

// Where a vector of as many lanes must start to hold all of `loads`, if one can.
std::optional<int64_t> RowAccesses::WindowFor(llvm::ArrayRef<VPValue*> loads) {
  const Place first = places_.Of(LoadOf(loads.front()));
  const Run run = RunAround(LoadOf(loads.front()));
  int64_t begin = first.offset;
  int64_t end = first.end();
  for (const VPValue* load : loads) {
    const Place place = places_.Of(LoadOf(load));
    if (place.row != first.row || (place.offset - first.offset) % first.bytes != 0)
      return std::nullopt;
    begin = std::min(begin, place.offset);
    end = std::max(end, place.end());
  }
  const int64_t size = first.bytes * std::ssize(loads);
  if (end - begin > size || begin < run.begin || end > run.end) return std::nullopt;
  // Bundles that pick from one stretch of the row can then share its load.
  for (const int64_t start : {begin - (begin - run.begin) % size, begin, run.end - size}) {
    if (run.begin <= start && start <= begin && end <= start + size && start + size <= run.end &&
        (begin - start) % first.bytes == 0)
      return start;
  }
  return std::nullopt;
}

bool RowAccesses::CanLoadAhead(const VPMemoryRecipe& load, unsigned lanes) {
  return context_.read_ahead && !view_.plan().info().hints.exact_accesses &&
         context_.target.Supports(Feature::kReadAhead,
                                  VectorOf(load.result()->scalar_type(), lanes)) &&
         places_.affine().PointerAtom(places_.row(places_.Of(load).row).start) &&
         overlaps_.KeepInPage(load);
}

LaneOf RowAccesses::FromPiece(const VPMemoryRecipe& load, int64_t begin, unsigned lanes) {
  const Place place = places_.Of(load);
  llvm::Type* type = load.result()->scalar_type();
  VPRecipe*& piece = pieces_[{place.row, begin, lanes, type}];
  if (!piece) {
    const auto& sure = runs_[{place.row, true}];
    const auto after = sure.upper_bound(begin);
    const bool is_sure =
        after != sure.begin() && begin + lanes * place.bytes <= std::prev(after)->second;
    VPBuilder builder = VPBuilder::AtEnd(view_.body).From(load);
    VPValue* address =
        builder.Gep(places_.SafeAddressOf(load, builder), builder.Index(begin - place.offset));
    const uint64_t align =
        load.mask() ? 1 : llvm::MinAlign(load.Get(Attr::kAlign), begin - place.offset);
    piece = builder.Create(is_sure ? Opcode::kLoad : Opcode::kLoadAhead, address,
                           VectorOf(type, lanes), {{Attr::kAlign, align}});
  }
  if (!llvm::is_contained(members_[piece], &load)) members_[piece].push_back(&load);
  return {piece->result(), static_cast<int>((place.offset - begin) / place.bytes)};
}

VPValue* RowAccesses::LoadMasked(const Bundle& loads,
                                 llvm::function_ref<VPValue*(const Bundle&)> pack_masks) {
  const VPMemoryRecipe& first = LoadOf(loads.front());
  const VPType type = VectorOf(first.result()->scalar_type(), loads.size());
  Place expected = places_.Of(first);
  Bundle masks;
  for (const VPValue* load : loads) {
    if (places_.Of(LoadOf(load)) != expected) return nullptr;
    expected.offset = expected.end();
    masks.push_back(load->def()->mask() ? load->def()->mask() : view_.plan().GetBool(true));
  }
  VPBuilder builder = VPBuilder::AtEnd(view_.body).From(first);
  VPValue* address = places_.SafeAddressOf(first, builder);
  if (!address || !context_.target.Supports(Feature::kMaskedLoad, type)) return nullptr;
  VPRecipe* vector = builder.Create(Opcode::kLoad, address, type, {{Attr::kAlign, 1}});
  vector->SetMask(pack_masks(masks));
  for (const VPValue* load : loads) members_[vector].push_back(&LoadOf(load));
  return vector->result();
}

VPValue* RowAccesses::Load(const Bundle& loads,
                           llvm::function_ref<VPValue*(const Bundle&)> pack_masks) {
  auto is_masked = [](const VPValue* load) { return load->def()->mask() != nullptr; };
  if (llvm::any_of(loads, is_masked)) {
    if (VPValue* masked = LoadMasked(loads, pack_masks)) return masked;
    if (!llvm::all_of(loads, [&](const VPValue* load) {
          return !is_masked(load) || CanLoadAhead(LoadOf(load), loads.size());
        }))
      return nullptr;
  }
  VPBuilder builder = VPBuilder::AtEnd(view_.body).From(*loads.front()->def());
  llvm::SmallVector<LaneOf, 32> lanes;
  // The lanes follow rows: each row's piece is loaded, and the pieces are laid end to end.
  for (unsigned length = loads.size(); length >= std::min<size_t>(kFewestLanes, loads.size());
       length /= 2) {
    llvm::SmallVector<std::optional<int64_t>> starts;
    for (unsigned lane = 0; lane < loads.size(); lane += length)
      starts.push_back(WindowFor(llvm::ArrayRef(loads).slice(lane, length)));
    if (llvm::is_contained(starts, std::nullopt)) continue;
    llvm::SmallVector<VPValue*> pieces;
    for (const auto [lane, load] : llvm::enumerate(loads)) {
      const LaneOf from = FromPiece(LoadOf(load), starts[lane / length].value_or(0), length);
      if (lane % length == 0) pieces.push_back(from.vector);
      lanes.push_back({nullptr, static_cast<int>(lane - lane % length) + from.lane});
    }
    const VPType type = VectorOf(loads.front()->scalar_type(), loads.size());
    VPValue* whole = pieces.size() == 1 ? pieces[0] : builder.Value(Opcode::kConcat, pieces, type);
    for (LaneOf& lane : lanes) lane.vector = whole;
    return Collect(lanes, builder);
  }
  // They go across rows or skip elements: the rows are cut into tiles, which other bundles share.
  llvm::SmallVector<std::pair<int64_t, unsigned>, 32> tiles;
  for (const VPValue* value : loads) {
    const Place place = places_.Of(LoadOf(value));
    const Run run = RunAround(LoadOf(value));
    const int64_t size = llvm::bit_floor<uint64_t>(
        std::min<int64_t>(run.end - run.begin, context_.target.machine().vector_bits / 8));
    const int64_t begin =
        std::min(place.offset - (place.offset - run.begin) % size, run.end - size);
    if (size <= place.bytes || (place.offset - begin) % place.bytes != 0) return nullptr;
    tiles.emplace_back(begin, size / place.bytes);
  }
  for (const auto [load, tile] : llvm::zip(loads, tiles))
    lanes.push_back(FromPiece(LoadOf(load), tile.first, tile.second));
  return Collect(lanes, builder);
}

void RowAccesses::Store(llvm::ArrayRef<VPMemoryRecipe*> stores, VPValue* data, VPValue* mask) {
  const VPMemoryRecipe& first = *stores.front();
  VPBuilder builder = VPBuilder::AtEnd(view_.body).From(first);
  VPRecipe* vector =
      builder.Create(Opcode::kStore, {data, places_.SafeAddressOf(first, builder)}, {},
                     {{Attr::kAlign, first.mask() ? 1 : first.Get(Attr::kAlign)}});
  if (mask) vector->SetMask(mask);
  members_[vector].assign(stores.begin(), stores.end());
  replaced_.insert_range(stores);
}

class RowAccesses::Scheduler {
 public:
  explicit Scheduler(RowAccesses& rows) : rows_(rows), body_(*rows.view_.body) {
    for (const VPMemoryRecipe* access : rows.scalars_) {
      positions_.try_emplace(access, positions_.size());
      if (access->MayWrite()) waiting_stores_.push_back(access);
      if (!rows.IsReplaced(*access)) rows.members_[access] = {access};
    }
  }

  std::optional<Refusal> Run() {
    llvm::SmallVector<VPRecipe*> roots;
    for (VPRecipe& recipe : body_) {
      if (recipe.MayWrite() && !rows_.IsReplaced(recipe)) roots.push_back(&recipe);
    }
    llvm::sort(roots, [&](VPRecipe* a, VPRecipe* b) { return LastOf(*a) < LastOf(*b); });
    auto is_seen_elsewhere = [&](const VPRecipe* user) { return user->parent() != &body_; };
    for (VPRecipe& recipe : body_) {
      if (recipe.num_results() == 1 && llvm::any_of(recipe.result()->users(), is_seen_elsewhere))
        roots.push_back(&recipe);
    }
    for (VPValue* operand : body_.terminator()->operands()) {
      if (VPRecipe* def = rows_.view_.DefOf(operand)) roots.push_back(def);
    }
    FindNeeded(roots);
    for (VPRecipe* root : roots) Place(*root);
    if (!refusal_) refusal_ = rows_.overlaps_.AddGuards();
    if (refusal_) return refusal_;

    llvm::SmallVector<VPRecipe*> unneeded;
    for (VPRecipe& recipe : body_) {
      if (!needed_.contains(&recipe) && !recipe.Has(kTerminator)) unneeded.push_back(&recipe);
    }
    for (VPRecipe* recipe : unneeded) recipe->DropOperands();
    for (VPRecipe* recipe : unneeded) recipe->Erase();
    return std::nullopt;
  }

 private:
  const Accesses& MembersOf(const VPRecipe& access) const { return rows_.members_.at(&access); }

  unsigned LastOf(const VPRecipe& access) const {
    unsigned last = 0;
    for (const VPRecipe* member : MembersOf(access)) last = std::max(last, positions_.at(member));
    return last;
  }

  // What a phi that is needed gets for the next iteration becomes a root.
  void FindNeeded(llvm::SmallVectorImpl<VPRecipe*>& roots) {
    llvm::SmallVector<VPRecipe*> pending(roots.begin(), roots.end());
    while (!pending.empty()) {
      VPRecipe* recipe = pending.pop_back_val();
      if (!needed_.insert(recipe).second) continue;
      if (recipe->MayRead()) waiting_loads_.push_back(recipe);
      for (const VPValue* operand : recipe->operands()) {
        VPRecipe* def = rows_.view_.DefOf(operand);
        if (def) pending.push_back(def);
        if (def && recipe->Has(kPhi)) roots.push_back(def);
      }
    }
  }

  void Place(VPRecipe& recipe) {
    if (recipe.Has(kPhi) || !placed_.insert(&recipe).second) return;
    open_.insert(&recipe);
    for (const VPValue* operand : recipe.operands()) {
      VPRecipe* def = rows_.view_.DefOf(operand);
      if (!def) continue;
      if (open_.contains(def)) refusal_ = {"two of its vectors each need a lane of the other"};
      Place(*def);
    }
    open_.erase(&recipe);
    if (recipe.MayWrite()) PlaceLoadsBefore(recipe);
    if (recipe.AccessesMemory()) PassEarlierStores(recipe);
    recipe.MoveToEnd(&body_);
  }

  void PlaceLoadsBefore(const VPRecipe& store) {
    auto must_precede = [&](const VPMemoryRecipe* load) {
      return llvm::any_of(MembersOf(store), [&](const VPMemoryRecipe* member) {
        return positions_[load] < positions_[member] && !rows_.overlaps_.AreApart(*load, *member);
      });
    };
    llvm::erase_if(waiting_loads_, [&](const VPRecipe* load) { return placed_.contains(load); });
    for (VPRecipe* load : waiting_loads_) {
      if (llvm::any_of(MembersOf(*load), must_precede)) Place(*load);
    }
  }

  void PassEarlierStores(VPRecipe& access) {
    const Accesses& members = MembersOf(access);
    llvm::erase_if(waiting_stores_,
                   [&](const VPMemoryRecipe* store) { return llvm::is_contained(members, store); });
    Metadata metadata = members.front()->metadata();
    std::optional<int64_t> alias_class = members.front()->Find(Attr::kAliasClass);
    for (const VPMemoryRecipe* member : members) {
      metadata = metadata.Meet(member->metadata());
      if (alias_class != member->Find(Attr::kAliasClass)) alias_class.reset();
      for (const VPMemoryRecipe* store : waiting_stores_) {
        if (refusal_ || positions_[store] > positions_[member]) break;
        if (rows_.overlaps_.CanSeparate(*store, *member)) {
          rows_.overlaps_.Separate(*store, *member);
        } else {
          refusal_ = {"{0} may overlap {1}, and no test before the block can tell",
                      {Subject::Of(*store), Subject::Of(*member)}};
        }
      }
    }
    access.set_metadata(metadata);
    if (alias_class) access.Set(Attr::kAliasClass, *alias_class);
  }

  RowAccesses& rows_;
  VPBasicBlock& body_;
  llvm::DenseMap<const VPRecipe*, unsigned> positions_;  // Of the scalar accesses.
  llvm::DenseSet<const VPRecipe*> needed_;
  llvm::DenseSet<const VPRecipe*> placed_;
  llvm::DenseSet<const VPRecipe*> open_;  // Those that wait for their operands.
  std::vector<VPRecipe*> waiting_loads_;
  std::vector<const VPMemoryRecipe*> waiting_stores_;  // Scalar ones, in order.
  std::optional<Refusal> refusal_;
};

std::optional<Refusal> RowAccesses::Finish() { return Scheduler(*this).Run(); }

}  // namespace vplan
