// Typed views of VPRecipe, reached by `dyn_cast`, which give names to operands and types to
// attributes. They add no state.

#ifndef VPLAN_IR_OVERLAYS_H_
#define VPLAN_IR_OVERLAYS_H_

#include "vplan/ir/recipe.h"

namespace vplan {

class VPRegionBlock;

// The plain recipe, on scalars.
class VPInstruction : public VPRecipe {
 public:
  static bool classof(const VPRecipe* recipe) {
    return recipe->form() == Form::kScalar && !recipe->Is(Opcode::kBlend);
  }
};

// An operation, load or store that runs once per lane.
class VPReplicateRecipe : public VPRecipe {
 public:
  static bool classof(const VPRecipe* recipe) {
    return recipe->form() == Form::kLanes &&
           (recipe->Has(kElementwise) || recipe->AccessesMemory());
  }

  bool IsPredicated() const { return mask() != nullptr; }
};

// What becomes of a phi when its branches become masks.
class VPBlendRecipe : public VPRecipe {
 public:
  static bool classof(const VPRecipe* recipe) { return recipe->Is(Opcode::kBlend); }

  unsigned num_incoming() const { return (num_operands() + 1) / 2; }
  VPValue* incoming_value(unsigned index) const { return operand(2 * index); }
  // The first incoming value needs no mask.
  VPValue* incoming_mask(unsigned index) const {
    return index == 0 ? nullptr : operand(2 * index - 1);
  }
};

class VPMemoryRecipe : public VPRecipe {
 public:
  static bool classof(const VPRecipe* recipe) { return recipe->AccessesMemory(); }

  VPValue* address() const { return inputs().back(); }
  void SetAddress(VPValue* address) { SetOperand(inputs().size() - 1, address); }
  llvm::ArrayRef<VPValue*> stored_values() const { return inputs().drop_back(history() ? 2 : 1); }
  // Of a `compress-store` or an `expand-load` that has one, else null.
  VPValue* history() const {
    const size_t count = inputs().size();
    const bool has_one =
        Is(Opcode::kCompressStore) ? count == 3 : Is(Opcode::kExpandLoad) && count == 2;
    return has_one ? operand(count - 2) : nullptr;
  }
  // The (first) value loaded or stored.
  VPValue* data() const { return MayWrite() ? operand(0) : result(); }
  int64_t element_bytes() const { return BytesOf(data()->scalar_type()); }
  // Whether a vector of its elements has the layout of an array of them.
  bool IsPacked() const { return data()->bits() >= 8 && llvm::isPowerOf2_32(data()->bits()); }

  // Null until a pass has decided.
  std::optional<Access> access() const { return Find<Access>(Attr::kAccess); }
  std::optional<int64_t> record_group() const { return Find(Attr::kRecordGroup); }
  int64_t fields() const { return Find(Attr::kFields).value_or(1); }
  int64_t field() const { return Get(Attr::kField); }
  int64_t table_entries() const { return Get(Attr::kEntries); }
  int64_t divisor() const { return Get(Attr::kDivisor); }
  std::optional<BitOrder> bit_order() const { return Find<BitOrder>(Attr::kBitOrder); }
};

class VPInductionRecipe : public VPRecipe {
 public:
  static bool classof(const VPRecipe* recipe) {
    return InfoOf(recipe->opcode()).type_rule == TypeRule::kInduction;
  }

  VPValue* start() const { return operand(0); }
  VPValue* step() const { return operand(1); }
  VPValue* index() const { return operand(2); }
};

class VPLoopPhiRecipe : public VPRecipe {
 public:
  static bool classof(const VPRecipe* recipe) { return recipe->Is(Opcode::kLoopPhi); }

  VPValue* start() const { return operand(0); }
  VPValue* next() const { return operand(1); }
  void SetStart(VPValue* value) { SetOperand(0, value); }
  void SetNext(VPValue* value) { SetOperand(1, value); }
  Role role() const { return Get<Role>(Attr::kRole); }
  Combiner combiner() const { return Get<Combiner>(Attr::kCombiner); }
  std::optional<int64_t> selection() const { return Find(Attr::kSelection); }
  std::optional<Predicate> key_order() const { return Find<Predicate>(Attr::kKeyOrder); }
  VPRegionBlock& loop() const;
};

class VPSpliceRecipe : public VPRecipe {
 public:
  static bool classof(const VPRecipe* recipe) { return recipe->Is(Opcode::kSplice); }

  int64_t carried() const { return Get(Attr::kCarried); }
};

class VPSelectRecipe : public VPRecipe {
 public:
  static bool classof(const VPRecipe* recipe) { return recipe->Is(Opcode::kSelect); }

  VPValue* condition() const { return operand(0); }
  VPValue* if_true() const { return operand(1); }
  VPValue* if_false() const { return operand(2); }
};

class VPIterateRecipe : public VPRecipe {
 public:
  static bool classof(const VPRecipe* recipe) { return recipe->Is(Opcode::kIterate); }

  VPValue* start() const { return operand(0); }
  VPValue* limit() const { return operand(1); }
};

class VPCountedRecipe : public VPRecipe {
 public:
  static bool classof(const VPRecipe* recipe) { return recipe->Is(Opcode::kCounted); }

  VPValue* exit() const { return operand(0); }
  VPValue* count() const { return operand(1); }
  VPValue* valid() const { return operand(2); }
};

// The recipe that defines `value`, if it is an `Overlay`.
template <typename Overlay>
Overlay* DefinedBy(const VPValue* value) {
  return dyn_cast_or_null<Overlay>(value->def());
}

}  // namespace vplan

#endif  // VPLAN_IR_OVERLAYS_H_
