#include "vplan/ir/builder.h"

#include "vplan/ir/combiner.h"
#include "vplan/ir/fold.h"

namespace vplan {

VPBuilder VPBuilder::Before(VPRecipe* recipe) {
  return VPBuilder(recipe->parent(), recipe->getIterator()).From(*recipe);
}

VPBuilder VPBuilder::After(VPRecipe* recipe) {
  if (recipe->Has(kPhi)) return AtStart(recipe->parent()).From(*recipe);
  return VPBuilder(recipe->parent(), std::next(recipe->getIterator())).From(*recipe);
}

VPBuilder& VPBuilder::From(const VPRecipe& recipe) {
  origin_ = recipe.origin();
  source_id_ = recipe.id();
  return *this;
}

VPRecipe* VPBuilder::Insert(std::unique_ptr<VPRecipe> recipe) {
  const auto position = recipe->Has(kPhi) ? block_->AfterPhis() : before_;
  return block_->Insert(position, std::move(recipe));
}

VPRecipe* VPBuilder::Create(Opcode opcode, llvm::ArrayRef<VPValue*> operands,
                            llvm::ArrayRef<VPType> results,
                            std::initializer_list<VPRecipe::Attribute> attributes) {
  auto recipe = std::make_unique<VPRecipe>(opcode, operands, results);
  for (const auto& [key, value] : attributes) recipe->Set(key, value);
  recipe->set_origin(origin_);
  recipe->set_source_id(source_id_);
  return Insert(std::move(recipe));
}

VPValue* VPBuilder::Phi(llvm::ArrayRef<VPValue*> incoming) {
  return Value(Opcode::kPhi, incoming, incoming.front()->type());
}

VPLoopPhiRecipe* VPBuilder::LoopPhi(VPValue* start) {
  return cast<VPLoopPhiRecipe>(Create(Opcode::kLoopPhi, {start, start}, start->type()));
}

VPValue* VPBuilder::Count(llvm::ElementCount count) {
  VPValue* known = Index(count.getKnownMinValue());
  return count.isScalable() ? Mul(Value(Opcode::kVScale, {}, known->type()), known) : known;
}

VPValue* VPBuilder::Elementwise(Opcode opcode, llvm::ArrayRef<VPValue*> operands,
                                llvm::Type* result, Flags flags,
                                std::initializer_list<VPRecipe::Attribute> attributes) {
  VPType type = VPType::Scalar(result);
  for (const VPValue* operand : operands) {
    if (!operand->type().IsScalar()) type = operand->type().With(result);
  }
  auto inputs = llvm::to_vector<3>(operands);
  for (auto [index, input] : llvm::enumerate(inputs)) {
    const bool may_stay = opcode == Opcode::kGep || (opcode == Opcode::kSelect && index == 0);
    if (type.IsVector() && input->type().IsScalar() && !may_stay) {
      input = Broadcast(input, type.lanes);
    }
  }
  VPRecipe* recipe = Create(opcode, inputs, type, attributes);
  recipe->set_flags(flags);
  VPValue* folded = Fold(*recipe);
  if (!folded) return recipe->result();
  recipe->Erase();
  return folded->type() == type ? folded : Broadcast(folded, type.lanes);
}

VPValue* VPBuilder::Binary(Opcode opcode, VPValue* a, VPValue* b, Flags flags) {
  if ((InfoOf(opcode).traits & kCommutative) && AsInteger(a)) std::swap(a, b);
  return Elementwise(opcode, {a, b}, a->scalar_type(), flags);
}

VPValue* VPBuilder::Compare(Predicate predicate, VPValue* a, VPValue* b) {
  return Elementwise(predicate < Predicate::kEq ? Opcode::kFCmp : Opcode::kICmp, {a, b},
                     plan().mask_type(), 0, {{Attr::kPredicate, static_cast<int64_t>(predicate)}});
}

VPValue* VPBuilder::Select(VPValue* condition, VPValue* if_true, VPValue* if_false) {
  return Elementwise(Opcode::kSelect, {condition, if_true, if_false}, if_true->scalar_type());
}

VPValue* VPBuilder::Freeze(VPValue* value) {
  return Elementwise(Opcode::kFreeze, value, value->scalar_type());
}

VPValue* VPBuilder::Cast(Opcode opcode, VPValue* value, llvm::Type* to) {
  return value->scalar_type() == to ? value : Elementwise(opcode, value, to);
}

VPValue* VPBuilder::Resize(VPValue* value, llvm::Type* to, bool is_signed) {
  if (BitsOf(to) < value->bits()) return Cast(Opcode::kTrunc, value, to);
  return Cast(is_signed ? Opcode::kSExt : Opcode::kZExt, value, to);
}

VPValue* VPBuilder::Gep(VPValue* base, VPValue* index, int64_t scale) {
  return Elementwise(Opcode::kGep, {base, index}, base->scalar_type(), 0, {{Attr::kScale, scale}});
}

VPValue* VPBuilder::Intrinsic(unsigned id, llvm::ArrayRef<VPValue*> arguments, Flags flags) {
  return Elementwise(Opcode::kIntrinsic, arguments, arguments.front()->scalar_type(), flags,
                     {{Attr::kIntrinsic, id}});
}

VPValue* VPBuilder::Combine(Combiner combiner, VPValue* a, VPValue* b, Flags flags) {
  const CombinerInfo& info = InfoOf(combiner);
  return info.opcode == Opcode::kIntrinsic ? Intrinsic(info.intrinsic, {a, b}, flags)
                                           : Binary(info.opcode, a, b, flags);
}

VPValue* VPBuilder::Induction(VPValue* start, VPValue* step, VPValue* index) {
  if (IsZero(step) || IsZero(index)) return start;
  return Value(Opcode::kInduction, {start, step, index}, start->type());
}

VPValue* VPBuilder::Not(VPValue* mask) {
  return Elementwise(Opcode::kNot, mask, mask->scalar_type());
}

VPValue* VPBuilder::And(VPValue* a, VPValue* b) {
  if (!a || !b) return a ? a : b;
  return Elementwise(Opcode::kLogicalAnd, {a, b}, a->scalar_type());
}

VPValue* VPBuilder::Or(VPValue* a, VPValue* b) {
  return Elementwise(Opcode::kLogicalOr, {a, b}, a->scalar_type());
}

VPValue* VPBuilder::Any(VPValue* mask) {
  return Value(Opcode::kAny, mask, VPType::Scalar(mask->scalar_type()));
}

VPValue* VPBuilder::Broadcast(VPValue* scalar, llvm::ElementCount lanes) {
  return Value(Opcode::kBroadcast, scalar, VPType::Vector(scalar->scalar_type(), lanes));
}

VPValue* VPBuilder::Extract(VPValue* value, VPValue* lane) {
  return Value(Opcode::kExtract, {value, lane}, VPType::Scalar(value->scalar_type()));
}

VPValue* VPBuilder::ExtractLast(VPValue* value) {
  return Value(Opcode::kExtractLast, value, VPType::Scalar(value->scalar_type()));
}

VPValue* VPBuilder::Reverse(VPValue* vector) {
  return Value(Opcode::kReverse, vector, vector->type());
}

VPValue* VPBuilder::Shuffle(llvm::ArrayRef<VPValue*> vectors, llvm::ArrayRef<int> lanes) {
  VPRecipe* shuffle = Create(
      Opcode::kShuffle, vectors,
      VPType::Vector(vectors.front()->scalar_type(), llvm::ElementCount::getFixed(lanes.size())));
  shuffle->set_list(lanes);
  return shuffle->result();
}

VPValue* VPBuilder::Reduce(Combiner combiner, VPValue* vector, Flags flags) {
  VPRecipe* reduce = Create(Opcode::kReduce, vector, VPType::Scalar(vector->scalar_type()));
  reduce->Set(Attr::kCombiner, combiner);
  reduce->set_flags(flags);
  return reduce->result();
}

}  // namespace vplan
