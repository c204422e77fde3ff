#include "passes/lower/pair_products.h"

#include <map>

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/support/open_blocks.h"
#include "vplan/analysis/affine.h"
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

// The factors of a product, as words.
struct Product {
  VPValue* data;
  VPValue* weight;  // The invariant, if one of the two is.
};

// A vector of a filter's samples: a load, or one that was moved up by some lanes, which an earlier
// vector fills.
struct Tap {
  static std::optional<Tap> Of(const VPValue* data) {
    Tap tap = {.extension =
                   IsExtension(data) ? std::optional(data->def()->opcode()) : std::nullopt};
    if (tap.extension) data = data->def()->operand(0);
    if (const auto* splice = DefinedBy<VPSpliceRecipe>(data)) {
      tap.earlier = splice->operand(0);
      tap.delay = splice->carried();
      data = splice->operand(1);
    }
    tap.load = DefinedBy<VPMemoryRecipe>(data);
    return tap.load && tap.load->Is(Opcode::kLoad) && !tap.load->mask() ? std::optional(tap)
                                                                        : std::nullopt;
  }

  std::optional<Opcode> extension;
  VPMemoryRecipe* load = nullptr;
  const VPValue* earlier = nullptr;
  int64_t delay = 0;
  int64_t offset = 0;  // In bytes, from the load of some other tap.
};

bool SeeSameMemory(VPRecipe& a, VPRecipe& b) {
  auto reaches = [](VPRecipe& from, const VPRecipe& to) {
    const auto stop =
        std::find_if(from.getIterator(), from.parent()->end(),
                     [&](const VPRecipe& each) { return &each == &to || each.MayWrite(); });
    return stop != from.parent()->end() && &*stop == &to;
  };
  return reaches(a, b) || reaches(b, a);
}

// Whether each lane of `b` is the next one of `a`.
bool AreNeighbours(const Tap& a, const Tap& b) {
  if (a.extension != b.extension || b.offset - a.offset != a.load->element_bytes()) return false;
  if (a.load == b.load) return !b.earlier || a.earlier == b.earlier;
  return !a.earlier && !b.earlier && SeeSameMemory(*a.load, *b.load);
}

// The last value that follows from `vector` by steps which treat all lanes alike.
VPValue* EndOfChain(VPValue* vector) {
  while (vector->HasOneUse()) {
    const VPRecipe& user = *vector->SingleUser();
    auto is_even = [&](const VPValue* operand) {
      return operand == vector || operand->type().IsScalar() ||
             DefinedBy(operand, Opcode::kBroadcast);
    };
    if (!user.Has(kElementwise) || !user.IsPure() || user.form() != Form::kVector ||
        user.parent() != vector->def()->parent() || user.result()->bits() == 1 ||
        user.result()->bits() > vector->bits() || !llvm::all_of(user.operands(), is_even))
      break;
    vector = user.result();
  }
  return vector;
}

class Pairer {
 public:
  // `affine` is null outside a loop.
  Pairer(VPRecipe& root, const Ranges& ranges, AffineAnalysis* affine)
      : root_(root),
        ranges_(ranges),
        affine_(affine),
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

    auto factors = llvm::map_to_vector(products, [&](VPValue* term) { return FactorsOf(term); });
    const bool slides = SortTaps(factors);
    const llvm::SmallVector<VPValue*> weights = WeightsOf(factors);
    llvm::SmallVector<VPValue*, 2> halves(lanes_ < kBlockLanes ? 1 : 2);
    for (size_t index = 0; index < factors.size(); index += 2) {
      const auto [a, x] = factors[index];
      const auto [b, y] = factors[index + 1];
      for (auto [half, sum] : llvm::enumerate(halves)) {
        VPValue* data = slides ? factors[index + half].data : Interleave(a, b, half);
        VPValue* weight = weights.empty() ? Interleave(x, y, half) : weights[index / 2];
        VPValue* pairs = builder_.Value(Opcode::kMulAddPairs, {data, weight},
                                        VPType::Vector(root_.result()->scalar_type(),
                                                       data->type().lanes.divideCoefficientBy(2)));
        sum = sum ? builder_.Add(sum, pairs) : pairs;
      }
    }
    VPValue* total = halves.size() == 1
                         ? halves.front()
                         : builder_.Value(Opcode::kConcat, halves, root_.result()->type());
    VPValue* sum = total;
    std::ranges::partition(others, [](VPValue* other) {
      return other->type().IsScalar() || DefinedBy(other, Opcode::kBroadcast);
    });
    for (VPValue* other : others) total = builder_.Add(total, other);
    root_.result()->ReplaceAllUsesWith(total);
    if (halves.size() == 2) PutInOrder(EndOfChain(sum), slides ? 1 : kBlockLanes / 2);
    return true;
  }

 private:
  // The halves of `vector` hold runs of lanes by turns. The later they are sorted, the narrower
  // they tend to be.
  void PutInOrder(VPValue* vector, int run) const {
    const auto order = llvm::map_to_vector<32>(llvm::seq(lanes_), [&](int lane) {
      return lane / run % 2 * (lanes_ / 2) + lane / (2 * run) * run + lane % run;
    });
    const auto uses = llvm::to_vector(vector->uses());
    VPValue* sorted = VPBuilder::After(vector->def()).Shuffle(vector, order);
    for (const VPUse& use : uses) use.user->SetOperand(use.index, sorted);
  }

  // Sorts the taps of a filter by their addresses. Returns whether each pair is of neighbours. The
  // first load then holds the pairs for the even lanes, and the second those for the odd ones.
  bool SortTaps(llvm::SmallVectorImpl<Product>& products) const {
    const std::optional<Tap> first = Tap::Of(products.front().data);
    if (!affine_ || !first) return false;
    llvm::DenseMap<const VPValue*, Tap> taps;
    for (const auto [data, weight] : products) {
      std::optional<Tap> tap = Tap::Of(data);
      if (!tap || !DefinedBy(weight, Opcode::kBroadcast) ||
          tap->load->result()->type() != first->load->result()->type())
        return false;
      const auto bytes =
          (affine_->Of(tap->load->address()) - affine_->Of(first->load->address())).AsConstant();
      if (!bytes || !llvm::isInt<32>(*bytes)) return false;
      tap->offset = *bytes - tap->delay * tap->load->element_bytes();
      taps[data] = *tap;
    }
    std::ranges::sort(products, {}, [&](const Product& each) { return taps.at(each.data).offset; });
    for (size_t index = 0; index < products.size(); index += 2) {
      if (!AreNeighbours(taps.at(products[index].data), taps.at(products[index + 1].data)))
        return false;
    }
    return lanes_ >= kBlockLanes;
  }

  // If all are invariant: for each pair, its two weights by turns. They are picked from one vector,
  // which LLVM can load whole if they are an array's.
  llvm::SmallVector<VPValue*> WeightsOf(llvm::ArrayRef<Product> products) {
    llvm::SmallVector<VPValue*> scalars;
    for (const Product& product : products) {
      if (!DefinedBy(product.weight, Opcode::kBroadcast)) return {};
      scalars.push_back(product.weight->def()->operand(0));
    }
    VPValue* all = builder_.Value(Opcode::kBuild, scalars,
                                  VPType::Vector(scalars.front()->scalar_type(),
                                                 llvm::ElementCount::getFixed(scalars.size())));
    llvm::SmallVector<VPValue*> weights;
    for (int first = 0; first < std::ssize(scalars); first += 2) {
      weights.push_back(builder_.Shuffle(
          all, llvm::map_to_vector<32>(llvm::seq(std::max(lanes_, kBlockLanes)),
                                       [&](int lane) { return first + lane % 2; })));
    }
    return weights;
  }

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

  Product FactorsOf(const VPValue* term) {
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
    llvm::SmallVector<int, 32> picks;
    for (const int to : llvm::seq(std::max(lanes_, kBlockLanes))) {
      picks.push_back(to - to % kBlockLanes + static_cast<int>(half) * kBlockLanes / 2 +
                      to % kBlockLanes / 2 + to % 2 * lanes_);
    }
    return builder_.Shuffle({a, b}, picks);
  }

  VPRecipe& root_;
  const Ranges& ranges_;
  AffineAnalysis* affine_;
  VPBuilder builder_;
  const int lanes_;
};

}  // namespace

PassResult PairProducts(VPlan& plan, const PassContext& context) {
  std::optional<Ranges> ranges;
  std::map<const VPRegionBlock*, AffineAnalysis> analyses;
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
    const VPRegionBlock* loop = recipe->parent()->EnclosingLoop();
    changed |=
        Pairer(*recipe, *ranges, loop ? &analyses.try_emplace(loop, *loop).first->second : nullptr)
            .Run();
  }
  if (changed) (void)RemoveDeadRecipes(plan, context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
