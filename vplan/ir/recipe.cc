#include "vplan/ir/recipe.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Constants.h"
#include "vplan/ir/block.h"

namespace vplan {
namespace {

const VPValue* SkipBroadcast(const VPValue* value) {
  const VPRecipe* broadcast = DefinedBy(value, Opcode::kBroadcast);
  return broadcast ? broadcast->operand(0) : value;
}

}  // namespace

VPRecipe::VPRecipe(Opcode opcode, llvm::ArrayRef<VPValue*> operands, llvm::ArrayRef<VPType> results)
    : opcode_(opcode) {
  for (VPValue* operand : operands) AddOperand(operand);
  for (const VPType& type : results) AddResult(type, this);
}

void VPRecipe::SetMask(VPValue* mask) {
  if (masked_) RemoveOperand(num_operands() - 1);
  masked_ = mask != nullptr;
  if (masked_) AddOperand(mask);
}

Attr VPRecipe::MeaningOf(Attr key) const {
  if (key == Attr::kPredicate && Is(Opcode::kLoopPhi)) return Attr::kKeyOrder;
  if (key < Attr::kGroup) return key;
  const auto access = Get<Access>(Attr::kAccess);
  if (key == Attr::kGroup) return Is(Opcode::kLoopPhi) ? Attr::kSelection : Attr::kRecordGroup;
  if (key == Attr::kFactor) {
    return access == Access::kTable     ? Attr::kEntries
           : access == Access::kDivided ? Attr::kDivisor
                                        : Attr::kFields;
  }
  return Is(Opcode::kSplice)          ? Attr::kCarried
         : access == Access::kDivided ? Attr::kBitOrder
                                      : Attr::kField;
}

bool VPRecipe::HasAttr(Attr key) const {
  return llvm::is_contained(llvm::make_first_range(attributes_), MeaningOf(key));
}

int64_t VPRecipe::GetInteger(Attr key) const {
  key = MeaningOf(key);
  for (const auto& [present, value] : attributes_) {
    if (present == key) return value;
  }
  return 0;
}

void VPRecipe::SetInteger(Attr key, int64_t value) {
  Remove(key);
  // The older name held the number of the first bit.
  if (key == Attr::kOffset && MeaningOf(key) == Attr::kBitOrder) value = value != 0;
  const Attribute attribute{MeaningOf(key), value};
  attributes_.insert(llvm::lower_bound(attributes_, attribute), attribute);
}

void VPRecipe::Remove(Attr key) {
  key = MeaningOf(key);
  llvm::erase_if(attributes_, [&](const Attribute& attribute) { return attribute.first == key; });
}

Form VPRecipe::form() const {
  if (num_results() > 0 && !result()->type().IsScalar()) return result()->type().form;
  Form form = Form::kScalar;
  for (const VPValue* operand : operands()) form = std::max(form, operand->type().form);
  return form;
}

bool VPRecipe::MayTrap() const {
  if (!Has(kMayTrap) || HasFlags(kSafe)) return false;
  if (AccessesMemory() || Is(Opcode::kCall)) return true;
  const llvm::APInt* divisor = AsInteger(operand(1));
  const bool is_signed = Is(Opcode::kSDiv) || Is(Opcode::kSRem);
  return !divisor || divisor->isZero() || (is_signed && divisor->isAllOnes());
}

bool VPRecipe::UsesScalars(unsigned index) const {
  return !operand(index)->type().IsVector() || UsesOnlyFirstLane(index);
}

bool VPRecipe::UsesOnlyFirstLane(unsigned index) const {
  return operand(index)->type().IsScalar() || (Is(Opcode::kExtract) && IsZero(operand(1)));
}

bool VPRecipe::UsesOnlyFirstPart(unsigned index) const {
  return UsesOnlyFirstLane(index) || (Is(Opcode::kSlice) && Get(Attr::kPart) == 0);
}

VPlan& VPRecipe::plan() const { return parent_->plan(); }

void VPRecipe::MoveBefore(VPRecipe* other) {
  if (other != this) other->parent_->Insert(other->getIterator(), parent_->Remove(this));
}

void VPRecipe::MoveAfter(VPRecipe* other) {
  if (other == this) return;
  std::unique_ptr<VPRecipe> self = parent_->Remove(this);
  other->parent_->Insert(std::next(other->getIterator()), std::move(self));
}

void VPRecipe::MoveToEnd(VPBasicBlock* block) {
  std::unique_ptr<VPRecipe> self = parent_->Remove(this);
  block->Insert(block->BeforeTerminator(), std::move(self));
}

void VPRecipe::Erase() { parent_->Remove(this); }

void VPRecipe::ReplaceWith(VPValue* value) {
  result()->ReplaceAllUsesWith(value);
  Erase();
}

std::unique_ptr<VPRecipe> VPRecipe::CloneWith(llvm::ArrayRef<VPValue*> operands,
                                              llvm::ArrayRef<VPType> results) const {
  auto copy = std::make_unique<VPRecipe>(opcode_, operands, results);
  copy->masked_ = masked_;
  copy->flags_ = flags_;
  copy->source_id_ = id_;
  copy->attributes_ = attributes_;
  copy->list_ = list_;
  copy->note_ = note_;
  copy->origin_ = origin_;
  copy->metadata_ = metadata_;
  for (auto [to, from] : llvm::zip(copy->results(), this->results())) to->set_name(from->name());
  return copy;
}

std::unique_ptr<VPRecipe> VPRecipe::Clone() const { return CloneWith(operands(), ResultTypes()); }

llvm::SmallVector<VPType, 1> VPRecipe::ResultTypes() const {
  return llvm::map_to_vector<1>(results(), [](const VPValue* value) { return value->type(); });
}

bool VPRecipe::IsSameOperation(const VPRecipe& other) const {
  constexpr Flags kMeaning = kSignedA | kSignedB | kOpaque;
  return opcode_ == other.opcode_ && masked_ == other.masked_ && operands() == other.operands() &&
         attributes_ == other.attributes_ && list_ == other.list_ &&
         (flags_ & kMeaning) == (other.flags_ & kMeaning) && ResultTypes() == other.ResultTypes();
}

const llvm::APInt* AsInteger(const VPValue* value) {
  const auto* constant = dyn_cast<VPConstantInt>(SkipBroadcast(value));
  return constant ? &constant->value() : nullptr;
}

const llvm::APFloat* AsReal(const VPValue* value) {
  const auto* constant = dyn_cast<VPConstant>(SkipBroadcast(value));
  const auto* real = constant ? dyn_cast<llvm::ConstantFP>(constant->constant()) : nullptr;
  return real ? &real->getValueAPF() : nullptr;
}

bool IsZero(const VPValue* value) { return AsInteger(value) && AsInteger(value)->isZero(); }
bool IsOne(const VPValue* value) { return AsInteger(value) && AsInteger(value)->isOne(); }
bool IsAllOnes(const VPValue* value) { return AsInteger(value) && AsInteger(value)->isAllOnes(); }

bool IsPoison(const VPValue* value) {
  const auto* constant = dyn_cast<VPConstant>(SkipBroadcast(value));
  return constant && constant->IsPoison();
}

}  // namespace vplan
