#include "passes/blocks/linear_forms.h"

namespace vplan {
namespace {

constexpr size_t kMaxTerms = 16;

// Modulo 2^64, and so modulo the width of any lane.
struct Sum {
  llvm::SmallVector<std::pair<VPValue*, uint64_t>> terms;
  uint64_t constant = 0;

  void Add(VPValue* value, uint64_t factor, const Likeness& likeness, bool is_root = false) {
    if (const llvm::APInt* number = AsInteger(value)) {
      constant += factor * number->getZExtValue();
    } else if (!likeness.IsPackable(value) || !(is_root || likeness.HasOneUse(value)) ||
               likeness.TermsOf(value) > kMaxTerms || !AddParts(*value->def(), factor, likeness)) {
      terms.emplace_back(value, factor);
    }
  }

  bool AddParts(const VPRecipe& recipe, uint64_t factor, const Likeness& likeness) {
    const llvm::APInt* number = AsInteger(recipe.operands().back());
    if (recipe.Is(Opcode::kAdd) || recipe.Is(Opcode::kSub) ||
        (recipe.Is(Opcode::kOr) && recipe.HasFlags(kDisjoint))) {
      Add(recipe.operand(0), factor, likeness);
      Add(recipe.operand(1), recipe.Is(Opcode::kSub) ? -factor : factor, likeness);
    } else if (recipe.Is(Opcode::kMul) && number) {
      Add(recipe.operand(0), factor * number->getZExtValue(), likeness);
    } else if (recipe.Is(Opcode::kShl) && number && number->ult(number->getBitWidth())) {
      Add(recipe.operand(0), factor << number->getZExtValue(), likeness);
    } else {
      return false;
    }
    return true;
  }
};

}  // namespace

std::optional<LinearForms> LinearForms::Of(const Bundle& lanes, const Likeness& likeness) {
  if (!lanes.front()->scalar_type()->isIntegerTy() || lanes.front()->bits() == 1)
    return std::nullopt;
  LinearForms forms;
  Bundle models;  // The last term of each column.
  size_t most_terms = 0;
  bool has_parts = false;
  for (const auto [lane, value] : llvm::enumerate(lanes)) {
    Sum sum;
    sum.Add(value, 1, likeness, /*is_root=*/true);
    has_parts |= !sum.terms.empty() && sum.terms.front().first != value;
    most_terms = std::max(most_terms, sum.terms.size());
    if (most_terms > kMaxTerms) return std::nullopt;
    forms.constants.push_back(sum.constant);
    llvm::sort(sum.terms,
               [&](const auto& a, const auto& b) { return likeness.Precedes(a.first, b.first); });
    for (const auto& [term, factor] : sum.terms) {
      size_t best = models.size();
      for (const auto [column, model] : llvm::enumerate(models)) {
        if (!forms.columns[column].terms[lane] &&
            likeness.KeyOf(model, kSameOperation) == likeness.KeyOf(term, kSameOperation) &&
            (best == models.size() ||
             likeness.Score(model, term) > likeness.Score(models[best], term)))
          best = column;
      }
      if (best == models.size()) {
        models.emplace_back();
        forms.columns.push_back(
            {Bundle(lanes.size()), llvm::SmallVector<uint64_t, 8>(lanes.size())});
      }
      models[best] = forms.columns[best].terms[lane] = term;
      forms.columns[best].factors[lane] = factor;
    }
  }
  if (!has_parts || forms.columns.size() > most_terms) return std::nullopt;
  return forms;
}

bool LinearForms::IsFull() const {
  return llvm::none_of(
      columns, [](const Column& column) { return llvm::is_contained(column.terms, nullptr); });
}

}  // namespace vplan
