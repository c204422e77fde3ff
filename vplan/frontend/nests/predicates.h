#ifndef VPLAN_FRONTEND_NESTS_PREDICATES_H_
#define VPLAN_FRONTEND_NESTS_PREDICATES_H_

#include <map>
#include <vector>

#include "vplan/nest/tree.h"

namespace vplan::nest {

// The branches that lead to a block: each condition, and what it was.
using Path = std::vector<std::pair<const Expr*, bool>>;
// A block runs if one of these paths is taken. No two of them can be.
using Predicate = std::vector<Path>;

// Joins the paths that differ only in their last branch.
void Simplify(Predicate& predicate);

// Makes one expression for each predicate.
class Masks {
 public:
  explicit Masks(Tree& tree) : tree_(tree) {}

  // Null if the block always runs.
  const Expr* Of(const Predicate& predicate);
  const Expr* Select(const Expr* condition, const Expr* chosen, const Expr* other);

 private:
  const Expr* Of(const Path& path);
  const Expr* Constant(llvm::Type* type, bool value);

  Tree& tree_;
  std::map<Predicate, const Expr*> masks_;
};

}  // namespace vplan::nest

#endif  // VPLAN_FRONTEND_NESTS_PREDICATES_H_
