#ifndef VPLAN_FRONTEND_ACCESSES_H_
#define VPLAN_FRONTEND_ACCESSES_H_

#include <optional>
#include <vector>

#include "vplan/frontend/alias_classes.h"
#include "vplan/frontend/facts.h"
#include "vplan/frontend/pairs.h"

namespace vplan {

// The size of the elements by which a plan performs a `memcpy`, `memmove` or `memset`, which LLVM
// makes of assignments to structs. Null unless it is one of a few bytes.
std::optional<int64_t> PieceBytesOf(const llvm::Instruction& instruction);

// Imports loads, stores and those calls.
class AccessImporter {
 public:
  AccessImporter(const llvm::Loop& nest, PairImporter& values)
      : values_(values), alias_classes_(nest) {}

  void Import(llvm::Instruction& access, VPBuilder& builder);

  // Records what is known of the accesses, once all of the nest is in `plan`.
  void Finish(const Facts& facts, llvm::AAResults& aliases, VPlan& plan);

 private:
  // Consecutive elements from `address` on.
  struct Row {
    const llvm::Instruction& access;
    const llvm::Value* address;
    uint64_t align;
  };

  Parts Load(const Row& row, llvm::Type* type, int64_t count, VPBuilder& builder);
  void Store(const Row& row, llvm::ArrayRef<VPValue*> values, VPBuilder& builder);
  VPValue* AddressIn(const Row& row, int64_t offset, VPBuilder& builder);
  void Describe(VPRecipe& recipe, const Row& row, int64_t offset);

  PairImporter& values_;
  AliasClasses alias_classes_;
  std::vector<std::pair<llvm::LoadInst*, Parts>> loads_;
};

}  // namespace vplan

#endif  // VPLAN_FRONTEND_ACCESSES_H_
