#include "passes/recurrences/find_counters.h"

#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/recurrences/join_fields.h"
#include "passes/support/counters.h"
#include "passes/support/families.h"
#include "passes/support/polynomial_expander.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/knots.h"
#include "vplan/analysis/masks.h"
#include "vplan/analysis/ranges.h"
#include "vplan/analysis/recurrences.h"
#include "vplan/analysis/roles.h"
#include "vplan/analysis/spine.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

// Recognises a cycle that steps by one constant in some iterations, and stands still in the others.
class Advance {
 public:
  // Null if the cycle is not of that kind, or may step twice in an iteration.
  static std::optional<Advance> Of(const Cycle& cycle) {
    Advance advance(cycle);
    for (VPRecipe* recipe : cycle.recipes()) {
      const std::optional<int64_t> step = advance.StepAfter(*recipe);
      if (!step) return std::nullopt;
      advance.steps_[recipe->result()] = step;
    }
    return advance.steps_.lookup(cycle.phi().next()).value_or(0) != 0
               ? std::optional(std::move(advance))
               : std::nullopt;
  }

  int64_t step() const { return *steps_.at(cycle_.phi().next()); }

  // Builds the mask of the iterations that step.
  VPValue* BuildMask() const {
    Masks masks = {{cycle_.phi().result(), cycle_.phi().plan().GetBool(false)}};
    for (VPRecipe* recipe : cycle_.recipes()) {
      VPBuilder builder = VPBuilder::Before(recipe);
      Masks terms;
      VPValue* mask = isa<VPSelectRecipe>(recipe)
                          ? SelectMask(recipe->operand(0), masks.at(recipe->operand(1)),
                                       masks.at(recipe->operand(2)), builder)
                          : MaskOfTerm(TermOf(*recipe), terms, builder);
      masks[recipe->result()] = mask;
    }
    return masks.at(cycle_.phi().next());
  }

 private:
  using Masks = llvm::DenseMap<const VPValue*, VPValue*>;
  static constexpr unsigned kMaxDepth = 256;  // Of the selects in a term.

  explicit Advance(const Cycle& cycle) : cycle_(cycle), steps_({{cycle.phi().result(), 0}}) {}

  VPValue* TermOf(const VPRecipe& step) const {
    return step.operand(step.Is(Opcode::kAdd) && cycle_.Contains(step.operand(1)) ? 0 : 1);
  }

  static std::optional<int64_t> Common(std::optional<int64_t> a, std::optional<int64_t> b) {
    if (!a || !b || (a != 0 && b != 0 && a != b)) return std::nullopt;
    return a != 0 ? a : b;
  }

  // What the result of a recipe of the cycle has gained on the phi, if it has gained anything.
  std::optional<int64_t> StepAfter(const VPRecipe& recipe) {
    if (const auto* select = dyn_cast<VPSelectRecipe>(&recipe)) {
      if (cycle_.Contains(select->condition())) return std::nullopt;
      return Common(steps_.lookup(select->if_true()), steps_.lookup(select->if_false()));
    }
    if (!recipe.Is(Opcode::kAdd) && !recipe.Is(Opcode::kSub) && !recipe.Is(Opcode::kGep))
      return std::nullopt;
    const VPValue* term = TermOf(recipe);
    const int64_t scale = recipe.Is(Opcode::kGep)   ? recipe.Get(Attr::kScale)
                          : recipe.Is(Opcode::kSub) ? -1
                                                    : 1;
    if (cycle_.Contains(term) || steps_.lookup(recipe.operand(recipe.operand(0) == term)) != 0 ||
        !llvm::isInt<16>(scale)) {
      return std::nullopt;
    }
    const std::optional<int64_t> step = StepOfTerm(term, 0);
    return step ? std::optional(*step * scale) : std::nullopt;
  }

  // The one constant besides 0 that a term can be. Selects may share their arms.
  std::optional<int64_t> StepOfTerm(const VPValue* term, unsigned depth) {
    if (auto known = terms_.find(term); known != terms_.end()) return known->second;
    std::optional<int64_t> step;
    VPValue* a = nullptr;
    VPValue* b = nullptr;
    if (const llvm::APInt* constant = AsInteger(term)) {
      if (constant->isSignedIntN(16)) step = constant->getSExtValue();
    } else if (Match(term, Either(ZExt(Bind(a)), SExt(Bind(a)))) && a->bits() == 1) {
      step = term->def()->Is(Opcode::kZExt) ? 1 : -1;
    } else if (Match(term, Select(Any(), Bind(a), Bind(b)))) {
      if (depth < kMaxDepth) step = Common(StepOfTerm(a, depth + 1), StepOfTerm(b, depth + 1));
    } else {
      if (!ranges_) ranges_.emplace(cycle_.phi().plan());
      if (ranges_->FitsUnsigned(term, 1)) step = 1;
    }
    return terms_[term] = step;
  }

  static VPValue* MaskOfTerm(VPValue* term, Masks& known, VPBuilder& builder) {
    if (VPValue* mask = known.lookup(term)) return mask;
    VPValue* mask = nullptr;
    if (IsExtension(term) && term->def()->operand(0)->bits() == 1) {
      mask = term->def()->operand(0);
    } else if (const auto* select = DefinedBy<VPSelectRecipe>(term)) {
      VPValue* if_true = MaskOfTerm(select->if_true(), known, builder);
      mask = SelectMask(select->condition(), if_true,
                        MaskOfTerm(select->if_false(), known, builder), builder);
    } else {
      mask = builder.Compare(Predicate::kNe, term, builder.Int(term, 0));
    }
    return known[term] = mask;
  }

  const Cycle& cycle_;
  llvm::DenseMap<const VPValue*, std::optional<int64_t>> steps_;
  llvm::DenseMap<const VPValue*, std::optional<int64_t>> terms_;
  std::optional<Ranges> ranges_;
};

class CounterFinder {
 public:
  explicit CounterFinder(const Skeleton& skeleton)
      : skeleton_(skeleton), loop_(*skeleton.loop), plan_(loop_.plan()) {}

  bool Rewrite(VPLoopPhiRecipe& phi, const PassContext& context) {
    if (phi.result()->scalar_type()->isFloatingPointTy() || phi.result()->bits() > kIndexBits ||
        phi.role() != Role::kUnknown) {
      return false;
    }
    if (llvm::none_of(DependentsOf(phi), llvm::IsaPred<VPMemoryRecipe>) || !StaysOnSpine(phi))
      return false;
    if (Advance::Of(Cycle(phi))) {
      while (JoinFields(phi)) {
      }
    }
    AffineAnalysis affine(loop_);
    llvm::SmallVector<Cursor> cursors = CursorsOf(phi, affine);
    if (cursors.empty()) return false;
    const Cycle cycle(phi);
    const std::optional<Advance> advance = Advance::Of(cycle);
    if (!advance) return false;

    const int64_t step = advance->step();
    VPValue* mask = advance->BuildMask();
    if (!loop_.Defines(mask)) return false;
    llvm::erase_if(cursors, [&](const Cursor& cursor) {
      const VPMemoryRecipe& access = *cursor.access;
      const bool is_exact = AreEquivalent(mask, access.mask());
      if (is_exact && access.mask()) mask = access.mask();
      // A store that does not advance is overwritten by the next.
      return !(is_exact || (access.MayWrite() && Implies(mask, access.mask()))) ||
             std::abs(cursor.scale * step) != access.element_bytes() ||
             !StaysInRange(phi, step, cursor.extension);
    });
    if (cursors.empty()) return false;

    VPValue* start = VPBuilder::AtEnd(skeleton_.check).Phi(plan_.GetIndex(0));
    VPLoopPhiRecipe* counter = AddCounter(
        loop_, start, mask, phi, cursors.front().access->MayWrite() ? "compress" : "expand");
    PolynomialExpander expander(affine, skeleton_);
    VPValue* initial = skeleton_.InitialValue(phi);
    for (const Cursor& cursor : cursors) {
      VPBuilder builder = VPBuilder::Before(cursor.access);
      const Polynomial base =
          cursor.base + affine.Of(initial, cursor.extension) * Polynomial(cursor.scale);
      VPValue* pointer = expander.Pointer(base, builder);
      if (!pointer) continue;
      cursor.access->SetAddress(builder.Gep(pointer, counter->result(), cursor.scale * step));
      cursor.access->Set(Attr::kAccess, Access::kCompressed);
      cursor.access->DropFlags(kSafe);
    }
    (void)RemoveDeadRecipes(plan_, context);
    HandOn(phi, step, *counter);
    return true;
  }

 private:
  // An access to `base + scale * phi`.
  struct Cursor {
    VPMemoryRecipe* access;
    Polynomial base;
    int64_t scale;
    Extension extension;
  };

  llvm::SmallVector<Cursor> CursorsOf(const VPLoopPhiRecipe& phi, AffineAnalysis& affine) const {
    llvm::SmallVector<Cursor> cursors;
    for (VPRecipe* recipe : RecipesIn(loop_)) {
      auto* access = dyn_cast<VPMemoryRecipe>(recipe);
      if (!access || !IsCompressible(*access)) continue;
      const Polynomial address = affine.Of(access->address());
      const std::vector<unsigned> atoms = affine.ChangingAtoms(address);
      if (atoms.size() != 1 || affine.atom(atoms.front()).value != phi.result()) continue;
      const std::optional<int64_t> scale = address.CoefficientOf(atoms.front()).AsConstant();
      if (!scale || !llvm::isInt<16>(*scale)) continue;
      cursors.push_back({access, address - affine.ChangingTerms(address), *scale,
                         affine.atom(atoms.front()).extension});
    }
    return cursors;
  }

  // Whether a narrow phi never wraps, by its flags or by a new guard.
  bool StaysInRange(VPLoopPhiRecipe& phi, int64_t step, Extension extension) const {
    const unsigned bits = phi.result()->bits();
    const bool is_signed = extension == Extension::kSigned;
    const Cycle cycle(phi);
    auto is_exact = [&](const VPRecipe* recipe) {
      return isa<VPSelectRecipe>(recipe) ||
             (is_signed ? recipe->HasFlags(kNsw) : recipe->HasFlags(kNuw) && step > 0);
    };
    if (bits == kIndexBits || llvm::all_of(cycle.recipes(), is_exact)) return true;
    if (!skeleton_.HasLimit()) return false;
    VPBuilder guards = skeleton_.InGuards();
    const int64_t lowest = is_signed ? llvm::minIntN(bits) : 0;
    const int64_t highest = is_signed ? llvm::maxIntN(bits) : llvm::maxUIntN(bits);
    VPValue* initial = guards.Resize(skeleton_.InitialValue(phi), plan_.index_type(), is_signed);
    VPValue* room = step > 0 ? guards.Sub(guards.Index(highest), initial)
                             : guards.Sub(initial, guards.Index(lowest));
    VPValue* steps = guards.Binary(Opcode::kUDiv, room, guards.Index(std::abs(step)));
    skeleton_.Require(guards.Compare(Predicate::kUle, skeleton_.limit(), steps),
                      "the counter at " + PositionOf(phi) + " does not wrap");
    return true;
  }

  // The scalar loop resumes from the count, unless the vector loop needs `phi` for more.
  void HandOn(VPLoopPhiRecipe& phi, int64_t step, VPLoopPhiRecipe& counter) const {
    VPRecipe* handed_on = skeleton_.HandedOn(phi.result());
    if (!handed_on || Cycle(phi).FindObserver()) return;
    VPValue* count = VPBuilder::AtEnd(loop_.exit_block())
                         .From(phi)
                         .Value(Opcode::kResume, counter.result(), counter.result()->type());
    count = VPBuilder::AtEnd(skeleton_.done).From(phi).Phi({counter.start(), count});
    handed_on->ReplaceWith(VPBuilder::AtStart(skeleton_.tail())
                               .From(phi)
                               .Induction(skeleton_.InitialValue(phi),
                                          plan_.GetInt(plan_.IntType(phi.result()->bits()), step),
                                          count));
  }

  const Skeleton& skeleton_;
  VPRegionBlock& loop_;
  VPlan& plan_;
};

}  // namespace

PassResult FindCounters(const Skeleton& skeleton, const PassContext& context) {
  bool changed = false;
  // Only phis that are handed on are sure to outlive the clean-up after another's rewrite.
  auto phis = skeleton.loop->LoopPhis();
  llvm::erase_if(phis, [&](const VPRecipe* phi) { return !skeleton.HandedOn(phi->result()); });
  for (VPLoopPhiRecipe* phi : phis) {
    if (!skeleton.plan().OutOfBudget()) changed |= CounterFinder(skeleton).Rewrite(*phi, context);
  }
  changed |= RemoveDeadRecipes(skeleton.plan(), context).changed();
  return PassResult::Changed(changed);
}

}  // namespace vplan
