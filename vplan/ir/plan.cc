#include "vplan/ir/plan.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DerivedTypes.h"
#include "vplan/ir/clone.h"

namespace vplan {
namespace {

std::string ClaimName(llvm::StringRef wanted, llvm::StringSet<>& taken) {
  std::string name = wanted.str();
  // A few small suffixes read well; going on from the number of names keeps the search short.
  for (size_t suffix = 1; !taken.insert(name).second; ++suffix) {
    if (suffix == 10) suffix += taken.size();
    name = (wanted + "." + llvm::Twine(suffix)).str();
  }
  return name;
}

}  // namespace

VPlan::VPlan(llvm::LLVMContext& context)
    : context_(context),
      pool_(std::make_shared<LiveInPool>()),
      root_(std::make_unique<VPRegionBlock>(VPBlock::Kind::kRoot, "", *this)) {}

VPlan::~VPlan() {
  for (VPRecipe* recipe : RecipesIn(*root_)) recipe->DropOperands();
}

std::unique_ptr<VPlan> VPlan::Clone() const {
  auto copy = std::make_unique<VPlan>(context_);
  copy->info_ = info_;
  copy->pool_ = pool_;
  copy->last_recipe_id_ = last_recipe_id_;
  Cloner cloner;
  cloner.CloneBlocks(llvm::to_vector(root_->blocks()), copy->root(), nullptr);
  return copy;
}

llvm::Type* VPlan::IntType(unsigned bits) const { return llvm::IntegerType::get(context_, bits); }

llvm::SmallVector<VPRegionBlock*, 2> VPlan::Loops(LoopKind kind) const {
  llvm::SmallVector<VPRegionBlock*, 2> loops;
  for (VPBlock* block : root_->blocks()) {
    auto* region = dyn_cast<VPRegionBlock>(block);
    if (region && region->IsLoop() && region->loop().kind == kind) loops.push_back(region);
  }
  return loops;
}

VPExternalDef* VPlan::GetLiveIn(LiveIn description) {
  const void* key = description.constant ? description.constant : description.handle;
  if (const LiveIn* known = pool_->by_key.lookup(key)) return LiveInFor(*known);
  if (!description.constant) description.name = ClaimName(description.name, pool_->names);
  const LiveIn& added = pool_->descriptions.emplace_back(std::move(description));
  if (key) pool_->by_key[key] = &added;
  return LiveInFor(added);
}

VPExternalDef* VPlan::LiveInFor(const LiveIn& description) {
  std::unique_ptr<VPExternalDef>& value = live_ins_[&description];
  if (!value) value = std::make_unique<VPExternalDef>(description);
  return value.get();
}

VPConstant* VPlan::GetConstant(llvm::Constant* constant) {
  return cast<VPConstant>(GetLiveIn({.type = constant->getType(), .constant = constant}));
}

VPConstant* VPlan::GetInt(const llvm::APInt& value) {
  return GetConstant(llvm::ConstantInt::get(context_, value));
}

VPConstant* VPlan::GetInt(llvm::Type* type, int64_t value) {
  return GetInt(llvm::APInt(64, value).sextOrTrunc(BitsOf(type)));
}

VPConstant* VPlan::GetPoison(llvm::Type* type) { return GetConstant(llvm::PoisonValue::get(type)); }

std::vector<const LiveIn*> VPlan::Inputs() const {
  std::vector<const LiveIn*> inputs;
  for (const LiveIn& description : pool_->descriptions) {
    if (!description.constant) inputs.push_back(&description);
  }
  return inputs;
}

Separation VPlan::SeparationOf(const VPRecipe& a, const VPRecipe& b) const {
  if (!a.HasAttr(Attr::kAliasClass) || !b.HasAttr(Attr::kAliasClass)) return Separation::kNone;
  const int64_t class_a = a.Get(Attr::kAliasClass);
  const int64_t class_b = b.Get(Attr::kAliasClass);
  auto found = info_.separations.find(std::minmax(class_a, class_b));
  return found == info_.separations.end() ? Separation::kNone : found->second;
}

void VPlan::Separate(int64_t class_a, int64_t class_b, Separation separation) {
  info_.separations[std::minmax(class_a, class_b)] = separation;
}

std::string VPlan::NewBlockName(llvm::StringRef wanted) { return ClaimName(wanted, block_names_); }

}  // namespace vplan
