#include "vplan/ir/value.h"

#include "llvm/IR/Constants.h"
#include "llvm/Support/ErrorHandling.h"
#include "vplan/ir/block.h"
#include "vplan/ir/recipe.h"

namespace vplan {

VPRecipe* VPUse::recipe() const { return static_cast<VPRecipe*>(user); }

VPRecipe* VPValue::SingleUser() const {
  return HasUses() && llvm::all_equal(users()) ? uses_.front().recipe() : nullptr;
}

void VPValue::ReplaceAllUsesWith(VPValue* other) {
  if (other == this) return;
  while (HasUses()) uses_.back().user->SetOperand(uses_.back().index, other);
}

void VPValue::ReplaceUsesIf(VPValue* other, llvm::function_ref<bool(const VPUse&)> pick) {
  for (const VPUse& use : llvm::to_vector(uses_)) {
    if (pick(use)) use.user->SetOperand(use.index, other);
  }
}

VPRegionBlock* VPValue::DefiningLoop() const {
  if (def_) return def_->parent()->EnclosingLoop();
  if (const auto* value = dyn_cast<VPRegionValue>(this)) return value->region();
  return nullptr;
}

bool VPConstant::IsPoison() const { return isa<llvm::PoisonValue>(constant()); }

bool VPConstantInt::classof(const VPValue* value) {
  return isa<VPConstant>(value) && isa<llvm::ConstantInt>(cast<VPConstant>(value)->constant());
}

const llvm::APInt& VPConstantInt::value() const {
  return cast<llvm::ConstantInt>(constant())->getValue();
}

void VPLoopValue::Materialize(VPValue* value) {
  ReplaceAllUsesWith(value);
  materialized_ = true;
}

void VPUser::Link(unsigned index, VPValue* value) {
  operands_[index] = value;
  slots_[index] = value->uses_.size();
  value->uses_.push_back({this, index});
}

void VPUser::Unlink(unsigned index) {
  auto& uses = operands_[index]->uses_;
  const VPUse moved = uses.back();
  uses[slots_[index]] = moved;
  moved.user->slots_[moved.index] = slots_[index];
  uses.pop_back();
}

void VPUser::SetOperand(unsigned index, VPValue* value) {
  if (value->scalar_type() != operands_[index]->scalar_type()) {
    llvm::reportFatalInternalError("vplan: an operand was replaced by a value of another type");
  }
  Unlink(index);
  Link(index, value);
}

void VPUser::AddOperand(VPValue* value) {
  operands_.emplace_back();
  slots_.emplace_back();
  Link(operands_.size() - 1, value);
}

void VPUser::RemoveOperand(unsigned index) {
  for (unsigned i = index; i + 1 < operands_.size(); ++i) SwapOperands(i, i + 1);
  Unlink(operands_.size() - 1);
  operands_.pop_back();
  slots_.pop_back();
}

void VPUser::SwapOperands(unsigned a, unsigned b) {
  std::swap(operands_[a], operands_[b]);
  std::swap(slots_[a], slots_[b]);
  operands_[a]->uses_[slots_[a]].index = a;
  operands_[b]->uses_[slots_[b]].index = b;
}

void VPUser::ReplaceUsesOf(const VPValue* from, VPValue* to) {
  for (unsigned i = 0; i < operands_.size(); ++i) {
    if (operands_[i] == from) SetOperand(i, to);
  }
}

void VPUser::DropOperands() {
  while (!operands_.empty()) RemoveOperand(operands_.size() - 1);
}

bool VPDef::HasUsedResult() const {
  return llvm::any_of(results_, [](const auto& result) { return result->HasUses(); });
}

}  // namespace vplan
