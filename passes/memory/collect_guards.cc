#include "passes/memory/collect_guards.h"

#include <map>

#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/memory/overlap_tests.h"
#include "vplan/analysis/access_forms.h"
#include "vplan/analysis/roles.h"

namespace vplan {
namespace {

constexpr size_t kMaxGuardedPairs = 512;
constexpr int64_t kNearBytes = 32;

// The positions of the first and the last access of `stream` that may conflict with `other`.
std::pair<unsigned, unsigned> ConflictSpan(const Stream& stream, const Stream& other) {
  auto conflicts = llvm::make_filter_range(stream.accesses, [&](const MemoryAccess& access) {
    return other.writes || access.recipe->MayWrite();
  });
  return {conflicts.begin()->position, std::prev(conflicts.end())->position};
}

class GuardCollector {
 public:
  explicit GuardCollector(const Skeleton& skeleton)
      : skeleton_(skeleton), graph_(*skeleton.loop), tests_(skeleton, graph_.affine()) {
    for (const Stream& stream : graph_.streams()) ++streams_per_object_[ObjectOf(stream)];
  }

  PassResult Run() {
    size_t pairs = 0;
    for (const Stream& a : graph_.streams()) {
      if (!a.writes) continue;
      for (const Stream& b : graph_.streams()) {
        if ((b.writes && &b < &a) || (&a == &b && NeedsNoTest(a))) continue;
        if (IsSerial(a) && IsSerial(b)) continue;
        const std::optional<Dependence> conflict = graph_.FindConflict(a, b);
        if (!conflict) continue;
        const std::vector subjects = {Subject::Of(*conflict->source), Subject::Of(*conflict->sink)};
        if (++pairs > kMaxGuardedPairs) {
          return Refusal{"too many pairs of accesses may overlap, such as {0} and {1}", subjects,
                         Cure::kRestrict};
        }
        const std::optional<Separation> gained = Guard(a, b, *conflict);
        if (!gained) return Refuse(a, b, subjects);
        if (*gained != Separation::kNone) separated_.emplace_back(&a, &b, *gained);
      }
    }
    RecordSeparations();
    return PassResult::Changed(pairs > 0);
  }

 private:
  std::optional<unsigned> ObjectOf(const Stream& stream) {
    return graph_.affine().PointerAtom(stream.address);
  }

  static bool IsSerial(const Stream& stream) {
    return llvm::all_of(stream.accesses,
                        [](const MemoryAccess& access) { return IsSerialAccess(*access.recipe); });
  }

  // Distances within it are known, or it packs bits, or it is one store, whose lanes keep their
  // order.
  bool NeedsNoTest(const Stream& stream) const {
    return stream.ConstantStride() ||
           stream.accesses.front().recipe->access() == Access::kDivided ||
           (stream.accesses.size() == 1 &&
            stream.accesses.front().recipe->parent()->EnclosingLoop() == skeleton_.loop);
  }

  // Whether the distance is a multiple of the trip count, or a product of several sizes, as it is
  // between the planes of a picture.
  bool ArePlanesApart(const Stream& a, const Stream& b) {
    AffineAnalysis& affine = graph_.affine();
    const Polynomial distance = (a.address - b.address).WithoutConstant();
    if (distance.terms().size() != 1) return false;
    const Polynomial::Monomial& factors = distance.terms().front().first;
    if (factors.size() > 1) return true;
    const Polynomial count = affine.Of(skeleton_.limit()).WithoutConstant();
    return count.terms().size() == 1 && affine.atom(count.terms().front().first.front()).value ==
                                            affine.atom(factors.front()).value;
  }

  std::optional<Separation> Guard(const Stream& a, const Stream& b, const Dependence& conflict) {
    const std::string both =
        "the accesses at " + PositionOf(*conflict.source) + " and " + PositionOf(*conflict.sink);
    const std::string why = both + " do not overlap";
    const bool in_step =
        a.affine && b.affine && a.affine->stride == b.affine->stride && !a.affine->stride.IsZero();
    const bool one_object = ObjectOf(a) == ObjectOf(b);
    if (in_step && a.ConstantStride() && b.ConstantStride()) {
      // Many rows of one array need just one test.
      if (one_object && streams_per_object_[ObjectOf(a)] > 3 && tests_.Columns(a, b, why)) {
        return Separation::kNone;
      }
      // Within one array the distance tends to be short, as in a delay line, so vectors should be.
      const bool may_be_near = one_object && !ArePlanesApart(a, b);
      if (may_be_near) {
        skeleton_.loop->loop().CapLanes(
            std::max<int64_t>(kNearBytes / std::abs(*a.ConstantStride()), 8));
      }
      const auto [first_a, last_a] = ConflictSpan(a, b);
      const auto [first_b, last_b] = ConflictSpan(b, a);
      // An early exit moves the loads that decide it above the stores.
      const bool mixed = (first_a < last_b && first_b < last_a) ||
                         (skeleton_.HasEarlyExit() && (last_a < first_b || b.writes));
      skeleton_.RequireOfSection(
          tests_.Distance(last_a < first_b ? a : b, last_a < first_b ? b : a, mixed),
          both + " keep their order within a vector",
          may_be_near ? std::optional(tuning::kFarWithinArray) : std::nullopt);
      return mixed ? Separation::kApart : Separation::kNone;
    }
    if (in_step && one_object && (tests_.Columns(a, b, why) || tests_.Footprint(a, b, why))) {
      return Separation::kNone;
    }
    // A filter may work in place.
    if (a.accesses.size() == 1 && CounterOf(*a.accesses.front().recipe) && !b.writes &&
        b.accesses.back().position < a.accesses.front().position && tests_.Trailing(a, b, why)) {
      return Separation::kNone;
    }
    if (&a != &b && tests_.Extents(a, b, why)) return Separation::kGuarded;
    return std::nullopt;
  }

  Refusal Refuse(const Stream& a, const Stream& b, const std::vector<Subject>& subjects) {
    if (&a == &b && a.accesses.size() == 1) {
      return {"{0} may write the same place for different iterations of this loop", {subjects[0]}};
    }
    if (ObjectOf(a) == ObjectOf(b)) {
      return {"{0} and {1} may touch the same element in different iterations", subjects};
    }
    return {"{0} and {1} may overlap, and no test before the loop can bound their addresses",
            subjects, Cure::kRestrict};
  }

  // Gives the accesses of each separated stream alias classes of their own, since the guards say
  // nothing of other accesses in their old classes.
  void RecordSeparations() {
    VPlan& plan = skeleton_.loop->plan();
    int64_t next_class = 0;
    for (const VPRecipe* recipe : RecipesIn(plan.root())) {
      next_class = std::max(next_class, recipe->Get(Attr::kAliasClass) + 1);
    }
    const auto known = plan.info().separations;
    for (const auto& [pair, separation] : known) next_class = std::max(next_class, pair.second + 1);

    std::map<const Stream*, std::map<int64_t, int64_t>> renamed;
    std::map<int64_t, std::vector<int64_t>> heirs;
    auto rename = [&](const Stream* stream) -> const auto& {
      auto [entry, is_new] = renamed.try_emplace(stream);
      for (const MemoryAccess& access :
           llvm::ArrayRef(stream->accesses).take_front(is_new ? -1 : 0)) {
        VPRecipe* recipe = access.recipe;
        const int64_t old =
            recipe->HasAttr(Attr::kAliasClass) ? recipe->Get(Attr::kAliasClass) : -1;
        if (entry->second.emplace(old, next_class).second) heirs[old].push_back(next_class++);
        recipe->Set(Attr::kAliasClass, entry->second[old]);
      }
      return entry->second;
    };
    for (const auto& [a, b, separation] : separated_) {
      for (const auto& from_a : rename(a)) {
        for (const auto& from_b : rename(b))
          plan.Separate(from_a.second, from_b.second, separation);
      }
    }
    auto family = [&](int64_t old) {
      std::vector<int64_t> members = heirs[old];
      members.push_back(old);
      return members;
    };
    for (const auto& [pair, separation] : known) {
      for (const int64_t a : family(pair.first)) {
        for (const int64_t b : family(pair.second)) plan.Separate(a, b, separation);
      }
    }
  }

  const Skeleton& skeleton_;
  DependenceGraph graph_;
  OverlapTests tests_;
  std::map<std::optional<unsigned>, int> streams_per_object_;
  std::vector<std::tuple<const Stream*, const Stream*, Separation>> separated_;
};

}  // namespace

PassResult CollectGuards(const Skeleton& skeleton, const PassContext& context) {
  if (skeleton.loop->loop().parallel) return PassResult::Unchanged();
  PassResult result = GuardCollector(skeleton).Run();
  if (!result.refusal()) (void)RemoveDeadRecipes(skeleton.plan(), context);
  return result;
}

}  // namespace vplan
