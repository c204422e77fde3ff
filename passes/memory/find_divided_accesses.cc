#include "passes/memory/find_divided_accesses.h"

#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/memory/bit_terms.h"
#include "passes/support/polynomial_expander.h"
#include "vplan/analysis/access_forms.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/masks.h"
#include "vplan/analysis/ranges.h"
#include "vplan/ir/fold.h"

namespace vplan {
namespace {

constexpr unsigned kMaxShift = 6;

class DivisionFinder {
 public:
  explicit DivisionFinder(const Skeleton& skeleton)
      : skeleton_(skeleton),
        loop_(*skeleton.loop),
        plan_(loop_.plan()),
        graph_(loop_),
        affine_(graph_.affine()),
        expander_(affine_, skeleton) {}

  bool Run() {
    bool changed = false;
    for (const Stream& stream : graph_.streams()) {
      const std::optional<Division> division =
          stream.affine || !stream.on_spine ? std::nullopt : Match(stream);
      if (!division) continue;
      changed |= stream.writes ? MarkUpdate(stream, *division) : MarkLoads(stream, *division);
    }
    return changed;
  }

 private:
  std::optional<Division> Match(const Stream& stream) {
    const std::vector<unsigned> atoms = affine_.ChangingAtoms(stream.address);
    if (atoms.size() != 1) return std::nullopt;
    auto is_whole = [&](const MemoryAccess& access) {
      return access.recipe->data()->bits() == 8 * access.bytes &&
             llvm::isPowerOf2_64(access.bytes) && !access.recipe->HasAttr(Attr::kAccess) &&
             stream.address.CoefficientOf(atoms.front()).AsConstant() == access.bytes;
    };
    if (!llvm::all_of(stream.accesses, is_whole)) return std::nullopt;
    VPValue* index = affine_.atom(atoms.front()).value;
    if (const VPRecipe* cut = DefinedBy(index, Opcode::kAnd)) {
      const llvm::APInt* kept = AsInteger(cut->operand(1));
      if (!kept || !kept->isMask() || !ranges().FitsUnsigned(cut->operand(0), kept->countr_one())) {
        return std::nullopt;
      }
      index = cut->operand(0);
    }
    const VPRecipe* quotient = DefinedBy(index, Opcode::kLShr);
    const llvm::APInt* shift = quotient ? AsInteger(quotient->operand(1)) : nullptr;
    if (!shift || shift->isZero() || shift->ugt(kMaxShift) || index->bits() > kIndexBits ||
        shift->uge(index->bits())) {
      return std::nullopt;
    }
    const std::optional<AffineForm> dividend =
        affine_.AsAffine(affine_.Of(quotient->operand(0), Extension::kUnsigned));
    const Polynomial base = stream.address - affine_.ChangingTerms(stream.address);
    if (!dividend || dividend->stride.AsConstant() != 1 || !affine_.PointerAtom(base) ||
        !affine_.ChangingTerms(dividend->base).IsZero()) {
      return std::nullopt;
    }
    const Division division{base, dividend->base, static_cast<unsigned>(shift->getZExtValue())};
    const std::optional<int64_t> first = division.first.AsConstant();
    // A load has other forms, which serve any start.
    if (first ? *first < 0 || *first % division.divisor() != 0 : !stream.writes)
      return std::nullopt;
    return division;
  }

  const Ranges& ranges() {
    if (!ranges_) ranges_.emplace(plan_);
    return *ranges_;
  }

  bool MarkUpdate(const Stream& stream, const Division& division) {
    if (stream.accesses.front().recipe->data()->bits() != division.divisor()) return false;
    BitTerms terms(division, affine_, ranges());
    for (const int64_t order : {int64_t{0}, division.divisor() - 1}) {
      std::optional<BitUpdate> update = AsCombination(stream, order, terms);
      if (!update) update = AsAssignment(stream, order, terms);
      if (!update) continue;
      VPBuilder guards = skeleton_.InGuards();
      VPValue* misfit = guards.Binary(
          Opcode::kAnd, expander_.Invariant(division.first),
          guards.Index((division.divisor() - 1) | std::numeric_limits<int64_t>::min()));
      skeleton_.Require(guards.Compare(Predicate::kEq, misfit, guards.Index(0)),
                        "the bits at " + PositionOf(*update->store) + " start with a whole word");
      MemoryAccess first = stream.accesses.front();
      first.recipe = update->load;
      Mark(first, division);
      update->store->SetAddress(update->load->address());
      for (VPRecipe* access : {update->load, update->store}) {
        access->Set(Attr::kAccess, Access::kDivided);
        access->Set(Attr::kDivisor, division.divisor());
        access->Set(Attr::kBitOrder, order == 0 ? BitOrder::kLowFirst : BitOrder::kHighFirst);
      }
      return true;
    }
    return false;
  }

  // The one spelling of `flag`, or else of 1, in the iteration's bit of a word.
  VPValue* PlaceBit(VPValue* flag, llvm::Type* word, int64_t order, VPBuilder& builder) const {
    VPValue* position =
        builder.Binary(Opcode::kAnd, builder.Resize(loop_.canonical_iv(), word, false),
                       plan_.GetInt(word, BitsOf(word) - 1));
    VPValue* bit =
        flag ? builder.Cast(Opcode::kZExt, builder.Resize(flag, plan_.mask_type(), false), word)
             : plan_.GetInt(word, 1);
    return builder.Binary(Opcode::kShl, bit,
                          builder.Binary(Opcode::kXor, position, plan_.GetInt(word, order)));
  }

  // `word |= flag << i % 64`, or the same with `^` or `+`.
  std::optional<BitUpdate> AsCombination(const Stream& stream, int64_t order,
                                         BitTerms& terms) const {
    const std::optional<MemoryUpdate> update =
        stream.accesses.size() == 2 ? MemoryUpdate::Of(*stream.accesses.back().recipe)
                                    : std::nullopt;
    VPValue* flag = nullptr;
    if (!update ||
        !llvm::is_contained({Combiner::kOr, Combiner::kXor, Combiner::kAdd}, update->combiner) ||
        !terms.PlacesBit(update->term, order, flag)) {
      return std::nullopt;
    }
    VPBuilder builder = VPBuilder::Before(update->step);
    update->step->ReplaceUsesOf(update->term,
                                PlaceBit(flag, update->term->scalar_type(), order, builder));
    return BitUpdate::Of(*update->store);
  }

  // Whether `loads` lead to nothing but the data of `stores`, and each bit of them to the same bit.
  static bool AreBitwise(llvm::ArrayRef<VPMemoryRecipe*> loads,
                         llvm::ArrayRef<VPMemoryRecipe*> stores) {
    llvm::SetVector<const VPRecipe*> steps(loads.begin(), loads.end());
    for (size_t i = 0; i < steps.size(); ++i) {
      for (const VPRecipe* user : steps[i]->result()->users()) {
        if (llvm::is_contained(stores, user)) continue;
        if (!llvm::is_contained({Opcode::kAnd, Opcode::kOr, Opcode::kXor, Opcode::kSelect},
                                user->opcode()))
          return false;
        steps.insert(user);
      }
    }
    return true;
  }

  // Stores that set or clear the iteration's bit, of which no iteration runs two. They become one.
  std::optional<BitUpdate> AsAssignment(const Stream& stream, int64_t order,
                                        BitTerms& terms) const {
    llvm::SmallVector<VPMemoryRecipe*> loads;
    llvm::SmallVector<VPMemoryRecipe*> stores;
    for (const MemoryAccess& access : stream.accesses) {
      auto excludes = [&](const VPMemoryRecipe* store) {
        return store->mask() && access.recipe->mask() &&
               AreEquivalentWhere(Condition::Of(store->mask()), access.recipe->mask(),
                                  plan_.GetBool(false));
      };
      if (access.offset != stream.accesses.front().offset || !llvm::all_of(stores, excludes))
        return std::nullopt;
      (access.recipe->MayWrite() ? stores : loads).push_back(access.recipe);
    }
    // The stores move, which only a guard against the other accesses makes safe.
    if (loads.empty() || loop_.loop().parallel || !AreBitwise(loads, stores)) return std::nullopt;

    struct Arm {
      VPValue* mask;
      VPValue* flag;
      bool is_set;
      BitAction action;
    };
    llvm::SmallVector<Arm> arms;
    for (VPMemoryRecipe* store : stores) {
      VPValue* flag = nullptr;
      const std::optional<BitAction> if_set =
          terms.ActionOf(store->data(), loads, order, true, flag);
      const std::optional<BitAction> if_clear =
          terms.ActionOf(store->data(), loads, order, false, flag);
      if (!if_set || !if_clear) return std::nullopt;
      arms.push_back({store->mask(), *if_set == *if_clear ? nullptr : flag, true, *if_set});
      if (*if_set != *if_clear) arms.push_back({store->mask(), flag, false, *if_clear});
    }

    VPMemoryRecipe& store = *stores.back();
    VPBuilder builder = VPBuilder::Before(&store);
    auto where = [&](llvm::ArrayRef<BitAction> actions) {
      VPValue* any = plan_.GetBool(false);
      for (const Arm& arm : arms) {
        if (!llvm::is_contained(actions, arm.action)) continue;
        VPValue* flag =
            arm.flag ? builder.Resize(arm.flag, plan_.mask_type(), false) : plan_.GetBool(true);
        any = builder.Or(any, builder.And(arm.mask, arm.is_set ? flag : builder.Not(flag)));
      }
      return any;
    };
    llvm::Type* word = store.data()->scalar_type();
    VPValue* set = PlaceBit(where(BitAction::kSet), word, order, builder);
    VPValue* cleared = PlaceBit(where(BitAction::kClear), word, order, builder);
    VPValue* mask = store.mask();
    for (VPMemoryRecipe* other : llvm::drop_end(stores)) {
      mask = builder.Or(other->mask(), mask);
      other->Erase();
    }
    if (AreEquivalent(mask, nullptr)) mask = nullptr;
    auto* load = cast<VPMemoryRecipe>(builder.Insert(loads.front()->Clone()));
    load->SetAddress(store.address());
    load->SetMask(mask);
    store.SetMask(mask);
    VPValue* kept = builder.Binary(Opcode::kAnd, load->result(),
                                   builder.Binary(Opcode::kXor, cleared, plan_.GetInt(word, -1)));
    store.SetOperand(0, builder.Binary(Opcode::kOr, kept, set));
    return BitUpdate::Of(store);
  }

  bool MarkLoads(const Stream& stream, const Division& division) {
    for (const MemoryAccess& access : stream.accesses) Mark(access, division);
    return true;
  }

  void Mark(const MemoryAccess& access, const Division& division) {
    VPBuilder guards = skeleton_.InGuards();
    VPBuilder builder = VPBuilder::Before(access.recipe);
    VPValue* shift = builder.Index(division.shift);
    VPValue* base = guards.Gep(
        expander_.Pointer(division.base + Polynomial(access.offset), guards),
        guards.Binary(Opcode::kLShr, expander_.Invariant(division.first), shift), access.bytes);
    access.recipe->SetAddress(builder.Gep(
        base, builder.Binary(Opcode::kLShr, loop_.canonical_iv(), shift), access.bytes));
    access.recipe->Set(Attr::kAccess, Access::kDivided);
    access.recipe->Set(Attr::kDivisor, division.divisor());
  }

  const Skeleton& skeleton_;
  VPRegionBlock& loop_;
  VPlan& plan_;
  DependenceGraph graph_;
  AffineAnalysis& affine_;
  PolynomialExpander expander_;
  std::optional<Ranges> ranges_;
};

}  // namespace

PassResult FindDividedAccesses(const Skeleton& skeleton, const PassContext& context) {
  const bool changed = DivisionFinder(skeleton).Run();
  if (changed) (void)RemoveDeadRecipes(skeleton.plan(), context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
