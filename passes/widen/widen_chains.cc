// Integer recurrences whose lanes need no word from each other until the loop is over.

#include <numeric>

#include "passes/support/rewriting.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/knots.h"
#include "vplan/analysis/roles.h"

namespace vplan {
namespace {

VPValue* Build(llvm::ArrayRef<VPValue*> lanes, VPBuilder& builder) {
  return builder.Value(
      Opcode::kBuild, lanes,
      VPType::Vector(lanes.front()->scalar_type(), llvm::ElementCount::getFixed(lanes.size())));
}

// The powers from 0 to `highest`, by a shallow tree of products.
llvm::SmallVector<VPValue*> Powers(VPValue* base, unsigned highest, VPBuilder& builder) {
  llvm::SmallVector<VPValue*> powers = {builder.Int(base, 1), base};
  for (unsigned k = 2; k <= highest; ++k)
    powers.push_back(builder.Mul(powers[k / 2], powers[k - k / 2]));
  return powers;
}

VPValue* LaneCount(const VPValue* like, Widener& widener, VPBuilder& builder) {
  return builder.Resize(builder.Count(widener.lanes()), like->scalar_type(), false);
}

// For a recurrence whose phi can jump a whole vector ahead. `jump` gives the phi's next vector.
void WidenByJumps(const Scan& scan, VPValue* first, Widener& widener,
                  std::function<VPValue*(VPValue*, VPBuilder&)> jump) {
  VPLoopPhiRecipe* wide = PhiLike(scan.phi(), first);
  widener.Define(scan.phi().result(), wide->result());
  VPBuilder latch = VPBuilder::AtEnd(widener.loop().exiting()).From(*scan.step);
  wide->SetNext(jump(wide->result(), latch));
  widener.Finally([scan, &widener, wide] {
    ReplaceResumes(scan.phi(), [&](VPBuilder& after) {
      return widener.loop().loop().folded
                 ? widener.LastIteration(widener.Vector(scan.step->result()), after)
                 : after.Extract(ResumeOf(wide->result(), after), after.Index(0));
    });
  });
}

// next = phi * m + c. After k iterations that is phi * m^k + c * (1 + m + ... + m^(k - 1)).
void WidenGenerator(const Scan& scan, Widener& widener) {
  const unsigned lanes = widener.lanes().getFixedValue();
  VPBuilder before = widener.InPreheader().From(*scan.step);
  const llvm::SmallVector<VPValue*> powers = Powers(scan.multiplier, lanes, before);
  llvm::SmallVector<VPValue*> sums = {before.Int(scan.term, 0)};
  while (sums.size() <= lanes) sums.push_back(before.Add(sums.back(), powers[sums.size() - 1]));
  VPValue* scaled =
      before.Mul(Build(llvm::ArrayRef(powers).take_front(lanes), before), scan.phi().start());
  VPValue* added = before.Mul(Build(llvm::ArrayRef(sums).take_front(lanes), before), scan.term);
  VPValue* increment = before.Mul(sums[lanes], scan.term);
  WidenByJumps(scan, before.Add(scaled, added), widener, [&](VPValue* now, VPBuilder& latch) {
    return latch.Add(latch.Mul(now, powers[lanes]), increment);
  });
}

// next = phi + a, where a gains s in each iteration. After k that is phi + k * a + s * k(k - 1)
// / 2.
void WidenSecondOrder(const Scan& scan, VPValue* start, VPValue* slope, Widener& widener) {
  const VPRegionBlock& loop = widener.loop();
  VPBuilder before = widener.InPreheader().From(*scan.step);
  llvm::Type* type = scan.term->scalar_type();
  auto gain = [&](VPValue* k, VPValue* term) {
    VPValue* pairs = before.Binary(Opcode::kLShr, before.Mul(k, before.Sub(k, before.Int(k, 1))),
                                   before.Int(k, 1));
    VPValue* curve = before.Mul(before.Resize(pairs, type, false), slope);
    return before.Add(before.Mul(before.Resize(k, type, false), term), curve);
  };
  VPValue* lanes = before.Value(Opcode::kStepVector, {},
                                VPType::Vector(widener.plan().IntType(32), widener.lanes()));
  VPValue* first = before.Add(gain(lanes, before.Induction(start, slope, loop.iterate()->start())),
                              scan.phi().start());
  VPValue* jump = gain(before.Count(widener.lanes()), start);
  VPValue* growth = before.Mul(LaneCount(slope, widener, before), slope);
  WidenByJumps(scan, first, widener, [&](VPValue* now, VPBuilder& latch) {
    return latch.Add(now, IsZero(growth)
                              ? jump
                              : latch.Value(Opcode::kWidenInduction,
                                            {jump, growth, loop.canonical_iv()}, now->type()));
  });
}

// The sum of the lanes, each times `powers` at the number of lanes after it.
VPValue* WeighLanes(VPValue* sums, llvm::ArrayRef<VPValue*> powers, VPBuilder& after) {
  const unsigned lanes = powers.size();
  if (AsInteger(powers.back()) || !llvm::isPowerOf2_32(lanes)) {
    return after.Reduce(Combiner::kAdd,
                        after.Mul(sums, Build(llvm::to_vector(llvm::reverse(powers)), after)));
  }
  // Halving needs few of the powers, and none of them in a lane of its own.
  for (unsigned half = lanes / 2; half > 0; half /= 2) {
    llvm::SmallVector<int> upper(lanes, -1);
    std::iota(upper.begin(), upper.begin() + half, half);
    VPValue* lower = after.Mul(sums, powers[half]);
    sums = after.Add(lower, after.Shuffle(sums, upper));
  }
  return after.Extract(sums, after.Index(0));
}

// next = phi * m + x, unobserved. Each lane takes every n-th term, with m^n; falling powers of m
// join the lanes.
void WidenHorner(const Scan& scan, Widener& widener) {
  const unsigned lanes = widener.lanes().getFixedValue();
  VPBuilder before = widener.InPreheader().From(*scan.step);
  llvm::SmallVector<VPValue*> powers = Powers(scan.multiplier, lanes, before);
  VPValue* stride = powers.pop_back_val();
  VPValue* zeros = widener.Vector(before.Int(stride, 0));
  VPLoopPhiRecipe* wide =
      PhiLike(scan.phi(),
              before.Value(Opcode::kInsert, {zeros, scan.phi().start(), before.Index(lanes - 1)},
                           zeros->type()));
  widener.Skip(scan.inner);
  widener.Instead(scan.step, [scan, &widener, wide, stride] {
    VPValue* terms = widener.Vector(scan.term);
    VPBuilder builder = VPBuilder::Before(scan.step);
    wide->SetNext(builder.Add(builder.Mul(wide->result(), stride), terms));
  });

  ReplaceResumes(scan.phi(), [&](VPBuilder& after) {
    return WeighLanes(ResumeOf(wide->result(), after), powers, after);
  });
}

// The sum that adds up the running values of `scan`, if nothing else sees them.
VPLoopPhiRecipe* FindSumOfSums(const Scan& scan) {
  VPRecipe* observer = nullptr;
  for (const VPRecipe* member : {static_cast<VPRecipe*>(&scan.phi()), scan.step}) {
    for (VPRecipe* user : member->result()->users()) {
      if (user == &scan.phi() || user == scan.step || user->Is(Opcode::kResume)) continue;
      if (observer) return nullptr;
      observer = user;
    }
  }
  if (!observer || !observer->Is(Opcode::kAdd)) return nullptr;
  auto* sum = DefinedBy<VPLoopPhiRecipe>(observer->operand(0));
  return sum && sum->role() == Role::kReduction && sum->next() == observer->result() ? sum
                                                                                     : nullptr;
}

// The bytes whose extension is `term`, if the target can add and weigh them in groups.
VPValue* AsBytes(VPValue* term, const Widener& widener) {
  const VPRecipe* extension = DefinedBy(term, Opcode::kZExt);
  const llvm::ElementCount vf = widener.loop().loop().vf;
  if (!extension || extension->operand(0)->bits() != 8 || term->bits() != 32 || vf.isScalable() ||
      !vf.isKnownMultipleOf(16) || widener.lanes().getFixedValue() > 128) {
    return nullptr;
  }
  const VPType bytes = VPType::Vector(extension->operand(0)->scalar_type(), vf);
  return widener.target().Supports(Feature::kDot, bytes) ? extension->operand(0) : nullptr;
}

// a += x; b += a. A term reaches b once for each iteration from its own on: n times for each later
// vector, which `earlier` counts, and n - lane times in its own.
void WidenSumOfSums(const Scan& scan, VPLoopPhiRecipe& outer, Widener& widener) {
  const VPRegionBlock& loop = widener.loop();
  VPBuilder before = widener.InPreheader().From(*scan.step);
  VPValue* bytes = AsBytes(scan.term, widener);
  VPValue* zeros = before.Broadcast(before.Int(scan.term, 0),
                                    widener.lanes().divideCoefficientBy(bytes ? 4 : 1));
  VPLoopPhiRecipe* sums = PhiLike(scan.phi(), zeros);
  VPLoopPhiRecipe* earlier = PhiLike(outer, zeros);
  VPLoopPhiRecipe* weighted = PhiLike(outer, zeros);
  // Weights around zero fit in a byte.
  const int64_t middle = bytes ? widener.lanes().getFixedValue() / 2 : 0;

  widener.Skip(&outer);
  widener.Skip(outer.next()->def());
  widener.Instead(scan.step, [=, &widener] {
    VPValue* terms = widener.Vector(bytes ? bytes : scan.term);
    VPBuilder builder = VPBuilder::Before(scan.step);
    earlier->SetNext(builder.Add(earlier->result(), sums->result()));
    if (!bytes) return sums->SetNext(builder.Add(sums->result(), terms));
    llvm::SmallVector<VPValue*> weights;
    for (int64_t lane = 0; lane < 2 * middle; ++lane)
      weights.push_back(builder.Int(bytes, lane - middle));
    sums->SetNext(builder.Value(Opcode::kDot,
                                {sums->result(), terms, widener.Vector(builder.Int(bytes, 1))},
                                zeros->type()));
    weighted->SetNext(builder.Value(
        Opcode::kDot, {weighted->result(), terms, Build(weights, builder)}, zeros->type()));
    weighted->next()->def()->set_flags(kSignedB);
  });

  ReplaceResumes(outer, [&](VPBuilder& after) {
    VPValue* totals = ResumeOf(sums->result(), after);
    VPValue* by_lane =
        bytes ? ResumeOf(weighted->result(), after)
              : after.Mul(totals, after.Value(Opcode::kStepVector, {}, totals->type()));
    VPValue* n = LaneCount(totals, widener, after);
    const bool is_exclusive = outer.next()->def()->operand(1) == scan.phi().result();
    VPValue* own =
        after.Sub(after.Mul(totals, after.Sub(n, after.Int(n, middle + is_exclusive))), by_lane);
    VPValue* all = after.Add(after.Mul(ResumeOf(earlier->result(), after), n), own);
    VPValue* trips = after.Sub(ResumeOf(loop.canonical_iv(), after), loop.iterate()->start());
    VPValue* base = after.Mul(after.Resize(trips, n->scalar_type(), false), scan.phi().start());
    return after.Add(after.Add(outer.start(), base), after.Reduce(Combiner::kAdd, all));
  });
  ReplaceResumes(scan.phi(), [&](VPBuilder& after) {
    return after.Add(scan.phi().start(),
                     after.Reduce(Combiner::kAdd, ResumeOf(sums->result(), after)));
  });
}

}  // namespace

bool WidenChain(const Scan& scan, Widener& widener) {
  const VPRegionBlock& loop = widener.loop();
  if (scan.distance() != 1 || !scan.step->Is(Opcode::kAdd)) return false;
  const bool is_invariant = !loop.Defines(scan.term);
  if (scan.multiplier) {
    if (widener.lanes().isScalable() || loop.Defines(scan.multiplier)) return false;
    if (is_invariant) {
      WidenGenerator(scan, widener);
    } else if (!loop.loop().folded && !Knot(scan.phi()).IsObserved()) {
      WidenHorner(scan, widener);
    } else {
      return false;
    }
    return true;
  }
  const auto* induction = DefinedBy<VPInductionRecipe>(scan.term);
  VPlan& plan = widener.plan();
  if (is_invariant) {
    WidenSecondOrder(scan, scan.term, plan.GetInt(scan.term->scalar_type(), 0), widener);
  } else if (induction && induction->index() == loop.canonical_iv() &&
             !loop.Defines(induction->start()) && !loop.Defines(induction->step())) {
    WidenSecondOrder(scan, induction->start(), induction->step(), widener);
  } else if (VPLoopPhiRecipe* outer = FindSumOfSums(scan)) {
    WidenSumOfSums(scan, *outer, widener);
  } else {
    return false;
  }
  return true;
}

}  // namespace vplan
