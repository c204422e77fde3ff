#include "vplan/codegen/emitter.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/MDBuilder.h"
#include "vplan/codegen/vectors.h"

namespace vplan {
namespace {

void SetFlags(llvm::Instruction& instruction, Flags flags) {
  if (isa<llvm::OverflowingBinaryOperator, llvm::TruncInst>(instruction)) {
    instruction.setHasNoUnsignedWrap(flags & kNuw);
    instruction.setHasNoSignedWrap(flags & kNsw);
  }
  if (isa<llvm::PossiblyExactOperator>(instruction)) instruction.setIsExact(flags & kExact);
  if (isa<llvm::PossiblyNonNegInst>(instruction)) instruction.setNonNeg(flags & kNonNeg);
  if (auto* either = dyn_cast<llvm::PossiblyDisjointInst>(&instruction)) {
    either->setIsDisjoint(flags & kDisjoint);
  }
  if (auto* compare = dyn_cast<llvm::ICmpInst>(&instruction))
    compare->setSameSign(flags & kSameSign);
  if (auto* gep = dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    gep->setIsInBounds(flags & kInBounds);
  }
  if (isa<llvm::FPMathOperator>(instruction)) {
    instruction.setHasNoNaNs(flags & kNoNaNs);
    instruction.setHasNoInfs(flags & kNoInfs);
    instruction.setHasNoSignedZeros(flags & kNoSignedZeros);
    instruction.setHasAllowReciprocal(flags & kAllowReciprocal);
    instruction.setHasAllowContract(flags & kContract);
    instruction.setHasApproxFunc(flags & kApproxFunc);
    instruction.setHasAllowReassoc(flags & kReassoc);
  }
}

bool IsInVectorLoop(const VPRecipe& recipe) {
  for (const VPRegionBlock* loop = recipe.parent()->EnclosingLoop(); loop;
       loop = loop->EnclosingLoop()) {
    if (loop->loop().kind == LoopKind::kVector) return true;
  }
  return false;
}

}  // namespace

Emitter::Emitter(const VPlan& plan, Host& host, llvm::BasicBlock* start, bool portable)
    : plan_(plan),
      host_(host),
      isa_(plan.info(), portable),
      builder_(start),
      first_block_(start),
      last_block_(start) {
  // A call must have a location if its function has one.
  if (llvm::DISubprogram* function = start->getParent()->getSubprogram()) {
    builder_.SetCurrentDebugLocation(llvm::DILocation::get(plan.context(), 0, 0, function));
  }
  DeclareScopes();
  for (const VPRecipe* recipe : RecipesIn(plan.root())) {
    if (!recipe->MayWrite()) continue;
    stores_[recipe->HasAttr(Attr::kAliasClass) ? recipe->Get(Attr::kAliasClass) : -1] = recipe;
  }
}

// The declarations confine the scopes to one run of the loop, which is all that the guards cover.
void Emitter::DeclareScopes() {
  llvm::LLVMContext& context = plan_.context();
  llvm::MDBuilder metadata(context);
  llvm::MDNode* domain = nullptr;
  auto scopes_of = [&](int64_t alias_class) -> Scopes& {
    Scopes& scopes = scopes_[alias_class];
    if (!scopes.own) {
      if (!domain) domain = metadata.createAnonymousAliasScopeDomain("vplan.guards");
      scopes.own = llvm::MDNode::get(context, metadata.createAnonymousAliasScope(domain));
      builder_.CreateNoAliasScopeDeclaration(scopes.own);
    }
    return scopes;
  };
  for (const auto& [classes, separation] : plan_.info().separations) {
    if (separation != Separation::kGuarded || classes.first == classes.second) continue;
    Scopes& first = scopes_of(classes.first);
    Scopes& second = scopes_of(classes.second);
    first.others = llvm::MDNode::concatenate(first.others, second.own);
    second.others = llvm::MDNode::concatenate(second.others, first.own);
  }
}

llvm::Type* Emitter::TypeOf(const VPValue* value) {
  const VPType& type = value->type();
  return type.IsVector() ? llvm::VectorType::get(type.scalar, type.lanes) : type.scalar;
}

llvm::Value* Emitter::Get(const VPValue* value, unsigned lane) {
  if (const auto* external = dyn_cast<VPExternalDef>(value)) {
    const LiveIn& live_in = external->description();
    return live_in.constant ? live_in.constant : host_.Resolve(live_in);
  }
  if (const VPRecipe* unpack = DefinedBy(value, Opcode::kUnpack)) return ExtractLane(*unpack, lane);
  return values_.at(value)[value->type().IsLanes() ? lane : 0];
}

Values Emitter::Get(llvm::ArrayRef<VPValue*> values, unsigned lane) {
  Values emitted;
  for (const VPValue* value : values) emitted.push_back(Get(value, lane));
  return emitted;
}

void Emitter::Set(const VPValue* value, llvm::Value* to, unsigned lane) {
  const bool has_lanes = value->type().IsLanes();
  auto& slots = values_[value];
  slots.resize(has_lanes ? value->type().lanes.getFixedValue() : 1);
  slots[has_lanes ? lane : 0] = to;
  if (const auto* result = dyn_cast<VPResult>(value);
      result && isa<llvm::Instruction>(to) && !to->hasName()) {
    to->setName(result->name());
  }
}

void Emitter::Unpack(const VPRecipe& unpack) {
  Values parts = Get(unpack.operands());
  // x86 tests a bit of an integer faster than a lane of a vector.
  if (isa_.IsX86() && unpack.result()->bits() == 1) {
    for (llvm::Value*& part : parts) part = MaskAsInteger(builder_, builder_.CreateFreeze(part));
  }
  values_[unpack.result()] = std::move(parts);
}

llvm::Value* Emitter::ExtractLane(const VPRecipe& unpack, unsigned lane) {
  const unsigned lanes = unpack.operand(0)->type().lanes.getFixedValue();
  llvm::Value* part = values_.at(unpack.result())[lane / lanes];
  if (part->getType()->isVectorTy()) return builder_.CreateExtractElement(part, lane % lanes);
  return builder_.CreateIsNotNull(
      builder_.CreateAnd(part, llvm::APInt::getOneBitSet(lanes, lane % lanes)));
}

llvm::Value* Emitter::MaskOf(const VPRecipe& recipe) {
  return recipe.mask() ? Get(recipe.mask()) : nullptr;
}

bool Emitter::MayBeOverwritten(const VPRecipe& load) const {
  return llvm::any_of(llvm::make_second_range(stores_), [&](const VPRecipe* store) {
    return plan_.SeparationOf(load, *store) < Separation::kGuarded;
  });
}

llvm::Value* Emitter::SpareWord(bool for_stores) {
  llvm::Value*& word = spare_words_[for_stores];
  if (word) return word;
  llvm::BasicBlock& entry = last_block_->getParent()->getEntryBlock();
  llvm::IRBuilder<> builder(&entry, entry.begin());
  // Else LLVM's SROA, should it run once more, would put the branches back.
  return word = Opaque(builder, builder.CreateAlloca(builder.getInt64Ty(), nullptr, "spare"));
}

llvm::BasicBlock* Emitter::NewBlock(const llvm::Twine& name) {
  return llvm::BasicBlock::Create(plan_.context(), name);
}

void Emitter::Enter(llvm::BasicBlock* block) {
  block->insertInto(last_block_->getParent(), last_block_->getNextNode());
  last_block_ = block;
  builder_.SetInsertPoint(block);
}

void Emitter::MoveTo(const Origin& origin) {
  const llvm::Instruction* source = host_.SourceOf(origin);
  if (source && source->getDebugLoc()) builder_.SetCurrentDebugLocation(source->getDebugLoc());
}

llvm::Value* Emitter::Annotate(llvm::Value* value, const VPRecipe& recipe) {
  auto* instruction = dyn_cast<llvm::Instruction>(value);
  if (!instruction) return value;
  if (recipe.AccessesMemory()) {
    AnnotateAccess(*instruction, recipe);
    return value;
  }
  SetFlags(*instruction, recipe.flags());
  if (value->getType()->isFPOrFPVectorTy()) {
    instruction->setMetadata(llvm::LLVMContext::MD_fpmath, recipe.metadata().fpmath);
  }
  return value;
}

void Emitter::AnnotateAccess(llvm::Instruction& access, const VPRecipe& recipe) {
  const Metadata& metadata = recipe.metadata();
  Scopes guarded;
  if (auto found = scopes_.find(recipe.Get(Attr::kAliasClass));
      found != scopes_.end() && recipe.HasAttr(Attr::kAliasClass) && IsInVectorLoop(recipe)) {
    guarded = found->second;
  }
  access.setMetadata(llvm::LLVMContext::MD_tbaa, metadata.tbaa);
  access.setMetadata(llvm::LLVMContext::MD_alias_scope,
                     llvm::MDNode::concatenate(metadata.alias_scope, guarded.own));
  access.setMetadata(llvm::LLVMContext::MD_noalias,
                     llvm::MDNode::concatenate(metadata.noalias, guarded.others));
  if (isa<llvm::LoadInst, llvm::StoreInst>(access)) {
    access.setMetadata(llvm::LLVMContext::MD_nontemporal, metadata.nontemporal);
  }
}

void Emitter::RequireRegisters(unsigned bits) {
  llvm::AttributeFuncs::updateMinLegalVectorWidthAttr(*last_block_->getParent(), bits);
}

}  // namespace vplan
