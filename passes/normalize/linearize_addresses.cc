#include "passes/normalize/linearize_addresses.h"

#include <map>

#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/support/polynomial_expander.h"

namespace vplan {
namespace {

class AddressRewriter {
 public:
  explicit AddressRewriter(const Skeleton& skeleton)
      : skeleton_(skeleton), affine_(*skeleton.loop), expander_(affine_, skeleton) {}

  bool Run() {
    llvm::SmallVector<std::pair<VPMemoryRecipe*, Polynomial>> accesses;
    for (VPRecipe* recipe : RecipesIn(*skeleton_.loop)) {
      auto* memory = dyn_cast<VPMemoryRecipe>(recipe);
      if (!memory || !skeleton_.loop->Defines(memory->address())) continue;
      Polynomial address = affine_.Of(memory->address());
      if (IsChoiceOfAffine(address, kMaxChoiceDepth)) accesses.emplace_back(memory, address);
    }
    // Atoms may be loads, so the accesses are replaced only after all addresses are built.
    llvm::SmallVector<std::pair<VPRecipe*, VPValue*>> split;
    for (auto& [memory, address] : accesses) {
      VPBuilder builder = VPBuilder::Before(memory);
      if (const std::optional<AffineForm> form = affine_.AsAffine(address)) {
        memory->SetAddress(Address(*form, builder));
      } else {
        split.emplace_back(memory, Split(*memory, address, memory->mask(), builder));
      }
    }
    for (auto& [memory, loaded] : split) {
      if (loaded) memory->result()->ReplaceAllUsesWith(loaded);
      memory->Erase();
    }
    return !accesses.empty();
  }

 private:
  static constexpr int kMaxChoiceDepth = 2;

  struct Choice {
    VPValue* condition;
    Polynomial if_true;
    Polynomial if_false;
  };

  std::optional<Choice> AsChoice(const Polynomial& address) {
    for (const unsigned id : affine_.ChangingAtoms(address)) {
      const Atom atom = affine_.atom(id);
      const auto* select = DefinedBy<VPSelectRecipe>(atom.value);
      if (!select || affine_.shapes().IsUniform(atom.value)) continue;
      const Polynomial factor = address.CoefficientOf(id);
      const Polynomial rest = address - factor * Polynomial(1, {id});
      return Choice{select->condition(),
                    rest + factor * affine_.Of(select->if_true(), atom.extension),
                    rest + factor * affine_.Of(select->if_false(), atom.extension)};
    }
    return std::nullopt;
  }

  bool IsChoiceOfAffine(const Polynomial& address, int depth) {
    if (const auto form = affine_.AsAffine(address))
      return affine_.PointerAtom(form->base).has_value();
    const std::optional<Choice> choice = depth > 0 ? AsChoice(address) : std::nullopt;
    // An arm that far away is likely unmapped, where even a masked load is very slow.
    const bool is_far =
        choice && !llvm::isInt<32>((choice->if_true - choice->if_false).ConstantTerm());
    return choice && !is_far && IsChoiceOfAffine(choice->if_true, depth - 1) &&
           IsChoiceOfAffine(choice->if_false, depth - 1);
  }

  // Gives the loaded value, or null for a store.
  VPValue* Split(const VPMemoryRecipe& memory, const Polynomial& address, VPValue* mask,
                 VPBuilder& builder) {
    if (const std::optional<AffineForm> form = affine_.AsAffine(address)) {
      VPValue* pointer = Address(*form, builder);
      auto* arm = cast<VPMemoryRecipe>(builder.Insert(memory.Clone()));
      arm->SetAddress(pointer);
      arm->SetMask(mask);
      arm->DropFlags(kSafe);
      return arm->MayRead() ? arm->result() : nullptr;
    }
    const Choice choice = *AsChoice(address);
    VPValue* if_true = Split(memory, choice.if_true, builder.And(mask, choice.condition), builder);
    VPValue* if_false =
        Split(memory, choice.if_false, builder.And(mask, builder.Not(choice.condition)), builder);
    return if_true ? builder.Select(choice.condition, if_true, if_false) : nullptr;
  }

  VPValue* Address(const AffineForm& form, VPBuilder& builder) {
    VPValue*& address = addresses_[{builder.block(), form.base, form.stride}];
    if (address) return address;
    VPValue* base = expander_.Pointer(form.base, builder);
    return address = builder.Induction(base, expander_.Invariant(form.stride),
                                       skeleton_.loop->canonical_iv());
  }

  const Skeleton& skeleton_;
  AffineAnalysis affine_;
  PolynomialExpander expander_;
  std::map<std::tuple<VPBasicBlock*, Polynomial, Polynomial>, VPValue*> addresses_;
};

}  // namespace

PassResult LinearizeAddresses(const Skeleton& skeleton, const PassContext& context) {
  if (!AddressRewriter(skeleton).Run()) return PassResult::Unchanged();
  (void)RemoveDeadRecipes(skeleton.plan(), context);
  return PassResult::Changed();
}

}  // namespace vplan
