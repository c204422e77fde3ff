#include "vplan/frontend/nests/predicates.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Constants.h"

namespace vplan::nest {

void Simplify(Predicate& predicate) {
  for (Path& path : predicate) {
    if (path.empty()) continue;
    Path twin = path;
    twin.back().second ^= true;
    const auto found = llvm::find(predicate, twin);
    if (found == predicate.end()) continue;
    path.pop_back();
    predicate.erase(found);
    return Simplify(predicate);
  }
}

const Expr* Masks::Of(const Predicate& predicate) {
  if (llvm::is_contained(predicate, Path())) return nullptr;
  const Expr*& mask = masks_[predicate];
  if (mask) return mask;
  for (const Path& path : predicate) {
    const Expr* taken = Of(path);
    mask = mask ? Select(mask, Constant(mask->type, true), taken) : taken;
  }
  return mask;
}

const Expr* Masks::Of(const Path& path) {
  const Expr* mask = nullptr;
  for (auto [condition, holds] : path) {
    if (!holds) {
      condition =
          tree_.Add({.kind = Expr::Kind::kNot, .type = condition->type, .operands = {condition}});
    }
    mask = mask ? Select(mask, condition, Constant(mask->type, false)) : condition;
  }
  return mask;
}

const Expr* Masks::Select(const Expr* condition, const Expr* chosen, const Expr* other) {
  if (!condition || chosen == other) return chosen;
  return tree_.Add(
      {.kind = Expr::Kind::kSelect, .type = chosen->type, .operands = {condition, chosen, other}});
}

const Expr* Masks::Constant(llvm::Type* type, bool value) {
  return tree_.Add({.kind = Expr::Kind::kInvariant,
                    .type = type,
                    .source = llvm::ConstantInt::getBool(type, value)});
}

}  // namespace vplan::nest
