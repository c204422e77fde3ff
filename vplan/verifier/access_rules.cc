#include <map>
#include <set>

#include "vplan/analysis/access_forms.h"
#include "vplan/analysis/affine.h"
#include "vplan/analysis/exits.h"
#include "vplan/analysis/masks.h"
#include "vplan/analysis/roles.h"
#include "vplan/ir/pattern.h"
#include "vplan/verifier/decision_rules.h"

namespace vplan {
namespace {

class AccessRules {
 public:
  AccessRules(const VPRegionBlock& loop, const Shapes& shapes)
      : loop_(loop), shapes_(shapes), affine_(loop) {}

  // What is wrong with an access, or null. They must come in the loop's order.
  const char* Check(VPMemoryRecipe& access) {
    const std::optional<Access> form = access.access();
    if (access.HasAttr(Attr::kEntries) != (form == Access::kTable)) {
      return "it must have {entries} if it reads a table, and only then";
    }
    if (access.HasAttr(Attr::kDivisor) != (form == Access::kDivided) ||
        (access.bit_order() && form != Access::kDivided)) {
      return "it must have a {divisor} if it is divided, and no {divisor} or {bit-order} otherwise";
    }
    if (const char* objection = CheckGroup(access)) return objection;
    auto loads_in_lockstep = [&](const VPRecipe* user) {
      return user->Is(Opcode::kLoad) && loop_.Contains(user) &&
             user->Get<Access>(Attr::kAccess) != Access::kSerial;
    };
    if (form == Access::kSerial && access.MayWrite() && loop_.Defines(access.address()) &&
        llvm::any_of(access.address()->users(), loads_in_lockstep)) {
      return "it is serial, and so must be each load of its address";
    }
    if (!form || form == Access::kReplicate || form == Access::kSerial) return nullptr;
    if (form == Access::kUniform) {
      return shapes_.IsUniform(access.address()) ? nullptr : "its address is not uniform";
    }
    if (form == Access::kCompressed ? !IsCompressible(access) : !access.IsPacked())
      return "no vector has the layout of its elements";
    return CheckVectorForm(access, *form);
  }

 private:
  struct Group {
    VPMemoryRecipe* first = nullptr;
    std::set<int64_t> fields;
    unsigned stores_before = 0;  // Of those in the loop, how many precede its last member.
  };

  // The constant by which the address moves in each iteration, or 0.
  int64_t StrideOf(const VPMemoryRecipe& access) const {
    if (shapes_.Of(access.address()) != Shape::kStrided) return 0;
    const llvm::APInt* step = AsInteger(DefinedBy<VPInductionRecipe>(access.address())->step());
    return step && step->isSignedIntN(32) ? step->getSExtValue() : 0;
  }

  const char* CheckVectorForm(VPMemoryRecipe& access, Access form) {
    const int64_t bytes = access.element_bytes();
    switch (form) {
      case Access::kConsecutive:
        return StrideOf(access) == bytes ? nullptr : "its address does not go up by one element";
      case Access::kReverse:
        return StrideOf(access) == -bytes ? nullptr : "its address does not go down by one element";
      case Access::kInterleaved:
        return access.record_group() ? nullptr : "it is interleaved, and needs a {record-group}";
      case Access::kAhead:
        return WalkOf(access, loop_) && StrideOf(access) % bytes == 0 && !access.mask() &&
                       !ExitTests(loop_).empty()
                   ? nullptr
                   : "only a load that walks an array, with no mask and before an exit, can read "
                     "ahead";
      case Access::kTable:
        return CheckTable(access);
      case Access::kCompressed:
        return CheckCompressed(access);
      case Access::kDivided:
        return CheckDivided(access);
      default:
        return nullptr;
    }
  }

  const char* CheckTable(const VPMemoryRecipe& load) {
    const std::optional<TableLookup> lookup = TableLookup::Of(load);
    if (!lookup || loop_.loop().vf.isScalable())
      return "it is no look-up in a table by fixed vectors";
    if (!ranges_) ranges_.emplace(loop_.plan());
    return static_cast<uint64_t>(load.table_entries()) >= lookup->EntriesNeeded(*ranges_)
               ? nullptr
               : "its index can pass its {entries}";
  }

  const char* CheckCompressed(const VPMemoryRecipe& access) const {
    const VPLoopPhiRecipe* counter = CounterOf(access);
    const VPValue* advances =
        counter && &counter->loop() == &loop_ ? CountedMask(*counter) : nullptr;
    if (!advances ||
        std::abs(access.address()->def()->Get(Attr::kScale)) != access.element_bytes()) {
      return "its address must move by one element with a counter";
    }
    const bool fits = access.MayWrite()
                          ? Implies(advances, access.mask(), /*if_unsure=*/true)
                          : AreEquivalent(advances, access.mask(), /*if_unsure=*/true);
    return fits ? nullptr : "its mask does not fit the steps of its counter";
  }

  const char* CheckDivided(VPMemoryRecipe& access) const {
    VPValue* base = nullptr;
    const int64_t divisor = access.divisor();
    const Pattern element = LShr(Exactly(loop_.canonical_iv()), Integer(llvm::Log2_64(divisor)));
    if (!llvm::isPowerOf2_64(divisor) || !Match(access.address(), Gep(Bind(base), element)) ||
        loop_.Defines(base) ||
        access.address()->def()->Get(Attr::kScale) != access.element_bytes()) {
      return "its address must move by one element once in {divisor} iterations";
    }
    if (access.MayRead() && !access.bit_order()) return nullptr;
    const std::optional<BitUpdate> update = UpdateAround(access);
    const bool sets_bit =
        update && update->load->bit_order() == update->store->bit_order() && access.bit_order() &&
        update->load->divisor() == update->store->divisor() && access.data()->bits() == divisor &&
        llvm::is_contained({Combiner::kOr, Combiner::kXor, Combiner::kAdd}, update->combiner) &&
        PlacesBit(update->term, divisor - 1, *access.bit_order()) &&
        (!update->cleared || PlacesBit(update->cleared, divisor - 1, *access.bit_order()));
    return sets_bit ? nullptr
                    : "it must be part of an update that sets one bit, in its {bit-order}";
  }

  static std::optional<BitUpdate> UpdateAround(VPMemoryRecipe& access) {
    constexpr int kMaxSteps = 3;
    VPRecipe* store = &access;
    for (int step = 0; step < kMaxSteps && store && store->num_results() == 1; ++step)
      store = store->result()->SingleUser();
    const std::optional<BitUpdate> update =
        store && store->MayWrite() ? BitUpdate::Of(*cast<VPMemoryRecipe>(store)) : std::nullopt;
    return update && (update->load == &access || store == &access) ? update : std::nullopt;
  }

  // Whether `term` is a flag, or 1, in the bit that belongs to the iteration.
  bool PlacesBit(const VPValue* term, int64_t last, BitOrder order) const {
    VPValue* flag = nullptr;
    VPValue* place = nullptr;
    if (!Match(term, Shl(Either(Either(kZero, kOne), ZExt(Bind(flag))), Bind(place))) ||
        (flag && flag->bits() != 1))
      return false;
    const Pattern iteration = Exactly(loop_.canonical_iv());
    const Pattern low_bits = And(Either(iteration, Trunc(iteration)), Integer(last));
    if (IsExtension(place)) place = place->def()->operand(0);
    return Match(place, order == BitOrder::kLowFirst ? low_bits : Xor(low_bits, Integer(last)));
  }

  const char* CheckGroup(VPMemoryRecipe& access) {
    const unsigned stores_before = std::exchange(stores_, stores_ + access.MayWrite());
    const bool is_member = access.record_group().has_value();
    if (access.HasAttr(Attr::kFields) != is_member || access.HasAttr(Attr::kField) != is_member) {
      return "it needs all of {record-group}, {fields} and {field}, or none";
    }
    if (!is_member) return nullptr;
    const int64_t bytes = access.element_bytes();
    if (access.field() >= access.fields() ||
        std::abs(StrideOf(access)) != access.fields() * bytes) {
      return "its address must move by one record, of which it is a {field}";
    }
    Group& group = groups_[*access.record_group()];
    if (!group.first) group = {&access, {}, stores_before};
    const VPMemoryRecipe& first = *group.first;
    auto is_interleaved = [](const VPMemoryRecipe& member) {
      return member.access() == Access::kInterleaved;
    };
    if (first.opcode() != access.opcode() || first.parent() != access.parent() ||
        first.element_bytes() != bytes || StrideOf(first) != StrideOf(access) ||
        is_interleaved(first) != is_interleaved(access) ||
        !AreEquivalent(first.mask(), access.mask(), /*if_unsure=*/true)) {
      return "it must be like the others of its {record-group} in all but its field";
    }
    if (std::exchange(group.stores_before, stores_) != stores_before) {
      return "no other store may stand between the members of a {record-group}";
    }
    const Polynomial distance = affine_.Of(access.address()) - affine_.Of(first.address());
    return group.fields.insert(access.field()).second &&
                   distance.AsConstant() == (access.field() - first.field()) * bytes
               ? nullptr
               : "its {field} is not where it lies among the others of its {record-group}";
  }

  const VPRegionBlock& loop_;
  const Shapes& shapes_;
  AffineAnalysis affine_;
  std::optional<Ranges> ranges_;
  std::map<int64_t, Group> groups_;
  unsigned stores_ = 0;
};

}  // namespace

std::optional<Flaw> CheckAccesses(const VPRegionBlock& loop, const Shapes& shapes) {
  AccessRules rules(loop, shapes);
  for (VPRecipe* recipe : RecipesIn(loop)) {
    const auto form = recipe->Get<Access>(Attr::kAccess);
    if (auto* access = dyn_cast<VPMemoryRecipe>(recipe)) {
      if (const char* objection = rules.Check(*access)) return Flaw{recipe, objection};
    } else if (form != Access::kReplicate && form != Access::kConsecutive) {
      return Flaw{recipe, "the {access} of a call is 'replicate' or 'consecutive'"};
    }
  }
  return std::nullopt;
}

}  // namespace vplan
