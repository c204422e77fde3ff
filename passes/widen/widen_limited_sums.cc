// A sum that only grows, and that the loop looks at only to leave once it is too large:
//
//   sum += abs(a[i] - b[i]);  if (sum > best) break;
//
// If any lane leaves, the last one does. So the sum stays a scalar, and gains a vector's total.

#include "passes/support/rewriting.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/ordering.h"
#include "vplan/analysis/ranges.h"
#include "vplan/analysis/roles.h"

namespace vplan {
namespace {

// An exit that is taken once `predicate` holds of the sum and `limit`.
struct LimitTest {
  VPRecipe* compare;
  Predicate predicate;
  VPValue* limit;
  bool leaves_if;  // What `compare` then gives.

  bool is_signed() const { return predicate == Predicate::kSgt || predicate == Predicate::kSge; }
};

std::optional<LimitTest> AsLimitTest(VPRecipe& compare, const VPValue* sum) {
  if (!compare.Is(Opcode::kICmp)) return std::nullopt;
  const bool is_first = compare.operand(0) == sum;
  VPValue* limit = compare.operand(is_first);
  std::optional<Ordering> ordering = Ordering::Of(compare.Get<Predicate>(Attr::kPredicate));
  bool leaves_if = true;
  const VPRecipe* user = compare.result()->SingleUser();
  for (; user && (user->Is(Opcode::kNot) || user->Is(Opcode::kFreeze));
       user = user->result()->SingleUser())
    leaves_if ^= user->Is(Opcode::kNot);
  if (!ordering || !user || !user->Is(Opcode::kExitIf) || !limit->IsDefinedOutsideLoops())
    return std::nullopt;
  if (!is_first) ordering = ordering->Swapped();
  if (!leaves_if) ordering = ordering->Negated();
  if (ordering->combiner() != Combiner::kSMax && ordering->combiner() != Combiner::kUMax)
    return std::nullopt;
  return LimitTest{&compare, ordering->predicate(), limit, leaves_if};
}

// Empty if anything else sees the sum.
llvm::SmallVector<LimitTest, 2> LimitTestsOf(const Scan& scan) {
  llvm::SmallVector<LimitTest, 2> tests;
  for (const VPValue* sum : {scan.phi().result(), scan.step->result()}) {
    for (VPRecipe* user : sum->users()) {
      if (user == &scan.phi() || user == scan.step || user->Is(Opcode::kResume)) continue;
      const std::optional<LimitTest> test = AsLimitTest(*user, sum);
      if (!test || user->parent() != scan.step->parent()) return {};
      tests.push_back(*test);
    }
  }
  return tests;
}

// The bits that hold a term as an unsigned number. If `Ranges` bounded a square so closely,
// `narrow-widths` would narrow the product, and sums of squares would lose their dot products.
unsigned ActiveBitsOf(const VPValue* term, const Ranges& ranges) {
  while (DefinedBy(term, Opcode::kZExt)) term = term->def()->operand(0);
  const VPRecipe* product = DefinedBy(term, Opcode::kMul);
  if (!product || product->operand(0) != product->operand(1))
    return ranges.Of(term).getActiveBits();
  const llvm::ConstantRange root = ranges.Of(product->operand(0)).abs();
  return root.multiply(root).getActiveBits();
}

// A lane past the exit may be poison. It counts as some number of `bits` bits.
VPValue* Total(VPValue* terms, unsigned bits, llvm::Type* type, VPBuilder& builder) {
  constexpr unsigned kByte = 8;
  if (bits <= kByte) {
    terms = builder.Freeze(builder.Resize(terms, builder.plan().IntType(kByte), false));
    return builder.Reduce(Combiner::kAdd, builder.Resize(terms, type, false));
  }
  terms = builder.Freeze(builder.Resize(terms, type, false));
  return builder.Reduce(Combiner::kAdd, builder.Binary(Opcode::kAnd, terms,
                                                       builder.Int(terms, llvm::maxUIntN(bits))));
}

}  // namespace

bool WidenLimitedSum(const Scan& scan, Widener& widener) {
  if (scan.distance() != 1 || !scan.step->Is(Opcode::kAdd) || scan.multiplier ||
      widener.lanes().isScalable() || widener.loop().loop().folded)
    return false;
  const llvm::SmallVector<LimitTest, 2> tests = LimitTestsOf(scan);
  if (tests.empty()) return false;
  const unsigned bits = std::max(ActiveBitsOf(scan.term, Ranges(widener.plan())), 8U);
  const unsigned total_bits = bits + llvm::Log2_32_Ceil(widener.lanes().getFixedValue());
  if (total_bits >= std::min(scan.term->bits(), kIndexBits)) return false;

  VPLoopPhiRecipe* sum = PhiLike(scan.phi(), scan.phi().start());
  for (const LimitTest& test : tests) widener.Skip(test.compare);
  widener.Instead(scan.step, [=, &widener] {
    VPValue* terms = widener.Vector(scan.term);
    VPBuilder builder = VPBuilder::Before(scan.step);
    VPValue* total =
        Total(terms, bits, widener.plan().IntType(llvm::PowerOf2Ceil(total_bits)), builder);
    sum->SetNext(builder.Add(sum->result(), builder.Resize(total, terms->scalar_type(), false)));
    for (const LimitTest& test : tests) {
      // The scalar loop deals with a sum that wraps.
      VPValue* wraps = builder.Compare(test.is_signed() ? Predicate::kSlt : Predicate::kUlt,
                                       sum->next(), sum->result());
      VPValue* leaves = builder.Binary(Opcode::kOr, wraps,
                                       builder.Compare(test.predicate, sum->next(), test.limit));
      widener.Define(
          test.compare->result(),
          builder.Broadcast(test.leaves_if ? leaves : builder.Not(leaves), widener.lanes()));
    }
  });
  ReplaceResumes(scan.phi(), [&](VPBuilder& after) { return ResumeOf(sum->result(), after); });
  return true;
}

}  // namespace vplan
