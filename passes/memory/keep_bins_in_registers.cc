#include "passes/memory/keep_bins_in_registers.h"

#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/memory/overlap_tests.h"
#include "passes/support/counters.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/access_forms.h"
#include "vplan/ir/combiner.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

constexpr const char* kIdiom = "histogram";

// An update of `base + scale * index`, for an index of few values.
struct Histogram {
  MemoryUpdate update;
  Polynomial base;
  int64_t scale;
  VPValue* index;
  llvm::SmallVector<llvm::APInt> bins;  // As the address reads them: 64 bits wide.
};

class BinKeeper {
 public:
  explicit BinKeeper(const Skeleton& skeleton)
      : loop_(*skeleton.loop),
        graph_(loop_),
        tests_(skeleton, graph_.affine()),
        expander_(graph_.affine(), skeleton) {}

  bool Run() {
    std::vector<Histogram> histograms;
    for (const Stream& stream : graph_.streams()) {
      std::optional<Histogram> histogram = Match(stream);
      if (histogram && Isolate(stream)) histograms.push_back(std::move(*histogram));
    }
    for (const Histogram& histogram : histograms) {
      for (const llvm::APInt& bin : histogram.bins) KeepBin(histogram, bin);
    }
    for (const Histogram& histogram : histograms) histogram.update.store->Erase();
    return !histograms.empty();
  }

 private:
  std::optional<Histogram> Match(const Stream& stream) {
    if (stream.affine || stream.accesses.size() != 2 || !stream.on_spine) return std::nullopt;
    const std::optional<MemoryUpdate> update = MemoryUpdate::Of(*stream.accesses.back().recipe);
    AffineAnalysis& affine = graph_.affine();
    const std::vector<unsigned> atoms = affine.ChangingAtoms(stream.address);
    if (!update || atoms.size() != 1) return std::nullopt;
    const auto [index, extension] = affine.atom(atoms.front());
    const std::optional<int64_t> scale = stream.address.CoefficientOf(atoms.front()).AsConstant();
    const Polynomial base = stream.address - affine.ChangingTerms(stream.address) +
                            Polynomial(stream.accesses.back().offset);
    if (!scale || !IsSmallOffset(*scale) || std::abs(*scale) < update->store->element_bytes() ||
        !index->scalar_type()->isIntegerTy() || index->bits() > kIndexBits ||
        !affine.PointerAtom(base)) {
      return std::nullopt;
    }
    const llvm::ConstantRange range = Ranges(loop_.plan()).Of(index);
    if (range.isFullSet() ? index->bits() > 1 : range.isSizeLargerThan(tuning::kMaxBins))
      return std::nullopt;
    Histogram histogram{*update, base, *scale, index};
    llvm::APInt bin = range.getLower();
    do {
      histogram.bins.push_back(extension == Extension::kSigned ? bin.sext(kIndexBits)
                                                               : bin.zext(kIndexBits));
    } while (++bin != range.getUpper());
    return histogram;
  }

  // Guards that no other access touches the bins.
  bool Isolate(const Stream& bins) {
    return llvm::all_of(graph_.streams(), [&](const Stream& other) {
      const std::optional<Dependence> conflict =
          &other == &bins ? std::nullopt : graph_.FindConflict(bins, other, Separation::kGuarded);
      return !conflict ||
             tests_.Extents(bins, other,
                            "the accesses at " + PositionOf(*conflict->source) + " and " +
                                PositionOf(*conflict->sink) + " do not overlap");
    });
  }

  // A reduction from the combiner's identity, and its value after the loop.
  VPValue* Accumulate(Combiner combiner, VPValue* term, VPValue* mask, VPRecipe& source,
                      VPBuilder& after) const {
    VPBuilder builder = VPBuilder::Before(&source);
    VPValue* identity = IdentityOf(combiner, term->scalar_type(), 0, loop_.plan());
    VPLoopPhiRecipe* total = VPBuilder::AtStart(loop_.entry()).From(source).LoopPhi(identity);
    total->set_note(kIdiom);
    total->SetNext(
        builder.Combine(combiner, total->result(), builder.Select(mask, term, identity)));
    return ResumeOf(total->result(), after);
  }

  // A bin that no iteration hits may not even exist.
  void KeepBin(const Histogram& histogram, const llvm::APInt& bin) {
    const auto& [load, step, store, combiner, term] = histogram.update;
    VPlan& plan = loop_.plan();
    VPBuilder builder = VPBuilder::Before(store);
    VPBuilder after = VPBuilder::AtEnd(loop_.exit_block()).From(*store);
    VPValue* hit = builder.And(store->mask(),
                               builder.Compare(Predicate::kEq, histogram.index,
                                               plan.GetInt(bin.trunc(histogram.index->bits()))));
    VPValue* total = term;
    VPValue* was_hit = nullptr;
    if (!loop_.Defines(term) && combiner == Combiner::kAdd) {
      VPValue* hits =
          ResumeOf(AddCounter(loop_, plan.GetIndex(0), hit, *store, kIdiom)->result(), after);
      total = after.Mul(after.Resize(hits, term->scalar_type(), false), term);
      was_hit = after.Compare(Predicate::kNe, hits, after.Index(0));
    } else {
      total = Accumulate(combiner, term, hit, *store, after);
      was_hit = Accumulate(Combiner::kOr, plan.GetBool(true), hit, *store, after);
    }
    VPValue* address = expander_.Pointer(
        histogram.base + Polynomial(bin.getSExtValue()) * Polynomial(histogram.scale), after);
    const VPRecipe::Attribute align = {Attr::kAlign, store->Get(Attr::kAlign)};
    VPRecipe* old = after.Create(Opcode::kLoad, address, term->type(), {align});
    old->SetMask(was_hit);
    after
        .Create(Opcode::kStore, {after.Combine(combiner, old->result(), total), address}, {},
                {align})
        ->SetMask(was_hit);
  }

  VPRegionBlock& loop_;
  DependenceGraph graph_;
  OverlapTests tests_;
  PolynomialExpander expander_;
};

}  // namespace

PassResult KeepBinsInRegisters(const Skeleton& skeleton, const PassContext& context) {
  const bool changed = BinKeeper(skeleton).Run();
  if (changed) (void)RemoveDeadRecipes(skeleton.plan(), context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
