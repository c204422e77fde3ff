// A scan by sliding windows. With W(k) the combination of a lane's last k terms,
//
//   W(2k)[i] = W(k)[i - k] + W(k)[i]        result[i] = result[i - n] + W(n)[i]
//
// where n is at least the number of lanes. A lane needs only earlier lanes, so those past the end
// of the loop do no harm, and just one operation waits for the previous iteration.

#include "llvm/ADT/Sequence.h"
#include "passes/support/families.h"
#include "passes/support/rewriting.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/roles.h"
#include "vplan/ir/combiner.h"
#include "vplan/ir/pattern.h"
#include "vplan/ir/skeleton.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

// Shuffles that stay within this many bits are the cheap ones.
constexpr unsigned kBlockBits = 128;

// In each lane, the composition of some iterations that end with that lane's. Once it reaches back
// to the start, its first part is the variable.
using Window = Element;

VPValue* Power(VPValue* base, unsigned exponent, VPBuilder& builder) {
  if (exponent == 1) return base;
  VPValue* root = Power(base, exponent / 2, builder);
  VPValue* square = builder.Mul(root, root);
  return exponent % 2 ? builder.Mul(square, base) : square;
}

// Gives a window as it was some lanes earlier.
class DelayLine {
 public:
  // `history` has the window's last vectors before the loop, latest first. All others are
  // `neutral`.
  DelayLine(VPLoopPhiRecipe& like, llvm::ArrayRef<Window> history, Window neutral)
      : like_(like), history_(history), neutral_(std::move(neutral)) {}

  void Feed(const Window& window) {
    const Window previous = Vectors(1);
    for (auto [phi, next] : llvm::zip(previous, window))
      DefinedBy<VPLoopPhiRecipe>(phi)->SetNext(next);
    ages_.front() = window;
  }

  // A delay of less than a vector needs `Feed` first.
  Window Earlier(unsigned delay, VPBuilder& builder) {
    const unsigned lanes = neutral_.front()->type().lanes.getFixedValue();
    Window window = Vectors(delay / lanes);
    if (delay % lanes == 0) return window;
    const Window older = Vectors(delay / lanes + 1);
    for (auto [vector, before] : llvm::zip(window, older)) {
      vector = builder.Value(Opcode::kSplice, {before, vector}, vector->type(),
                             {{Attr::kCarried, delay % lanes}});
    }
    return window;
  }

 private:
  Window Vectors(unsigned age) {
    while (ages_.size() <= age) {
      Window phis;
      const Window& start = ages_.size() <= history_.size() ? history_[ages_.size() - 1] : neutral_;
      for (const size_t i : llvm::seq(start.size())) {
        VPLoopPhiRecipe* phi = PhiLike(like_, start[i]);
        if (ages_.size() > 1) phi->SetNext(ages_.back()[i]);
        phis.push_back(phi->result());
      }
      ages_.push_back(phis);
    }
    return ages_[age];
  }

  VPLoopPhiRecipe& like_;
  llvm::SmallVector<Window, 1> history_;
  Window neutral_;
  llvm::SmallVector<Window, 3> ages_ = {Window()};  // By the iterations since.
};

class ScanWidener {
 public:
  ScanWidener(const Scan& scan, Widener& widener)
      : scan_(scan),
        widener_(widener),
        lanes_(widener.lanes().getKnownMinValue()),
        before_(widener.InPreheader().From(*scan.step)),
        builder_(VPBuilder::Before(scan.step)) {}

  void Run() {
    const Window terms = ChooseFamily();
    for (const auto [part, value] : llvm::enumerate(family_->Identity())) {
      VPValue* stand_in = value ? value : family_->StandIn(part);
      if (part < terms.size())
        neutral_.push_back(widener_.Vector(stand_in ? stand_in : scan_.phi().start()));
    }
    const unsigned block = kBlockBits / terms.front()->bits();
    const Window result = widener_.lanes().isScalable() ? WithinVectors(terms)
                          : PrefersBlocks(block)        ? ByBlocks(terms, History().front(), block)
                                                        : Slide(terms, History(), scan_.distance());
    widener_.Define(scan_.step->result(), result.front());
    if (Inverse()) {
      widener_.Define(scan_.phi().result(),
                      builder_.Binary(*Inverse(), result.front(), terms.front()));
    }
  }

  // The operation that takes a term out again, which is cheaper than a splice.
  static std::optional<Opcode> InverseOf(const Scan& scan) {
    if (scan.multiplier) return std::nullopt;
    if (scan.step->Is(Opcode::kAdd)) return Opcode::kSub;
    return scan.step->Is(Opcode::kXor) ? std::optional(Opcode::kXor) : std::nullopt;
  }

 private:
  std::optional<Opcode> Inverse() const { return InverseOf(scan_); }

  // On scalable vectors each lane needs its own power of one that does not vary, too.
  bool HasVaryingMultiplier() const {
    return scan_.multiplier &&
           (widener_.loop().Defines(scan_.multiplier) || widener_.lanes().isScalable());
  }

  VPValue* FindSentinel() const {
    VPValue* sentinel = nullptr;
    const bool matches =
        Match(scan_.condition, ICmp(Predicate::kNe, Exactly(scan_.term), Bind(sentinel)));
    return matches && !widener_.loop().Defines(sentinel) ? sentinel : nullptr;
  }

  // Gives the elements of the lanes' own iterations.
  Window ChooseFamily() {
    VPlan& plan = widener_.plan();
    llvm::Type* type = scan_.term->scalar_type();
    VPValue* terms = widener_.Vector(scan_.term);
    if (scan_.bound) {
      const bool is_lone = !scan_.cap && AsInteger(scan_.bound);
      family_ =
          std::make_unique<Clamps>(plan, type,
                                   Clamps::Shape{.outer = scan_.phi().combiner(),
                                                 .has_floor = scan_.cap != nullptr,
                                                 .only_bound = is_lone ? scan_.bound : nullptr,
                                                 .saturates = !scan_.inner->HasFlags(kNsw)});
      VPValue* bounds = widener_.Vector(scan_.bound);
      return scan_.cap ? Window{widener_.Vector(scan_.cap), terms, bounds} : Window{bounds, terms};
    }
    if (scan_.multiplier) {
      family_ = std::make_unique<Lines>(plan, type);
      if (!HasVaryingMultiplier()) return {terms};
      return {terms, widener_.Vector(scan_.multiplier)};
    }
    if (scan_.phi().HasAttr(Attr::kCombiner)) {
      family_ = std::make_unique<Monoid>(plan, type, scan_.phi().combiner(),
                                         (scan_.fresh ? scan_.inner : scan_.step)->flags());
      if (!scan_.fresh) return {Inverse() ? builder_.Freeze(terms) : terms};
    } else if (VPValue* sentinel = FindSentinel()) {
      family_ = std::make_unique<LastOtherThan>(sentinel);
      return {terms};
    }
    // Lanes of integers are cheaper to shuffle than those of a mask.
    llvm::Type* flag = plan.IntType(std::max(terms->bits(), 8U));
    inner_ = std::move(family_);
    family_ = std::make_unique<Restarts>(plan, flag, inner_.get(), inner_ != nullptr);
    VPValue* restarts = builder_.Freeze(widener_.Vector(scan_.condition));
    if (scan_.fresh) terms = builder_.Select(restarts, widener_.Vector(scan_.fresh), terms);
    return {terms, builder_.Cast(Opcode::kSExt, restarts, flag)};
  }

  // The start values, as the last elements before the loop.
  llvm::SmallVector<Window, 1> History() {
    llvm::SmallVector<Window, 1> history(llvm::divideCeil(scan_.distance(), lanes_), neutral_);
    for (auto [age, phi] : llvm::enumerate(scan_.phis)) {
      for (auto [vector, value] : llvm::zip(history[age / lanes_], family_->Start(phi->start()))) {
        vector = before_.Value(Opcode::kInsert,
                               {vector, value, before_.Index(lanes_ - 1 - age % lanes_)},
                               vector->type());
      }
    }
    return history;
  }

  // `newer` covers `width` lanes, and `older` some before those.
  Window Join(const Window& older, const Window& newer, unsigned width) {
    if (!scan_.multiplier || HasVaryingMultiplier())
      return family_->Compose(older, newer, builder_);
    // A slope that follows from the width needs no vector.
    VPValue* slope = Power(scan_.multiplier, width / scan_.distance(), before_);
    return {family_->Apply({newer[0], slope}, older[0], builder_)};
  }

  // The running combination of windows that are `width` lanes wide.
  Window Slide(Window window, llvm::ArrayRef<Window> history, unsigned width) {
    for (; width < lanes_; width *= 2) {
      DelayLine line(scan_.phi(), history, neutral_);
      line.Feed(window);
      window = Join(line.Earlier(width, builder_), window, width);
    }
    DelayLine results(scan_.phi(), history, neutral_);
    window = Join(results.Earlier(width, builder_), window, width);
    results.Feed(window);
    return window;
  }

  // A window cannot reach into the last vector if its length is not known. So each vector is
  // scanned by itself, in steps that cover the longest that the guard admits, and then joins the
  // last value.
  Window WithinVectors(Window window) {
    for (unsigned width = 1; width < lanes_ * tuning::kMaxScanVScale; width *= 2) {
      Window older = window;
      for (auto [vector, fill] : llvm::zip(older, neutral_)) {
        for (unsigned moved = 0; moved < width; moved += lanes_) {
          vector = builder_.Value(Opcode::kSplice, {fill, vector}, vector->type(),
                                  {{Attr::kCarried, std::min(width - moved, lanes_)}});
        }
      }
      window = Join(older, window, width);
    }
    VPLoopPhiRecipe* last = PhiLike(scan_.phi(), scan_.phi().start());
    Window before = neutral_;
    before.front() = builder_.Broadcast(last->result(), widener_.lanes());
    window = Join(before, window, lanes_);
    last->SetNext(builder_.ExtractLast(window.front()));
    return window;
  }

  // Machines with mask registers also move words across a whole register in one step.
  bool PrefersBlocks(unsigned block) const {
    const unsigned bits = scan_.term->bits();
    const bool crosses_cheaply = widener_.target().machine().mask_registers && bits >= 32;
    return !crosses_cheaply && !scan_.multiplier && bits >= 8 && block > scan_.distance() &&
           block % scan_.distance() == 0 && llvm::isPowerOf2_32(block) &&
           widener_.loop().loop().vf.getFixedValue() > block && lanes_ % block == 0;
  }

  // Shuffles each block alike. `pick` maps a lane of a block to another, or below 0 to the
  // identity.
  Window InBlocks(Window window, unsigned block, llvm::function_ref<int(int)> pick,
                  VPBuilder& builder) {
    llvm::SmallVector<int> lanes;
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      const int source = pick(lane % block);
      lanes.push_back(lane - lane % block + (source < 0 ? lanes_ + block + source : source));
    }
    for (auto [vector, fill] : llvm::zip(window, neutral_))
      vector = builder.Shuffle({vector, fill}, lanes);
    return window;
  }

  // Scans within blocks, and slides only their totals.
  Window ByBlocks(Window window, const Window& history, unsigned block) {
    const int distance = scan_.distance();
    for (int width = distance; width < static_cast<int>(block); width *= 2) {
      window = Join(
          InBlocks(window, block, [&](int lane) { return lane - width; }, builder_), window, width);
    }
    auto last = [&](int lane) { return block - distance + lane % distance; };
    DelayLine totals(scan_.phi(), InBlocks(history, block, last, before_), neutral_);
    totals.Feed(InBlocks(window, block, last, builder_));
    const Window older = totals.Earlier(2 * block, builder_);
    const Window pairs = Join(older, totals.Earlier(block, builder_), block);
    return Join(Slide(pairs, {}, 2 * block), window, block);
  }

  const Scan& scan_;
  Widener& widener_;
  const unsigned lanes_;
  VPBuilder before_;
  VPBuilder builder_;
  std::unique_ptr<Family> inner_;
  std::unique_ptr<Family> family_;
  Window neutral_;
};

bool SuitsPermute(const Scan& scan, const Widener& widener) {
  const LoopAttributes& loop = widener.loop().loop();
  if (loop.vf.isScalable()) return false;
  const unsigned lanes = loop.vf.getFixedValue();
  const Machine& machine = widener.target().machine();
  const bool is_one_register =
      machine.mask_registers || lanes * scan.term->bits() <= machine.vector_bits;
  return scan.condition && !scan.fresh && scan.distance() == 1 && is_one_register && loop.uf == 1 &&
         scan.term->bits() >= 32 && lanes >= 8 && lanes <= 16 && llvm::isPowerOf2_32(lanes) &&
         widener.target().Supports(Feature::kPermute, widener.VectorType(scan.term));
}

// Whether the scan can have scalable vectors, under the guard that this adds.
bool LimitVScale(const Scan& scan, VPRegionBlock& loop) {
  const std::optional<Section> section = Section::Around(loop);
  if (!section || scan.distance() != 1 || loop.loop().uf != 1 || scan.term->bits() < 8)
    return false;
  VPBuilder check = section->InCheck();
  VPValue* most = check.Index(loop.loop().vf.getKnownMinValue() * tuning::kMaxScanVScale);
  section->RequireOfSection(check.Compare(Predicate::kUle, loop.vf_times_uf(), most),
                            "a vector is short enough for the steps of a scan");
  return true;
}

// Each lane fetches the last value seen from the lane that saw it. That is the highest of the
// mask's bits up to its own, which a conversion to floating point leaves in the exponent.
void WidenLastSeen(const Scan& scan, Widener& widener) {
  constexpr int kFractionBits = 23;
  VPlan& plan = widener.plan();
  const unsigned lanes = widener.lanes().getFixedValue();
  VPValue* values = widener.Vector(scan.term);
  VPValue* seen = widener.Vector(scan.condition);
  VPBuilder builder = VPBuilder::Before(scan.step);
  llvm::Type* word = plan.IntType(32);
  VPValue* bits = builder.Value(Opcode::kReinterpret, builder.Freeze(seen),
                                VPType::Scalar(plan.IntType(lanes)));
  // One place up, the biased exponent is 128 plus the lane.
  bits = builder.Binary(Opcode::kShl, builder.Resize(bits, word, false), plan.GetInt(word, 1));
  llvm::SmallVector<VPValue*> prefixes;
  for (unsigned lane = 0; lane < lanes; ++lane)
    prefixes.push_back(plan.GetInt(word, (4 << lane) - 1));
  VPValue* all_bits = builder.Broadcast(bits, widener.lanes());
  bits = builder.Binary(Opcode::kAnd, builder.Value(Opcode::kBuild, prefixes, all_bits->type()),
                        all_bits);
  VPValue* source = builder.Cast(Opcode::kSIToFP, bits, llvm::Type::getFloatTy(plan.context()));
  source = builder.Binary(Opcode::kLShr, builder.Cast(Opcode::kBitCast, source, word),
                          builder.Int(bits, kFractionBits));
  source = builder.Binary(Opcode::kAnd, source, builder.Int(source, lanes - 1));
  VPValue* fetched = builder.Value(Opcode::kPermute, {values, source}, values->type());

  VPLoopPhiRecipe* carry = PhiLike(scan.phi(), widener.Vector(scan.phi().start()));
  auto if_any = [&](VPValue* of, VPValue* value) {
    return builder.Select(builder.Compare(Predicate::kEq, of, builder.Int(of, 0)), carry->result(),
                          value);
  };
  // The next iteration then waits for a select, and not for a shuffle too.
  carry->SetNext(
      if_any(all_bits, builder.Shuffle(fetched, llvm::SmallVector<int>(lanes, lanes - 1))));
  VPValue* result = if_any(bits, fetched);
  widener.Define(scan.step->result(), result);
}

}  // namespace

std::optional<Refusal> WidenScan(const Scan& scan, Widener& widener) {
  if (WidenChain(scan, widener) || WidenLimitedSum(scan, widener)) return std::nullopt;

  if (widener.lanes().getKnownMinValue() > Scan::kMaxLanes ||
      (widener.lanes().isScalable() && !LimitVScale(scan, widener.loop()))) {
    return Refusal{"the scan of {0} needs vectors of a fixed, modest length",
                   {Subject::Of(scan.phi())}};
  }
  WidenPrevious(scan.phi(), widener);
  if (ScanWidener::InverseOf(scan)) widener.OnDemand(scan.phi().result(), [] {});
  if (VPRecipe* inner = scan.inner) {
    // Observers may share it, but it needs the result.
    widener.Skip(inner);
    widener.OnDemand(inner->result(), [scan, &widener, inner] {
      VPValue* old = widener.Vector(scan.phi().result());
      VPValue* other = widener.Vector(inner->operand(1));
      VPBuilder builder = VPBuilder::After(old->def());
      widener.Define(inner->result(), builder.Combine(*CombinerOf(*inner), old, other));
    });
  }
  if (scan.floor) widener.Skip(scan.floor);
  widener.Instead(scan.step, [scan, &widener] {
    if (SuitsPermute(scan, widener)) return WidenLastSeen(scan, widener);
    ScanWidener(scan, widener).Run();
  });
  return std::nullopt;
}

}  // namespace vplan
