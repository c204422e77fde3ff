#include "passes/lower/form_partial_sums.h"

#include "llvm/IR/Intrinsics.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "vplan/ir/builder.h"
#include "vplan/ir/pattern.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

// A narrow vector, or a constant, whose extension gives a wider value.
struct Source {
  VPValue* value;
  bool is_signed;
};

// Reads `value` as signed or unsigned, and goes back through the extensions that keep that number.
Source Strip(VPValue* value, bool is_signed) {
  while (DefinedBy(value, Opcode::kZExt) || (is_signed && DefinedBy(value, Opcode::kSExt))) {
    is_signed = value->def()->Is(Opcode::kSExt);
    value = value->def()->operand(0);
  }
  return {value, is_signed};
}

// One term of a sum: a * b or |a - b|, in the lanes where `mask` is true.
struct Term {
  Opcode opcode;
  Source a;
  Source b;  // Null stands for 1 in a product, and for 0 in a difference.
  llvm::SmallVector<std::pair<VPValue*, bool>, 2> masks;  // Each with the value it must have.

  unsigned bits() const { return std::max({8U, BitsOf(a), BitsOf(b)}); }

  static unsigned BitsOf(const Source& source) {
    if (!source.value) return 0;
    const llvm::APInt* constant = AsInteger(source.value);
    if (!constant) return source.value->bits();
    return llvm::PowerOf2Ceil(source.is_signed ? constant->getSignificantBits()
                                               : constant->getActiveBits());
  }
};

Term MatchTerm(VPValue* value) {
  VPValue* x = nullptr;
  VPValue* y = nullptr;
  Term term{Opcode::kDot};
  const unsigned sum_bits = value->bits();
  Source source{value, true};
  for (;;) {
    source = Strip(source.value, source.is_signed);
    const auto* select = DefinedBy<VPSelectRecipe>(source.value);
    if (!select || (!IsZero(select->if_true()) && !IsZero(select->if_false()))) break;
    term.masks.emplace_back(select->condition(), IsZero(select->if_false()));
    source.value = IsZero(select->if_false()) ? select->if_true() : select->if_false();
  }
  term.a = source;
  term.b = {nullptr, source.is_signed};
  const VPRecipe* recipe = source.value->def();
  if (!recipe) return term;

  if (Match(source.value, Mul(Bind(x), Bind(y)))) {
    const Source a = Strip(x, true);
    const Source b = Strip(y, true);
    // Factors of half the width cannot overflow.
    const bool fits = Term::BitsOf(a) + Term::BitsOf(b) <= recipe->result()->bits();
    const bool is_signed = a.is_signed || b.is_signed;
    const bool is_exact = recipe->result()->bits() == sum_bits ||
                          (fits && source.is_signed == is_signed) ||
                          (recipe->HasFlags(kNsw) && source.is_signed);
    if (is_exact) return {Opcode::kDot, a, b, term.masks};
  }
  if (Match(source.value, Abs(Sub(Bind(x), Bind(y)))) && IsExtension(x) && IsExtension(y)) {
    const Source a = Strip(x, true);
    const Source b = Strip(y, true);
    if (!a.is_signed && !b.is_signed) return {Opcode::kSumAbsDiff, a, b, term.masks};
  }
  return term;
}

class SumRewriter {
 public:
  SumRewriter(VPLoopPhiRecipe& phi, const Target& target)
      : phi_(phi), target_(target), loop_(*phi.parent()->parent()), type_(phi.result()->type()) {}

  bool Run() {
    if (!IsOnlySummed()) return false;
    VPRecipe* next = phi_.next()->def();
    llvm::SmallVector<Term> terms;
    llvm::SmallVector<VPValue*> pending = {next->operand(next->operand(0) == phi_.result())};
    unsigned ratio = ~0U;
    while (!pending.empty()) {
      VPValue* value = pending.pop_back_val();
      if (DefinedBy(value, Opcode::kAdd) && value->HasOneUse()) {
        llvm::append_range(pending, value->def()->operands());
        continue;
      }
      Term& term = terms.emplace_back(MatchTerm(value));
      if (!Fit(term)) return false;
      ratio = std::min(ratio, BitsOf(type_.scalar) / term.bits());
    }
    const llvm::ElementCount vf = loop_.loop().vf;
    if (!vf.isKnownMultipleOf(2 * ratio)) return false;

    const VPType sums_type = VPType::Vector(type_.scalar, type_.lanes.divideCoefficientBy(ratio));
    VPLoopPhiRecipe* sums = VPBuilder::Before(&phi_).LoopPhi(
        VPBuilder::AtEnd(loop_.preheader())
            .Broadcast(phi_.plan().GetInt(type_.scalar, 0), sums_type.lanes));
    sums->result()->set_name(phi_.result()->name());
    VPBuilder builder = VPBuilder::Before(next);
    VPValue* total = sums->result();
    for (const Term& term : terms) total = Emit(term, total, builder);
    sums->SetNext(total);
    for (VPRecipe* user : llvm::to_vector(phi_.result()->users())) {
      if (!user->Is(Opcode::kResume)) continue;
      user->ReplaceWith(VPBuilder::Before(user).Value(Opcode::kResume, sums->result(), sums_type));
    }
    return true;
  }

 private:
  // Whether nothing but the total of all lanes is ever seen, so that terms may go to any lane.
  bool IsOnlySummed() const {
    auto totals = [](const VPRecipe* user) {
      return user->Is(Opcode::kReduce) && user->Get<Combiner>(Attr::kCombiner) == Combiner::kAdd;
    };
    auto looks_at_lanes = [&](const VPRecipe* user) {
      return !user->Is(Opcode::kResume) || !llvm::all_of(user->result()->users(), totals);
    };
    return IsZero(phi_.start()) &&
           Match(phi_.next(), AnyOrder(Add(Exactly(phi_.result()), Any()))) &&
           phi_.next()->HasOneUse() && llvm::count_if(phi_.result()->users(), looks_at_lanes) == 1;
  }

  // Settles on an instruction of the target for the term, if there is one.
  bool Fit(Term& term) const {
    if (term.bits() >= BitsOf(type_.scalar) || !llvm::isPowerOf2_32(term.bits())) return false;
    const VPType narrow = VPType::Vector(phi_.plan().IntType(term.bits()), loop_.loop().vf);
    // So few truth values come from wide comparisons, and are best counted at that width.
    const bool counts = !term.b.value && Term::BitsOf(term.a) <= 1;
    if (counts && loop_.loop().vf.getKnownMinValue() < tuning::kLanesToCountInBytes) return false;
    const bool is_plain = !term.b.value && !term.a.is_signed;
    if (is_plain && target_.Supports(Feature::kSumAbsDiff, narrow))
      term.opcode = Opcode::kSumAbsDiff;
    return target_.Supports(term.opcode == Opcode::kDot ? Feature::kDot : Feature::kSumAbsDiff,
                            narrow);
  }

  VPValue* Emit(const Term& term, VPValue* sums, VPBuilder& builder) const {
    VPlan& plan = builder.plan();
    llvm::Type* narrow = plan.IntType(term.bits());
    auto splat = [&](int64_t value) {
      return builder.Broadcast(plan.GetInt(narrow, value), type_.lanes);
    };
    VPValue* a = builder.Resize(term.a.value, narrow, term.a.is_signed);
    VPValue* b = term.b.value ? builder.Resize(term.b.value, narrow, term.b.is_signed)
                              : splat(term.opcode == Opcode::kDot);
    // Innermost first: an inner mask may be poison where an outer one is off.
    for (auto [mask, wanted] : llvm::reverse(term.masks)) {
      VPValue* off = splat(0);
      a = wanted ? builder.Select(mask, a, off) : builder.Select(mask, off, a);
      if (!term.b.value) continue;
      // A lane that is off may be poison.
      b = wanted ? builder.Select(mask, b, off) : builder.Select(mask, off, b);
    }
    VPValue* total = builder.Value(term.opcode, {sums, a, b}, sums->type());
    if (term.opcode == Opcode::kDot) {
      total->def()->set_flags((term.a.is_signed ? Flags{kSignedA} : 0) |
                              (term.b.is_signed ? Flags{kSignedB} : 0));
    }
    return total;
  }

  VPLoopPhiRecipe& phi_;
  const Target& target_;
  VPRegionBlock& loop_;
  const VPType type_;
};

}  // namespace

PassResult FormPartialSums(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (const VPRegionBlock* loop : plan.VectorLoops()) {
    for (VPLoopPhiRecipe* phi : loop->LoopPhis()) {
      if (phi->role() == Role::kReduction && phi->combiner() == Combiner::kAdd &&
          phi->result()->type() ==
              VPType::Vector(phi->result()->scalar_type(), loop->loop().lanes())) {
        changed |= SumRewriter(*phi, context.target).Run();
      }
    }
  }
  if (changed) (void)RemoveDeadRecipes(plan, context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
