#include "passes/memory/find_divided_accesses.h"

#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/support/polynomial_expander.h"
#include "vplan/analysis/access_forms.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/ranges.h"
#include "vplan/ir/fold.h"

namespace vplan {
namespace {

constexpr unsigned kMaxShift = 6;
constexpr int kMaxDepth = 8;

// An address of `base + bytes * ((first + iteration) >> shift)`.
struct Division {
  Polynomial base;
  Polynomial first;
  unsigned shift;

  int64_t divisor() const { return int64_t{1} << shift; }
};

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
      const std::optional<Division> division = stream.affine ? std::nullopt : Match(stream);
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

  // If `value` is the low bits of the dividend, or of its negation, plus a constant: those bits as
  // a function of the iteration.
  std::optional<AffineForm> AsResidue(const VPValue* value, const Division& division) {
    const VPRecipe* cut = DefinedBy(value, Opcode::kAnd);
    const llvm::APInt* kept = cut ? AsInteger(cut->operand(1)) : nullptr;
    if (!kept || kept->uge(division.divisor()) || value->bits() > kIndexBits) return std::nullopt;
    const std::optional<AffineForm> form = affine_.AsAffine(affine_.Of(cut->operand(0)));
    const std::optional<int64_t> stride = form ? form->stride.AsConstant() : std::nullopt;
    if (stride != 1 && stride != -1) return std::nullopt;
    const Polynomial offset = form->base - form->stride * division.first;
    if (!offset.AsConstant()) return std::nullopt;
    return AffineForm{offset, form->stride};
  }

  // One position within a word, with `flag`, the one varying bit that a term depends on, set or
  // clear.
  struct Case {
    const Division& division;
    int64_t position;
    bool is_set;
    VPValue*& flag;
    llvm::DenseMap<const VPValue*, VPValue*> known{0};
  };

  // The constant that `value` is in that case, or null if it depends on more.
  VPValue* Evaluate(VPValue* value, Case& given, int depth = 0) {
    if (auto found = given.known.find(value); found != given.known.end()) return found->second;
    VPValue* constant = Compute(value, given, depth);
    return given.known[value] = constant;
  }

  VPValue* Compute(VPValue* value, Case& given, int depth) {
    if (AsInteger(value)) return value;
    if (!value->scalar_type()->isIntegerTy()) return nullptr;
    VPRecipe* def = value->def();
    if (const std::optional<AffineForm> residue = AsResidue(value, given.division)) {
      const uint64_t sum = static_cast<uint64_t>(*residue->base.AsConstant()) +
                           given.position * *residue->stride.AsConstant();
      return plan_.GetInt(value->scalar_type(), sum & AsInteger(def->operand(1))->getZExtValue());
    }
    if (ranges().FitsUnsigned(value, 1) && !DefinedBy(value, Opcode::kZExt)) {
      if (given.flag && given.flag != value) return nullptr;
      given.flag = value;
      return plan_.GetInt(value->scalar_type(), given.is_set);
    }
    if (!def || !def->Has(kElementwise) || !def->IsPure() || depth == kMaxDepth) return nullptr;
    llvm::SmallVector<VPValue*, 3> operands;
    for (VPValue* operand : def->operands()) {
      operands.push_back(Evaluate(operand, given, depth + 1));
      if (!operands.back()) return nullptr;
    }
    if (def->num_operands() > 2 && !def->Is(Opcode::kSelect)) return nullptr;
    VPRecipe* copy = VPBuilder::Before(def).Insert(def->CloneWith(operands, def->ResultTypes()));
    VPValue* folded = Fold(*copy);
    copy->Erase();
    return folded && AsInteger(folded) ? folded : nullptr;
  }

  // Whether `term` is a flag, or 1, in bit number `position ^ order`.
  bool PlacesBit(VPValue* term, const Division& division, int64_t order, VPValue*& flag) {
    for (int64_t position = 0; position < division.divisor(); ++position) {
      Case if_set{division, position, true, flag};
      const VPValue* set = Evaluate(term, if_set);
      if (!set || !AsInteger(set)->isOneBitSet(position ^ order)) return false;
      if (!flag) continue;
      Case if_clear{division, position, false, flag};
      const VPValue* clear = Evaluate(term, if_clear);
      if (!clear || !IsZero(clear)) return false;
    }
    return true;
  }

  bool MarkUpdate(const Stream& stream, const Division& division) {
    const std::optional<MemoryUpdate> update =
        stream.accesses.size() == 2 ? MemoryUpdate::Of(*stream.accesses.back().recipe)
                                    : std::nullopt;
    if (!update || update->term->bits() != division.divisor() ||
        !llvm::is_contained({Combiner::kOr, Combiner::kXor, Combiner::kAdd}, update->combiner)) {
      return false;
    }
    VPValue* flag = nullptr;
    const int64_t last = division.divisor() - 1;
    const int64_t order = PlacesBit(update->term, division, 0, flag) ? 0 : last;
    if (order != 0 && !PlacesBit(update->term, division, order, flag)) return false;

    VPBuilder guards = skeleton_.InGuards();
    VPValue* misfit = guards.Binary(Opcode::kAnd, expander_.Invariant(division.first),
                                    guards.Index(last | std::numeric_limits<int64_t>::min()));
    skeleton_.Require(guards.Compare(Predicate::kEq, misfit, guards.Index(0)),
                      "the bits at " + PositionOf(*update->store) + " start with a whole word");
    VPBuilder builder = VPBuilder::Before(update->step);
    llvm::Type* word = update->term->scalar_type();
    VPValue* position = builder.Binary(
        Opcode::kAnd, builder.Resize(loop_.canonical_iv(), word, false), plan_.GetInt(word, last));
    VPValue* bit =
        flag ? builder.Cast(Opcode::kZExt, builder.Resize(flag, plan_.mask_type(), false), word)
             : plan_.GetInt(word, 1);
    update->step->ReplaceUsesOf(
        update->term,
        builder.Binary(Opcode::kShl, bit,
                       builder.Binary(Opcode::kXor, position, plan_.GetInt(word, order))));
    Mark(stream.accesses.front(), division);
    update->store->SetAddress(update->load->address());
    for (VPRecipe* access : {update->load, update->store}) {
      access->Set(Attr::kAccess, Access::kDivided);
      access->Set(Attr::kDivisor, division.divisor());
      access->Set(Attr::kBitOrder, order == 0 ? BitOrder::kLowFirst : BitOrder::kHighFirst);
    }
    return true;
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
  if (skeleton.loop->num_blocks() > 1) return PassResult::Unchanged();
  const bool changed = DivisionFinder(skeleton).Run();
  if (changed) (void)RemoveDeadRecipes(skeleton.plan(), context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
