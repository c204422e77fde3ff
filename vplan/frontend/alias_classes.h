#ifndef VPLAN_FRONTEND_ALIAS_CLASSES_H_
#define VPLAN_FRONTEND_ALIAS_CLASSES_H_

#include <vector>

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Metadata.h"
#include "vplan/ir/plan.h"

namespace llvm {
class AAResults;
class Instruction;
class Loop;
class Value;
}  // namespace llvm

namespace vplan {

// Sorts the accesses of a nest by the objects that they may touch and by their alias metadata.
class AliasClasses {
 public:
  explicit AliasClasses(const llvm::Loop& nest);
  explicit AliasClasses(llvm::ArrayRef<llvm::Instruction*> block);

  // Gives `recipe` the class of `access`, and that part of its metadata which holds across
  // iterations.
  void Classify(const llvm::Instruction& access, const llvm::Value* address, VPRecipe& recipe);
  // Records in `plan` which classes never overlap, unless both are only read.
  void Separate(llvm::AAResults& aliases, VPlan& plan) const;

 private:
  struct Class {
    llvm::SmallVector<const llvm::Value*, 2> objects;
    llvm::AAMDNodes tags;
    bool written = false;
  };

  void NoteScopes(const llvm::Instruction& instruction);
  llvm::AAMDNodes LastingTags(const llvm::Instruction& access) const;

  llvm::SmallPtrSet<const llvm::Metadata*, 4> local_scopes_;
  std::vector<Class> classes_;
};

}  // namespace vplan

#endif  // VPLAN_FRONTEND_ALIAS_CLASSES_H_
