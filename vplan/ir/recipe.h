#ifndef VPLAN_IR_RECIPE_H_
#define VPLAN_IR_RECIPE_H_

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "llvm/ADT/ilist_node.h"
#include "vplan/ir/attributes.h"
#include "vplan/ir/opcode.h"
#include "vplan/ir/value.h"

namespace llvm {
class APFloat;
}  // namespace llvm

namespace vplan {

class VPBasicBlock;
class VPlan;

// The one storage class of all recipes. opcodes.def gives their meaning; overlays.h gives names to
// their operands. A recipe belongs to its block from the moment that it is inserted.
class VPRecipe : public VPUser, public VPDef, public llvm::ilist_node<VPRecipe> {
 public:
  using Attribute = std::pair<Attr, int64_t>;

  VPRecipe(Opcode opcode, llvm::ArrayRef<VPValue*> operands, llvm::ArrayRef<VPType> results);

  Opcode opcode() const { return opcode_; }
  bool Is(Opcode opcode) const { return opcode_ == opcode; }
  bool Has(Trait trait) const { return InfoOf(opcode_).traits & trait; }

  // Unique in a plan, and kept by VPlan::Clone, so that a recipe can be followed through passes.
  unsigned id() const { return id_; }
  void set_id(unsigned id) { id_ = id; }
  // The id of the recipe from which this one was made, or 0.
  unsigned source_id() const { return source_id_; }
  void set_source_id(unsigned id) { source_id_ = id; }

  // The mask is the last operand. Null stands for all lanes.
  VPValue* mask() const { return masked_ ? operands().back() : nullptr; }
  void SetMask(VPValue* mask);
  // The operands without the mask.
  llvm::ArrayRef<VPValue*> inputs() const { return operands().drop_back(masked_); }

  Flags flags() const { return flags_; }
  bool HasFlags(Flags flags) const { return (flags_ & flags) == flags; }
  void set_flags(Flags flags) { flags_ = flags; }
  void DropFlags(Flags flags) { flags_ &= ~flags; }

  // Sorted by key.
  llvm::ArrayRef<Attribute> attributes() const { return attributes_; }
  bool HasAttr(Attr key) const;
  // An absent attribute reads as 0.
  template <typename T = int64_t>
  T Get(Attr key) const {
    return static_cast<T>(GetInteger(key));
  }
  template <typename T = int64_t>
  std::optional<T> Find(Attr key) const {
    return HasAttr(key) ? std::optional(Get<T>(key)) : std::nullopt;
  }
  template <typename T>
  void Set(Attr key, T value) {
    SetInteger(key, static_cast<int64_t>(value));
  }
  void Remove(Attr key);
  // `key` itself, or for one of the older names the attribute that it stands for on this recipe.
  Attr MeaningOf(Attr key) const;

  llvm::ArrayRef<int> list() const { return list_; }
  void set_list(llvm::ArrayRef<int> list) { list_.assign(list.begin(), list.end()); }
  const std::string& note() const { return note_; }
  void set_note(std::string note) { note_ = std::move(note); }
  const Origin& origin() const { return origin_; }
  void set_origin(const Origin& origin) { origin_ = origin; }
  const Metadata& metadata() const { return metadata_; }
  void set_metadata(const Metadata& metadata) { metadata_ = metadata; }

  // Lanes if it works on lanes one by one, else vector if it touches a vector, else scalar.
  Form form() const;

  bool MayRead() const { return Has(kReads); }
  bool MayWrite() const { return Has(kWrites); }
  bool AccessesMemory() const { return MayRead() || MayWrite(); }
  // Whether it must stay even when nothing uses it.
  bool HasSideEffects() const { return MayWrite() || Has(kControl) || Has(kTerminator); }
  // Whether running it where the source would not could be undefined.
  bool MayTrap() const;
  // Whether it is a function of its operands that may be computed anywhere.
  bool IsPure() const { return !HasSideEffects() && !MayRead() && !MayTrap() && !Has(kPinned); }

  // What it needs of operand `index`.
  bool UsesScalars(unsigned index) const;
  bool UsesOnlyFirstLane(unsigned index) const;
  bool UsesOnlyFirstPart(unsigned index) const;

  VPBasicBlock* parent() const { return parent_; }
  VPlan& plan() const;
  void MoveBefore(VPRecipe* other);
  void MoveAfter(VPRecipe* other);
  // To the end of `block`, but before its terminator.
  void MoveToEnd(VPBasicBlock* block);
  // Its results must have no uses.
  void Erase();
  // Gives the uses of its one result to `value`, and erases it.
  void ReplaceWith(VPValue* value);

  // A copy in no block, with other operands (the mask among them) and result types.
  std::unique_ptr<VPRecipe> CloneWith(llvm::ArrayRef<VPValue*> operands,
                                      llvm::ArrayRef<VPType> results) const;
  std::unique_ptr<VPRecipe> Clone() const;
  llvm::SmallVector<VPType, 1> ResultTypes() const;
  // Whether both apply one operation to the same operands, flags aside.
  bool IsSameOperation(const VPRecipe& other) const;

 private:
  friend class VPBasicBlock;

  int64_t GetInteger(Attr key) const;
  void SetInteger(Attr key, int64_t value);

  Opcode opcode_;
  bool masked_ = false;
  Flags flags_ = 0;
  unsigned id_ = 0;
  unsigned source_id_ = 0;
  VPBasicBlock* parent_ = nullptr;
  llvm::SmallVector<Attribute, 2> attributes_;
  llvm::SmallVector<int, 0> list_;
  std::string note_;
  Origin origin_;
  Metadata metadata_;
};

// The recipe that defines `value`, if it has this opcode.
inline VPRecipe* DefinedBy(const VPValue* value, Opcode opcode) {
  return value->def() && value->def()->Is(opcode) ? value->def() : nullptr;
}

// The integer that `value` is in every lane, or null.
const llvm::APInt* AsInteger(const VPValue* value);
// The same for a floating-point number.
const llvm::APFloat* AsReal(const VPValue* value);
bool IsZero(const VPValue* value);
bool IsOne(const VPValue* value);
bool IsAllOnes(const VPValue* value);
bool IsPoison(const VPValue* value);
inline bool IsExtension(const VPValue* value) {
  return DefinedBy(value, Opcode::kZExt) || DefinedBy(value, Opcode::kSExt);
}

}  // namespace vplan

#endif  // VPLAN_IR_RECIPE_H_
