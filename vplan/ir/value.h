// Values, their users and their definers.

#ifndef VPLAN_IR_VALUE_H_
#define VPLAN_IR_VALUE_H_

#include <memory>
#include <string>

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Casting.h"
#include "vplan/ir/type.h"

namespace llvm {
class Constant;
}  // namespace llvm

namespace vplan {

using llvm::cast;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

class VPRecipe;
class VPRegionBlock;
class VPUser;

struct VPUse {
  VPUser* user;
  unsigned index;

  // Every user in a plan is a recipe.
  VPRecipe* recipe() const;
};

class VPValue {
 public:
  enum class Kind : uint8_t { kResult, kExternal, kSymbolic, kRegion };

  VPValue(const VPValue&) = delete;
  VPValue& operator=(const VPValue&) = delete;

  Kind kind() const { return kind_; }
  const VPType& type() const { return type_; }
  llvm::Type* scalar_type() const { return type_.scalar; }
  unsigned bits() const { return BitsOf(type_.scalar); }

  // One entry per use, in no particular order.
  llvm::ArrayRef<VPUse> uses() const { return uses_; }
  auto users() const {
    return llvm::map_range(uses_, [](const VPUse& use) { return use.recipe(); });
  }
  bool HasUses() const { return !uses_.empty(); }
  bool HasOneUse() const { return uses_.size() == 1; }
  // The recipe that holds all the uses, if there is just one.
  VPRecipe* SingleUser() const;

  void ReplaceAllUsesWith(VPValue* other);
  void ReplaceUsesIf(VPValue* other, llvm::function_ref<bool(const VPUse&)> pick);

  // The defining recipe, or null.
  VPRecipe* def() const { return def_; }
  // The innermost loop in which the value is defined, or null.
  VPRegionBlock* DefiningLoop() const;
  bool IsDefinedOutsideLoops() const { return DefiningLoop() == nullptr; }

 protected:
  VPValue(Kind kind, VPType type, VPRecipe* def = nullptr) : kind_(kind), type_(type), def_(def) {}
  ~VPValue() = default;

 private:
  friend class VPUser;

  Kind kind_;
  VPType type_;
  VPRecipe* def_;
  llvm::SmallVector<VPUse, 2> uses_;
};

// A value that a recipe defines.
class VPResult final : public VPValue {
 public:
  VPResult(VPType type, VPRecipe* def) : VPValue(Kind::kResult, type, def) {}
  static bool classof(const VPValue* value) { return value->kind() == Kind::kResult; }

  // The source's name for it, or empty. Names need not be unique.
  const std::string& name() const { return name_; }
  void set_name(std::string name) { name_ = std::move(name); }

 private:
  std::string name_;
};

// Describes a value from outside the loop. All candidates of a loop share the descriptions.
struct LiveIn {
  llvm::Type* type = nullptr;
  std::string name;  // With its sigil: "%n", "@table". Empty for a constant.
  // An integer, a floating-point number, a null pointer or poison; else null.
  llvm::Constant* constant = nullptr;
  // The IR behind it. Only the frontend and the backend look behind it. Null in a parsed plan.
  const void* handle = nullptr;
  // The bytes at this address, if it is the start of a small constant.
  std::string contents;
};

// An immutable scalar from outside the loop.
class VPExternalDef : public VPValue {
 public:
  explicit VPExternalDef(const LiveIn& description)
      : VPValue(Kind::kExternal, VPType::Scalar(description.type)), description_(description) {}
  static bool classof(const VPValue* value) { return value->kind() == Kind::kExternal; }

  const LiveIn& description() const { return description_; }

 private:
  const LiveIn& description_;
};

class VPConstant : public VPExternalDef {
 public:
  static bool classof(const VPValue* value) {
    return isa<VPExternalDef>(value) && cast<VPExternalDef>(value)->description().constant;
  }

  llvm::Constant* constant() const { return description().constant; }
  bool IsPoison() const;
};

class VPConstantInt : public VPConstant {
 public:
  static bool classof(const VPValue* value);

  const llvm::APInt& value() const;
};

// A scalar i64 that belongs to a loop region and has no recipe until it is materialized.
class VPLoopValue : public VPValue {
 public:
  static bool classof(const VPValue* value) {
    return value->kind() == Kind::kSymbolic || value->kind() == Kind::kRegion;
  }

  VPRegionBlock* region() const { return region_; }
  bool IsMaterialized() const { return materialized_; }
  // Hands all uses to `value`, which may be null if there are none. A later use is an error.
  void Materialize(VPValue* value);

 protected:
  VPLoopValue(Kind kind, llvm::Type* type, VPRegionBlock* region)
      : VPValue(kind, VPType::Scalar(type)), region_(region) {}

 private:
  VPRegionBlock* region_;
  bool materialized_ = false;
};

// A loop's VF, VF x UF or vector trip count. The first two may be used anywhere, the last in and
// after the loop.
class VPSymbolicValue final : public VPLoopValue {
 public:
  VPSymbolicValue(llvm::Type* type, VPRegionBlock* region)
      : VPLoopValue(Kind::kSymbolic, type, region) {}
  static bool classof(const VPValue* value) { return value->kind() == Kind::kSymbolic; }
};

// A value that a loop defines for each iteration: its canonical induction variable.
class VPRegionValue final : public VPLoopValue {
 public:
  VPRegionValue(llvm::Type* type, VPRegionBlock* region)
      : VPLoopValue(Kind::kRegion, type, region) {}
  static bool classof(const VPValue* value) { return value->kind() == Kind::kRegion; }
};

// Holds operands, and keeps their use lists in step.
class VPUser {
 public:
  VPUser() = default;
  VPUser(const VPUser&) = delete;
  VPUser& operator=(const VPUser&) = delete;
  ~VPUser() { DropOperands(); }

  llvm::ArrayRef<VPValue*> operands() const { return operands_; }
  VPValue* operand(unsigned index) const { return operands_[index]; }
  unsigned num_operands() const { return operands_.size(); }

  // The new operand must have the scalar type of the old one; anything else is a fatal bug.
  void SetOperand(unsigned index, VPValue* value);
  void AddOperand(VPValue* value);
  void RemoveOperand(unsigned index);
  void SwapOperands(unsigned a, unsigned b);
  void ReplaceUsesOf(const VPValue* from, VPValue* to);
  void DropOperands();

 private:
  void Link(unsigned index, VPValue* value);
  void Unlink(unsigned index);

  llvm::SmallVector<VPValue*, 3> operands_;
  llvm::SmallVector<unsigned, 3> slots_;  // Where each use stands in its value's list.
};

// Owns zero, one or several values.
class VPDef {
 public:
  unsigned num_results() const { return results_.size(); }
  VPResult* result(unsigned index = 0) const { return results_[index].get(); }
  auto results() const {
    return llvm::map_range(results_, [](const auto& result) { return result.get(); });
  }
  bool HasUsedResult() const;

 protected:
  void AddResult(VPType type, VPRecipe* def) {
    results_.push_back(std::make_unique<VPResult>(type, def));
  }

 private:
  llvm::SmallVector<std::unique_ptr<VPResult>, 1> results_;
};

}  // namespace vplan

#endif  // VPLAN_IR_VALUE_H_
