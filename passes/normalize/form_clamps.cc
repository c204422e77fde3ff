#include "passes/normalize/form_clamps.h"

#include <set>

#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Intrinsics.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/support/open_blocks.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

using llvm::APInt;
using llvm::ConstantRange;

constexpr int kMaxDepth = 5;

VPValue* Clamp(VPValue* x, int64_t low, int64_t high, VPBuilder& builder) {
  x = builder.Intrinsic(llvm::Intrinsic::smax, {x, builder.Int(x, low)});
  return builder.Intrinsic(llvm::Intrinsic::smin, {x, builder.Int(x, high)});
}

ConstantRange RegionOf(const VPRecipe& test) {
  return ConstantRange::makeExactICmpRegion(test.Get<llvm::CmpInst::Predicate>(Attr::kPredicate),
                                            *AsInteger(test.operand(1)));
}

bool TestsBound(const VPRecipe* test) {
  return test && test->Is(Opcode::kICmp) && AsInteger(test->operand(1));
}

// What a value is while `x` lies in some range: a constant, or else the low bits of `x` shifted
// right.
struct Piece {
  std::optional<APInt> constant;
  unsigned shift = 0;
};

std::optional<Piece> Evaluate(const VPValue* value, const VPValue* x, const ConstantRange& range,
                              int depth = 0) {
  if (value == x) return Piece();
  if (const APInt* constant = AsInteger(value)) return Piece{*constant};
  const VPRecipe* def = value->def();
  if (!def || def->num_operands() == 0 || depth == kMaxDepth) return std::nullopt;
  if (TestsBound(def) && def->operand(0) == x) {
    const bool holds = RegionOf(*def).contains(range);
    if (!holds && !RegionOf(*def).inverse().contains(range)) return std::nullopt;
    return Piece{APInt(1, holds)};
  }
  const std::optional<Piece> first =
      def->Has(kElementwise) ? Evaluate(def->operand(0), x, range, depth + 1) : std::nullopt;
  if (!first) return std::nullopt;
  const APInt* amount = AsInteger(def->operands().back());
  if (def->Is(Opcode::kTrunc))
    return first->constant ? Piece{first->constant->trunc(value->bits())} : first;
  if (def->operand(0) == x && amount && amount->ult(x->bits()) &&
      (def->Is(Opcode::kAShr) || (def->Is(Opcode::kLShr) && range.isAllNonNegative()))) {
    const APInt least = range.getSignedMin().ashr(*amount);
    if (least == range.getSignedMax().ashr(*amount)) return Piece{least};
    return Piece{.shift = static_cast<unsigned>(amount->getZExtValue())};
  }
  if (!first->constant) return std::nullopt;
  if (def->Is(Opcode::kSelect))
    return Evaluate(def->operand(first->constant->isOne() ? 1 : 2), x, range, depth + 1);
  if (def->Is(Opcode::kZExt)) return Piece{first->constant->zext(value->bits())};
  if (def->Is(Opcode::kSExt)) return Piece{first->constant->sext(value->bits())};
  if (def->Is(Opcode::kNot)) return Piece{~*first->constant};
  if (def->Is(Opcode::kXor) && amount) return Piece{*first->constant ^ *amount};
  if (def->Is(Opcode::kAnd) && amount) return Piece{*first->constant & *amount};
  return std::nullopt;
}

// `select` tests whether its integer is in range, and `root` is that or its low bits.
VPValue* FromTests(VPRecipe& root, const VPRecipe& select) {
  const VPRecipe* test = select.operand(0)->def();
  if (!TestsBound(test) || !root.result()->scalar_type()->isIntegerTy()) return nullptr;
  VPValue* x = test->operand(0);
  ConstantRange inside = RegionOf(*test);
  if (inside.isSignWrappedSet()) inside = inside.inverse();
  const APInt least = APInt::getSignedMinValue(x->bits());
  if (x->bits() > kIndexBits || root.result()->bits() > x->bits() || inside.isEmptySet() ||
      inside.contains(least) || inside.contains(least - 1))
    return nullptr;
  const auto within = Evaluate(root.result(), x, inside);
  const auto below = Evaluate(root.result(), x, {least, inside.getLower()});
  const auto above = Evaluate(root.result(), x, {inside.getUpper(), least});
  if (!within || within->constant || !below || !above) return nullptr;
  const APInt low = inside.getSignedMin().ashr(within->shift);
  const APInt high = inside.getSignedMax().ashr(within->shift);
  const unsigned bits = root.result()->bits();
  if (below->constant != low.trunc(bits) || above->constant != high.trunc(bits)) return nullptr;
  VPBuilder builder = VPBuilder::Before(&root);
  VPValue* value = builder.Binary(Opcode::kAShr, x, builder.Int(x, within->shift));
  return builder.Resize(Clamp(value, low.getSExtValue(), high.getSExtValue(), builder),
                        root.result()->scalar_type(), true);
}

// An index outside the table would be undefined, so the entries tell all.
VPValue* FromTable(VPMemoryRecipe& load) {
  const int64_t size = load.element_bytes();
  VPValue* index = nullptr;
  int64_t first = 0;  // The index of the first entry.
  const VPValue* base = load.address();
  for (; const VPRecipe* gep = DefinedBy(base, Opcode::kGep); base = gep->operand(0)) {
    const APInt* steps = AsInteger(gep->operand(1));
    const int64_t scale = gep->Get(Attr::kScale);
    if (steps && steps->isSignedIntN(16) && llvm::isInt<16>(scale) &&
        steps->getSExtValue() * scale % size == 0) {
      first -= steps->getSExtValue() * scale / size;
    } else if (std::exchange(index, gep->operand(1)) || scale != size) {
      return nullptr;
    }
  }
  const auto* table = dyn_cast<VPExternalDef>(base);
  if (!table || !index || size > 2 || !load.result()->scalar_type()->isIntegerTy(8 * size))
    return nullptr;
  const std::string& bytes = table->description().contents;
  llvm::SmallVector<APInt, 0> entries;
  for (size_t at = 0; at + size <= bytes.size(); at += size) {
    llvm::LoadIntFromMemory(entries.emplace_back(8 * size, 0),
                            reinterpret_cast<const uint8_t*>(&bytes[at]), size);
  }
  // They must stay the same, then rise by one at a time, then stay the same.
  std::set<int64_t> rises;
  for (size_t at = 1; at < entries.size(); ++at) {
    if (entries[at] == entries[at - 1]) continue;
    if (entries[at] != entries[at - 1] + 1) return nullptr;
    rises.insert(first + static_cast<int64_t>(at));
  }
  if (rises.empty() || *rises.rbegin() - *rises.begin() + 1 != std::ssize(rises)) return nullptr;
  VPBuilder builder = VPBuilder::Before(&load);
  if (DefinedBy(index, Opcode::kSExt) && index->def()->operand(0)->bits() == 32)
    index = index->def()->operand(0);
  const int64_t low = *rises.begin() - 1;
  VPValue* clamped = builder.Resize(Clamp(index, low, *rises.rbegin(), builder),
                                    load.result()->scalar_type(), true);
  return builder.Add(clamped, builder.Int(clamped, entries.front().getSExtValue() - low));
}

VPValue* AsClamp(VPRecipe& recipe) {
  if (recipe.Is(Opcode::kLoad)) return FromTable(cast<VPMemoryRecipe>(recipe));
  const VPRecipe* select = recipe.Is(Opcode::kTrunc) ? recipe.operand(0)->def() : &recipe;
  return select && select->Is(Opcode::kSelect) ? FromTests(recipe, *select) : nullptr;
}

}  // namespace

PassResult FormClamps(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (VPRecipe* recipe : OpenRecipes(plan)) {
    VPValue* clamp = recipe->form() == Form::kScalar ? AsClamp(*recipe) : nullptr;
    if (!clamp) continue;
    recipe->result()->ReplaceAllUsesWith(clamp);
    changed = true;
  }
  if (changed) (void)RemoveDeadRecipes(plan, context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
