#include "passes/lower/pair_products.h"

#include "llvm/ADT/Sequence.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/support/open_blocks.h"
#include "vplan/analysis/ranges.h"
#include "vplan/ir/builder.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

constexpr unsigned kWordBits = 16;
constexpr unsigned kSumBits = 32;
// Words are interleaved within blocks of 128 bits.
constexpr int kBlockLanes = 8;

bool IsSum(const VPValue* value) {
  return DefinedBy(value, Opcode::kAdd) && value->type().IsVector() &&
         value->type().lanes.isFixed() && value->bits() == kSumBits;
}

bool IsMadeOfScalars(const VPValue* vector) {
  return DefinedBy(vector, Opcode::kBroadcast) || DefinedBy(vector, Opcode::kBuild);
}

class Pairer {
 public:
  Pairer(VPRecipe& root, const Ranges& ranges)
      : root_(root),
        ranges_(ranges),
        builder_(VPBuilder::Before(&root)),
        lanes_(static_cast<int>(root.result()->type().lanes.getFixedValue())) {}

  bool Run() {
    llvm::SmallVector<VPValue*> products;
    llvm::SmallVector<VPValue*> others;
    for (llvm::SmallVector<VPValue*> pending(root_.operands()); !pending.empty();) {
      VPValue* term = pending.pop_back_val();
      if (IsSum(term) && term->HasOneUse() && term->def()->parent() == root_.parent()) {
        llvm::append_range(pending, term->def()->operands());
      } else {
        (IsProductOfWords(term) ? products : others).push_back(term);
      }
    }
    if (products.size() < 2) return false;
    for (VPValue*& other : others) {
      if (VPValue* product = TakeProductFrom(other)) products.push_back(product);
    }
    // One that was taken out has no wide form, so it is not the one that is left over.
    if (products.size() % 2 == 1) {
      others.push_back(products.front());
      products.erase(products.begin());
    }

    llvm::SmallVector<VPValue*, 2> halves(lanes_ < kBlockLanes ? 1 : 2);
    for (size_t index = 0; index < products.size(); index += 2) {
      const auto [a, x] = FactorsOf(products[index]);
      const auto [b, y] = FactorsOf(products[index + 1]);
      for (auto [half, sum] : llvm::enumerate(halves)) {
        VPValue* data = Interleave(a, b, half);
        VPValue* pairs = builder_.Value(Opcode::kMulAddPairs, {data, Interleave(x, y, half)},
                                        VPType::Vector(root_.result()->scalar_type(),
                                                       data->type().lanes.divideCoefficientBy(2)));
        sum = sum ? builder_.Add(sum, pairs) : pairs;
      }
    }
    llvm::SmallVector<int, 32> order;
    for (const int lane : llvm::seq(lanes_)) {
      constexpr int kRun = kBlockLanes / 2;
      order.push_back(lane / kRun % 2 * (lanes_ / 2) + lane / kBlockLanes * kRun + lane % kRun);
    }
    VPValue* total = halves.size() == 1 ? halves.front() : builder_.Shuffle(halves, order);
    for (VPValue* other : others) total = builder_.Add(total, other);
    root_.result()->ReplaceAllUsesWith(total);
    return true;
  }

 private:
  // A product that fits 16 bits has been narrowed to those, and is extended again.
  static const VPRecipe* ProductIn(const VPValue* term) {
    return DefinedBy(IsExtension(term) ? term->def()->operand(0) : term, Opcode::kMul);
  }

  bool IsWord(const VPValue* factor) const {
    return ranges_.FitsSigned(factor, kWordBits) &&
           (factor->bits() == kWordBits || IsMadeOfScalars(factor) ||
            (IsExtension(factor) && factor->def()->operand(0)->bits() <= kWordBits));
  }

  bool MultipliesWords(const VPRecipe* product) const {
    return product && product->result()->HasOneUse() && product->parent() == root_.parent() &&
           product->result()->bits() >= kWordBits && IsWord(product->operand(0)) &&
           IsWord(product->operand(1));
  }

  // Whether `extension` of the narrow product, plus `addend`, gives their exact value.
  bool IsExact(const VPRecipe& extension, const VPRecipe& product, int64_t addend) const {
    auto wide = [&](unsigned index) {
      return ranges_.Of(product.operand(index)).signExtend(kSumBits);
    };
    const llvm::ConstantRange exact =
        wide(0).multiply(wide(1)).add(llvm::APInt(kSumBits, addend, /*isSigned=*/true));
    return (extension.Is(Opcode::kSExt) ? exact.getMinSignedBits() : exact.getActiveBits()) <=
           product.result()->bits();
  }

  bool IsProductOfWords(const VPValue* term) const {
    const VPRecipe* product = ProductIn(term);
    return term->HasOneUse() && MultipliesWords(product) &&
           (product->result() == term || IsExact(*term->def(), *product, 0));
  }

  // A rounding constant may have been added in narrow lanes. `term` is then left with just that.
  VPValue* TakeProductFrom(VPValue*& term) {
    VPValue* product = nullptr;
    const llvm::APInt* addend = nullptr;
    if (!IsExtension(term) || !term->HasOneUse() || term->def()->operand(0)->bits() != kWordBits ||
        !Match(term->def()->operand(0), Add(Bind(product), Bind(addend))) ||
        !MultipliesWords(DefinedBy(product, Opcode::kMul)) ||
        !IsExact(*term->def(), *product->def(), addend->getSExtValue()))
      return nullptr;
    term = builder_.Int(term, addend->getSExtValue());
    return product;
  }

  // As words, and an invariant one last.
  std::pair<VPValue*, VPValue*> FactorsOf(const VPValue* term) {
    llvm::SmallVector<VPValue*, 2> factors(ProductIn(term)->operands());
    llvm::Type* word = builder_.plan().IntType(kWordBits);
    if (IsMadeOfScalars(factors[0])) std::swap(factors[0], factors[1]);
    for (VPValue*& factor : factors) {
      const VPRecipe* def = factor->def();
      if (IsMadeOfScalars(factor)) {
        auto scalars = llvm::to_vector(def->operands());
        for (VPValue*& scalar : scalars) scalar = builder_.Resize(scalar, word, true);
        factor = builder_.Value(def->opcode(), scalars, factor->type().With(word));
      } else if (factor->bits() > kWordBits) {
        factor = builder_.Resize(def->operand(0), word, def->Is(Opcode::kSExt));
      }
    }
    return {factors[0], factors[1]};
  }

  // The low or the high lanes of each block of both, by turns. Of a short vector, all lanes.
  VPValue* Interleave(VPValue* a, VPValue* b, size_t half) {
    // Two invariants give the same for both halves.
    if (DefinedBy(a, Opcode::kBroadcast) && DefinedBy(b, Opcode::kBroadcast)) half = 0;
    llvm::SmallVector<int, 32> picks;
    for (const int to : llvm::seq(std::max(lanes_, kBlockLanes))) {
      picks.push_back(to - to % kBlockLanes + static_cast<int>(half) * kBlockLanes / 2 +
                      to % kBlockLanes / 2 + to % 2 * lanes_);
    }
    return builder_.Shuffle({a, b}, picks);
  }

  VPRecipe& root_;
  const Ranges& ranges_;
  VPBuilder builder_;
  const int lanes_;
};

}  // namespace

PassResult PairProducts(VPlan& plan, const PassContext& context) {
  std::optional<Ranges> ranges;
  bool changed = false;
  const auto recipes = OpenRecipes(plan);
  auto multiplies = [](const VPRecipe* recipe) {
    return recipe->Is(Opcode::kMul) && recipe->result()->type().IsVector();
  };
  if (llvm::count_if(recipes, multiplies) < 2) return PassResult::Unchanged();
  for (VPRecipe* recipe : recipes) {
    if (!recipe->Is(Opcode::kAdd) || !IsSum(recipe->result())) continue;
    const VPValue* sum = recipe->result();
    const VPRecipe* user = sum->HasOneUse() ? sum->SingleUser() : nullptr;
    const unsigned lanes = sum->type().lanes.getFixedValue();
    if ((user && user->Is(Opcode::kAdd) && user->parent() == recipe->parent()) ||
        lanes < kBlockLanes / 2 || !llvm::isPowerOf2_32(lanes) ||
        !context.target.Supports(Feature::kMulAddPairs, sum->type()))
      continue;
    if (!ranges) ranges.emplace(plan);
    changed |= Pairer(*recipe, *ranges).Run();
  }
  if (changed) (void)RemoveDeadRecipes(plan, context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
