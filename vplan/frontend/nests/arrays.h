#ifndef VPLAN_FRONTEND_NESTS_ARRAYS_H_
#define VPLAN_FRONTEND_NESTS_ARRAYS_H_

#include <map>
#include <optional>
#include <vector>

#include "llvm/IR/Instruction.h"
#include "vplan/frontend/nests/import_nest.h"

namespace vplan::nest {

// Sorts the accesses of a nest into the arrays of its tree.
class Arrays {
 public:
  Arrays(const llvm::Loop& root, const SourceAnalyses& analyses, Tree& tree)
      : root_(root), analyses_(analyses), tree_(tree) {}

  // False unless each pointer comes from outside the nest, or from a table that does.
  bool Find();

  // What `pointer` is an offset from. A pointer that a loop carries is taken to stay in its array.
  llvm::Value* BaseOf(llvm::Value* pointer) const;
  unsigned NumberOf(llvm::Value* pointer) const { return numbers_.at(*KeyOf(pointer)); }
  bool MayOverlap(unsigned a, unsigned b) const;

  // Adds to the offset of `access` the number of the row that `entry` points to.
  bool AddRow(const Expr& entry, Access& access);

 private:
  using Key = std::pair<const llvm::Value*, bool>;  // A base, and whether it is that of a table.

  std::optional<Key> KeyOf(llvm::Value* pointer) const;
  bool Add(llvm::Value* pointer, const llvm::Instruction& access, bool writes);

  const llvm::Loop& root_;
  const SourceAnalyses& analyses_;
  Tree& tree_;
  std::map<Key, unsigned> numbers_;
  std::vector<std::vector<llvm::MDNode*>> tags_;  // For each array, the types of its accesses.
};

}  // namespace vplan::nest

#endif  // VPLAN_FRONTEND_NESTS_ARRAYS_H_
