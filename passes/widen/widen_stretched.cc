// A load such as `a[i / 3]` reads a few neighbouring elements in a vector, and spreads them out.

#include "llvm/ADT/Sequence.h"
#include "passes/support/rewriting.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/exits.h"
#include "vplan/analysis/quotients.h"
#include "vplan/analysis/spine.h"

namespace vplan {
namespace {

constexpr int kReciprocalBits = 9;

// The elements that a vector covers are at least `half`, and at most twice as many. So they are in
// one block from the first of them on, and one that ends with the last.
void Stretch(VPMemoryRecipe& load, const Quotient& quotient, VPValue* first, unsigned half,
             Widener& widener) {
  const VPRegionBlock& loop = widener.loop();
  const int64_t lanes = widener.lanes().getFixedValue();
  VPBuilder builder = VPBuilder::Before(&load);
  VPValue* divisor = builder.Index(quotient.divisor);
  VPValue* phase = builder.Binary(Opcode::kURem, first, divisor);
  VPValue* count = builder.Add(
      builder.Binary(Opcode::kUDiv, builder.Add(phase, builder.Index(lanes - 1)), divisor),
      builder.Index(1));

  VPValue* start =
      Substitute(load.address(), loop.canonical_iv(), loop.canonical_iv(), loop, builder);
  VPValue* later = builder.Sub(count, builder.Index(half));
  const VPType block =
      VPType::Vector(load.result()->scalar_type(), llvm::ElementCount::getFixed(half));
  llvm::SmallVector<VPValue*, 2> blocks;
  for (VPValue* address : {start, builder.Gep(start, later, load.element_bytes())}) {
    VPRecipe* part = CreateLike(load, Opcode::kLoad, address, block, nullptr, builder);
    LimitAlignment(*part, load.element_bytes());
    blocks.push_back(part->result());
  }
  VPValue* table = builder.Shuffle(blocks, llvm::to_vector(llvm::seq<int>(2 * half)));

  // Sixteen bits are the fewest in which vectors divide well.
  llvm::Type* type = builder.plan().IntType(std::max(load.result()->bits(), 16U));
  VPValue* lane = builder.Value(Opcode::kStepVector, {}, VPType::Vector(type, widener.lanes()));
  VPValue* scaled =
      builder.Mul(builder.Add(lane, builder.Resize(phase, type, false)),
                  builder.Int(lane, llvm::divideCeil(1 << kReciprocalBits, quotient.divisor)));
  VPValue* element = builder.Binary(Opcode::kLShr, scaled, builder.Int(lane, kReciprocalBits));
  VPValue* in_second =
      builder.Add(element, builder.Resize(builder.Sub(builder.Index(half), later), type, false));
  VPValue* index = builder.Select(
      builder.Compare(Predicate::kSlt, element, builder.Int(lane, half)), element, in_second);
  index = builder.Resize(index, builder.plan().IntType(load.result()->bits()), false);
  widener.Define(load.result(), builder.Value(Opcode::kPermute, {table, index},
                                              widener.VectorType(load.result())));
}

// Whether the product with a short reciprocal divides each number below `limit` exactly.
bool HasShortReciprocal(uint64_t divisor, uint64_t limit) {
  const uint64_t reciprocal = llvm::divideCeil(1 << kReciprocalBits, divisor);
  return llvm::all_of(llvm::seq(limit), [&](uint64_t number) {
    return llvm::isUInt<16>(number * reciprocal) &&
           number * reciprocal >> kReciprocalBits == number / divisor;
  });
}

}  // namespace

void WidenStretchedLoads(Widener& widener) {
  const VPRegionBlock& loop = widener.loop();
  if (widener.lanes().isScalable() || !ExitTests(loop).empty()) return;
  const unsigned lanes = widener.lanes().getFixedValue();
  AffineAnalysis affine(loop);
  for (VPRecipe* recipe : RecipesIn(loop)) {
    auto* load = dyn_cast<VPMemoryRecipe>(recipe);
    if (!load || !OnSpine(*load, loop) || !load->MayRead() || load->mask() || !load->IsPacked() ||
        (load->access() != Access::kReplicate && load->access() != Access::kGather) ||
        load->result()->scalar_type()->isPointerTy())
      continue;
    const Polynomial address = affine.Of(load->address());
    const std::vector<unsigned> atoms = affine.ChangingAtoms(address);
    if (atoms.size() != 1 ||
        address.CoefficientOf(atoms.front()).AsConstant() != load->element_bytes())
      continue;
    VPValue* index = affine.atom(atoms.front()).value;
    const std::optional<Quotient> quotient = Quotient::Of(index, affine);
    if (!quotient || quotient->divisor > 4 * lanes ||
        !IsFunctionOf(load->address(), loop.canonical_iv(), loop) ||
        !HasShortReciprocal(quotient->divisor, lanes + quotient->divisor))
      continue;
    const unsigned half = llvm::bit_floor(llvm::divideCeil(lanes, quotient->divisor));
    const VPType table =
        VPType::Vector(load->result()->scalar_type(), llvm::ElementCount::getFixed(2 * half));
    if (!widener.target().Supports(Feature::kPermute, table)) continue;
    widener.Instead(load, [=, &loop, &widener] {
      VPBuilder builder = VPBuilder::Before(load);
      VPValue* first = Substitute(index->def()->operand(0), loop.canonical_iv(),
                                  loop.canonical_iv(), loop, builder);
      Stretch(*load, *quotient, builder.Resize(first, loop.plan().index_type(), false), half,
              widener);
    });
  }
}

}  // namespace vplan
