#include "passes/blocks/forward_in_block.h"

#include "passes/blocks/overlaps.h"
#include "vplan/analysis/masks.h"

namespace vplan {
namespace {

// Two elements that are this close have no page between them.
constexpr int64_t kMaxGap = 64;
// An element that is accessed less often does not repay a guard, unless its area is stored to
// often.
constexpr unsigned kAccessesPerGuard = 4;

VPValue* Either(VPValue* a, VPValue* b, VPBuilder& builder) {
  VPValue* either = a && b ? builder.Or(a, b) : nullptr;
  return Implies(nullptr, either) ? nullptr : either;
}

class Forwarder {
 public:
  explicit Forwarder(const BlockView& view)
      : view_(view), accesses_(AccessesOf(view)), places_(view), overlaps_(view, places_) {
    // `places_` must not see an address before the pointers in it have been forwarded.
    Places at_first(view);
    std::map<Place, unsigned> touches;
    std::map<unsigned, unsigned> stores;
    auto area_of = [&](const VPMemoryRecipe* access) {
      return at_first.row(at_first.Of(*access).row).area;
    };
    for (const VPMemoryRecipe* access : accesses_) {
      ++touches[at_first.Of(*access)];
      stores[area_of(access)] += access->MayWrite();
    }
    for (const VPMemoryRecipe* access : accesses_) {
      if (std::max(touches[at_first.Of(*access)], stores[area_of(access)]) >= kAccessesPerGuard)
        repays_guard_.insert(access);
    }
  }

  PassResult Run() {
    for (size_t index = 0; index < accesses_.size() && !view_.plan().OutOfBudget(); ++index) {
      const VPMemoryRecipe& access = *accesses_[index];
      Element& element = elements_[{places_.Of(access), access.data()->scalar_type()}];
      access.MayRead() ? Load(element, index) : Store(element, index);
    }
    if (std::optional<Refusal> refusal = overlaps_.AddGuards()) return *refusal;
    for (VPMemoryRecipe* access : accesses_) {
      if (gone_.contains(access)) access->Erase();
    }
    return PassResult::Changed(!gone_.empty());
  }

 private:
  struct Element {
    VPValue* value = nullptr;  // What it held after access number `since`, where `mask` is true.
    VPValue* mask = nullptr;
    size_t since = 0;
    std::optional<size_t> store;  // The last.
  };

  // Whether access number `last` can be kept apart from those after `first` that `matter`.
  bool Isolate(size_t first, size_t last, llvm::function_ref<bool(const VPRecipe&)> matter) {
    const VPMemoryRecipe& access = *accesses_[last];
    llvm::SmallVector<const VPMemoryRecipe*> open;
    for (const VPMemoryRecipe* other :
         llvm::ArrayRef(accesses_).slice(first + 1, last - first - 1)) {
      if (!matter(*other) || gone_.contains(other) || overlaps_.AreApart(*other, access)) continue;
      if (!repays_guard_.contains(&access) || !overlaps_.CanSeparate(*other, access)) return false;
      open.push_back(other);
    }
    for (const VPMemoryRecipe* other : open) overlaps_.Separate(*other, access);
    return true;
  }

  bool IsKnown(const Element& element, size_t index) {
    return element.value && Implies(accesses_[index]->mask(), element.mask) &&
           Isolate(element.since, index, std::mem_fn(&VPRecipe::MayWrite));
  }

  void Load(Element& element, size_t index) {
    VPMemoryRecipe& load = *accesses_[index];
    if (IsKnown(element, index)) {
      load.result()->ReplaceAllUsesWith(element.value);
      gone_.insert(&load);
    } else {
      element.value = load.result();
      element.mask = load.mask();
    }
    element.since = index;
  }

  void Store(Element& element, size_t index) {
    VPMemoryRecipe& store = *accesses_[index];
    VPBuilder builder = VPBuilder::Before(&store);
    // A store that is overwritten only in part moves here, past the other stores too.
    auto matters = [&](const VPRecipe& other) { return other.MayRead() || store.mask(); };
    const bool blends = store.mask() && !element.mask && IsKnown(element, index);
    VPValue* content = blends ? builder.Select(store.mask(), store.data(), element.value) : nullptr;
    if (element.store && Isolate(*element.store, index, matters)) {
      const VPMemoryRecipe& earlier = *accesses_[*element.store];
      if (store.mask()) MergeInto(store, earlier, builder);
      gone_.insert(&earlier);
    }
    element = {blends ? content : store.data(), blends ? nullptr : store.mask(), index, index};
  }

  void MergeInto(VPMemoryRecipe& store, const VPMemoryRecipe& earlier, VPBuilder& builder) {
    VPValue* address = earlier.mask() ? places_.SafeAddressOf(store, builder) : earlier.address();
    store.SetAddress(address ? address
                             : builder.Select(store.mask(), store.address(), earlier.address()));
    store.SetOperand(0, builder.Select(store.mask(), store.data(), earlier.data()));
    store.SetMask(Either(earlier.mask(), store.mask(), builder));
    store.Set(Attr::kAlign, std::min(store.Get(Attr::kAlign), earlier.Get(Attr::kAlign)));
    store.set_metadata(store.metadata().Meet(earlier.metadata()));
    if (store.Find(Attr::kAliasClass) != earlier.Find(Attr::kAliasClass))
      store.Remove(Attr::kAliasClass);
  }

  const BlockView view_;
  const std::vector<VPMemoryRecipe*> accesses_;
  Places places_;
  Overlaps overlaps_;
  llvm::DenseSet<const VPRecipe*> repays_guard_;
  llvm::DenseSet<const VPRecipe*> gone_;
  std::map<std::pair<Place, llvm::Type*>, Element> elements_;
};

bool IsScalarBlock(const std::optional<BlockView>& view) {
  return view && view->plan().info().phase < Phase::kVector;
}

}  // namespace

PassResult UnmaskBlockLoads(VPlan& plan, const PassContext& context) {
  const std::optional<BlockView> view = BlockView::Of(plan);
  if (!view || !IsScalarBlock(view)) return PassResult::Unchanged();
  const std::vector<VPMemoryRecipe*> accesses = AccessesOf(*view);
  if (llvm::none_of(accesses, std::mem_fn(&VPRecipe::mask))) return PassResult::Unchanged();
  Places places(*view);
  struct Touch {
    VPValue* mask;
    int64_t align;
  };
  std::map<Place, Touch> touches;
  VPBuilder end = VPBuilder::AtEnd(view->body);
  for (const VPMemoryRecipe* access : accesses) {
    const int64_t align = access->Get(Attr::kAlign);
    Touch& touch =
        touches.try_emplace(places.Of(*access), Touch{plan.GetBool(false), align}).first->second;
    touch = {Either(touch.mask, access->mask(), end), std::min(touch.align, align)};
  }
  std::set<Place> sure;
  for (const auto& [place, touch] : touches) {
    if (!touch.mask) sure.insert(place);
  }
  auto lies_between = [&](const Place& place) {
    const auto above = sure.upper_bound(place);
    if (plan.info().hints.exact_accesses || above == sure.begin() || above == sure.end())
      return false;
    const Place& below = *std::prev(above);
    return below.row == above->row && place.end() <= above->end() &&
           above->offset - below.offset <= kMaxGap;
  };
  for (VPMemoryRecipe* load : accesses) {
    const Place place = places.Of(*load);
    if (!load->mask() || load->MayWrite() || !(sure.contains(place) || lies_between(place)))
      continue;
    VPBuilder builder = VPBuilder::Before(load);
    VPValue* address = places.SafeAddressOf(*load, builder);
    if (!address) continue;
    load->SetAddress(address);
    load->SetMask(nullptr);
    load->Set(Attr::kAlign, sure.contains(place) ? touches.at(place).align : 1);
  }
  return PassResult::Changed();
}

PassResult ForwardInBlock(VPlan& plan, const PassContext& context) {
  const std::optional<BlockView> view = BlockView::Of(plan);
  return view && IsScalarBlock(view) ? Forwarder(*view).Run() : PassResult::Unchanged();
}

}  // namespace vplan
