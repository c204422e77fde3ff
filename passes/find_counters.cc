#include "passes/find_counters.h"

#include "passes/counters.h"
#include "passes/expander.h"
#include "passes/remove_dead_recipes.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/knots.h"
#include "vplan/analysis/ranges.h"
#include "vplan/analysis/recurrences.h"

namespace vplan {
namespace {

// Compares masks by their values for all outcomes of the first few tests that they are made of.
class TruthTables {
 public:
  bool Equal(const VPValue* a, const VPValue* b) { return a == b || Holds(a, b, std::bit_xor()); }
  // Null stands for true.
  bool Implies(const VPValue* a, const VPValue* b) {
    return !b || Holds(a, b, [](uint64_t x, uint64_t y) { return x & ~y; });
  }

 private:
  static constexpr unsigned kMaxTests = 6;
  static constexpr unsigned kMaxVisits = 256;
  static constexpr uint64_t kAlways = ~uint64_t{0};

  bool Holds(const VPValue* a, const VPValue* b,
             llvm::function_ref<uint64_t(uint64_t, uint64_t)> violations) {
    tables_.clear();
    tests_ = 0;
    visits_ = 0;
    const uint64_t of_a = Of(a);
    return violations(of_a, Of(b)) == 0 && tests_ <= kMaxTests && visits_ <= kMaxVisits;
  }

  uint64_t Of(const VPValue* mask) {
    if (!mask || AsInteger(mask)) return !mask || IsOne(mask) ? kAlways : 0;
    if (auto known = tables_.find(mask); known != tables_.end()) return known->second;
    if (++visits_ > kMaxVisits) return 0;
    const uint64_t table = Compute(*mask);
    return tables_[mask] = table;
  }

  uint64_t Compute(const VPValue& mask) {
    const VPRecipe* def = mask.def();
    auto in = [&](unsigned index) { return Of(def->operand(index)); };
    switch (def ? def->opcode() : Opcode::kPhi) {
        // clang-format off
      case Opcode::kNot: return ~in(0);
      case Opcode::kAnd: case Opcode::kLogicalAnd: return in(0) & in(1);
      case Opcode::kOr: case Opcode::kLogicalOr: return in(0) | in(1);
      case Opcode::kXor: return in(0) ^ in(1);
      case Opcode::kSelect: return (in(0) & in(1)) | (~in(0) & in(2));
        // clang-format on
      default:
        // Runs of 2^k ones and zeros.
        return kAlways / ((uint64_t{1} << (1U << (tests_++ % kMaxTests))) + 1);
    }
  }

  llvm::DenseMap<const VPValue*, uint64_t> tables_;
  unsigned tests_ = 0;
  unsigned visits_ = 0;
};

// `step` where the mask is true, else 0.
struct Advance {
  VPValue* mask;
  int64_t step = 0;
};

using Advances = llvm::DenseMap<const VPValue*, std::optional<Advance>>;

constexpr unsigned kMaxSelectDepth = 256;

class CounterFinder {
 public:
  explicit CounterFinder(const Skeleton& skeleton)
      : skeleton_(skeleton), loop_(*skeleton.loop), plan_(loop_.plan()) {}

  bool Rewrite(VPLoopPhiRecipe& phi, const PassContext& context) {
    if (phi.result()->scalar_type()->isFloatingPointTy() || phi.result()->bits() > kIndexBits ||
        phi.role() != Role::kUnknown) {
      return false;
    }
    if (llvm::none_of(DependentsOf(phi), llvm::IsaPred<VPMemoryRecipe>)) return false;
    AffineAnalysis affine(loop_);
    llvm::SmallVector<Cursor> cursors = CursorsOf(phi, affine);
    const std::optional<Advance> advance = cursors.empty() ? std::nullopt : Match(Cycle(phi));
    if (!advance || advance->step == 0 || !loop_.Defines(advance->mask)) return false;

    VPValue* mask = advance->mask;
    TruthTables masks;
    llvm::erase_if(cursors, [&](const Cursor& cursor) {
      const VPMemoryRecipe& access = *cursor.access;
      const bool is_exact = masks.Equal(mask, access.mask());
      if (is_exact && access.mask()) mask = access.mask();
      // A store that does not advance is overwritten by the next.
      return !(is_exact || (access.MayWrite() && masks.Implies(mask, access.mask()))) ||
             std::abs(cursor.scale * advance->step) != access.element_bytes() ||
             !StaysInRange(phi, advance->step, cursor.extension);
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
      cursor.access->SetAddress(
          builder.Gep(pointer, counter->result(), cursor.scale * advance->step));
      cursor.access->Set(Attr::kAccess, Access::kCompressed);
      cursor.access->DropFlags(kSafe);
    }
    (void)RemoveDeadRecipes(plan_, context);
    HandOn(phi, advance->step, *counter);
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
    for (VPRecipe& recipe : *loop_.entry()) {
      auto* access = dyn_cast<VPMemoryRecipe>(&recipe);
      if (!access || access->data()->bits() < 8 || !llvm::isPowerOf2_32(access->data()->bits())) {
        continue;
      }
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

  // Selects may share their arms, so each term is looked at once.
  std::optional<Advance> AsAdvance(VPValue* term, VPBuilder& builder, Advances& known,
                                   unsigned depth = 0) {
    if (auto found = known.find(term); found != known.end()) return found->second;
    std::optional<Advance> advance;
    const auto* select = DefinedBy<VPSelectRecipe>(term);
    if (select && depth < kMaxSelectDepth) {
      const std::optional<Advance> a = AsAdvance(select->if_true(), builder, known, depth + 1);
      const std::optional<Advance> b = AsAdvance(select->if_false(), builder, known, depth + 1);
      advance = Either(*select, a, b, builder);
    } else {
      advance = AsPlainAdvance(term, builder);
    }
    return known[term] = advance;
  }

  std::optional<Advance> AsPlainAdvance(VPValue* term, VPBuilder& builder) {
    if (const llvm::APInt* constant = AsInteger(term)) {
      if (!constant->isSignedIntN(16)) return std::nullopt;
      return Advance{plan_.GetBool(!constant->isZero()), constant->getSExtValue()};
    }
    const VPRecipe* def = term->def();
    if (def && (def->Is(Opcode::kZExt) || def->Is(Opcode::kSExt)) && def->operand(0)->bits() == 1) {
      return Advance{def->operand(0), def->Is(Opcode::kZExt) ? 1 : -1};
    }
    if (!ranges_) ranges_.emplace(plan_);
    if (!ranges_->FitsUnsigned(term, 1)) return std::nullopt;
    return Advance{builder.Compare(Predicate::kNe, term, builder.Int(term, 0)), 1};
  }

  static std::optional<Advance> Either(const VPSelectRecipe& select, std::optional<Advance> a,
                                       std::optional<Advance> b, VPBuilder& builder) {
    if (!a || !b || (a->step != 0 && b->step != 0 && a->step != b->step)) return std::nullopt;
    VPValue* condition = select.condition();
    VPValue* mask = IsZero(b->mask)   ? builder.And(condition, a->mask)
                    : IsZero(a->mask) ? builder.And(builder.Not(condition), b->mask)
                                      : builder.Select(condition, a->mask, b->mask);
    return Advance{mask, a->step != 0 ? a->step : b->step};
  }

  // What an iteration adds to the phi, if it steps at most once.
  std::optional<Advance> Match(const Cycle& cycle) {
    Advances advances;
    advances[cycle.phi().result()] = Advance{plan_.GetBool(false)};
    for (VPRecipe* recipe : cycle.recipes()) {
      VPBuilder builder = VPBuilder::Before(recipe);
      std::optional<Advance> advance;
      if (const auto* select = dyn_cast<VPSelectRecipe>(recipe)) {
        if (cycle.Contains(select->condition())) return std::nullopt;
        advance = Either(*select, advances.lookup(select->if_true()),
                         advances.lookup(select->if_false()), builder);
      } else if (recipe->Is(Opcode::kAdd) || recipe->Is(Opcode::kSub) || recipe->Is(Opcode::kGep)) {
        const bool is_swapped = recipe->Is(Opcode::kAdd) && cycle.Contains(recipe->operand(1));
        const std::optional<Advance> before = advances.lookup(recipe->operand(is_swapped));
        VPValue* term = recipe->operand(!is_swapped);
        if (!before || before->step != 0 || cycle.Contains(term)) return std::nullopt;
        Advances terms;
        advance = AsAdvance(term, builder, terms);
        if (advance && recipe->Is(Opcode::kSub)) advance->step = -advance->step;
        if (advance && recipe->Is(Opcode::kGep)) {
          if (!llvm::isInt<16>(recipe->Get(Attr::kScale))) return std::nullopt;
          advance->step *= recipe->Get(Attr::kScale);
        }
      }
      if (!advance) return std::nullopt;
      advances[recipe->result()] = advance;
    }
    return advances.lookup(cycle.phi().next());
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
  std::optional<Ranges> ranges_;
};

}  // namespace

PassResult FindCounters(VPlan& plan, const PassContext& context) {
  const std::optional<Skeleton> skeleton = Skeleton::Of(plan);
  if (!skeleton || skeleton->loop->num_blocks() > 1) return PassResult::Unchanged();
  bool changed = false;
  // Only phis that are handed on are sure to outlive the clean-up after another's rewrite.
  auto phis = skeleton->loop->LoopPhis();
  llvm::erase_if(phis, [&](const VPRecipe* phi) { return !skeleton->HandedOn(phi->result()); });
  for (VPLoopPhiRecipe* phi : phis) {
    if (!plan.OutOfBudget()) changed |= CounterFinder(*skeleton).Rewrite(*phi, context);
  }
  changed |= RemoveDeadRecipes(plan, context).changed();
  return PassResult::Changed(changed);
}

}  // namespace vplan
