#include "vplan/ir/block.h"

#include <cmath>

#include "vplan/ir/plan.h"

namespace vplan {

VPRegionBlock* VPBlock::EnclosingLoop() const {
  VPRegionBlock* region = parent_;
  while (region && !region->IsLoop()) region = region->parent();
  return region;
}

VPRegionBlock& VPLoopPhiRecipe::loop() const { return *parent()->parent(); }

void VPBlock::Rename(llvm::StringRef name) {
  plan_.ReleaseBlockName(name_);
  name_ = plan_.NewBlockName(name);
}

void VPBlock::AddSuccessor(VPBlock* to) {
  successors_.push_back(to);
  to->predecessors_.push_back(this);
}

void VPBlock::RemoveSuccessor(VPBlock* to) {
  successors_.erase(llvm::find(successors_, to));
  to->predecessors_.erase(llvm::find(to->predecessors_, this));
}

void VPBlock::SetPredecessorOrder(llvm::ArrayRef<VPBlock*> predecessors) {
  predecessors_ = llvm::to_vector<2>(predecessors);
}

void VPBlock::TransferSuccessors(VPBlock* to) {
  for (VPBlock* successor : successors_) llvm::replace(successor->predecessors_, this, to);
  to->successors_ = std::exchange(successors_, {});
}

VPBasicBlock::~VPBasicBlock() { recipes_.clearAndDispose(std::default_delete<VPRecipe>()); }

VPRecipe* VPBasicBlock::terminator() const {
  return !empty() && recipes_.back().Has(kTerminator) ? &recipes_.back() : nullptr;
}

VPBasicBlock::iterator VPBasicBlock::AfterPhis() const {
  return llvm::find_if(recipes_, [](const VPRecipe& recipe) { return !recipe.Has(kPhi); });
}

VPBasicBlock::iterator VPBasicBlock::BeforeTerminator() const {
  return terminator() ? terminator()->getIterator() : end();
}

VPRecipe* VPBasicBlock::Insert(iterator before, std::unique_ptr<VPRecipe> recipe) {
  plan().Spend(1);
  recipe->parent_ = this;
  if (recipe->id() == 0) recipe->set_id(plan().NewRecipeId());
  return &*recipes_.insert(before, *recipe.release());
}

std::unique_ptr<VPRecipe> VPBasicBlock::Remove(VPRecipe* recipe) {
  recipes_.remove(*recipe);
  recipe->parent_ = nullptr;
  return std::unique_ptr<VPRecipe>(recipe);
}

VPBasicBlock* VPBasicBlock::SplitAt(iterator first, llvm::StringRef name) {
  VPBasicBlock* rest = parent()->AddBasicBlock(name, this);
  while (first != end()) rest->Insert(rest->end(), Remove(&*first++));
  TransferSuccessors(rest);
  return rest;
}

uint64_t LoopAttributes::MeanTrips() const {
  if (expected_trips != 0) return expected_trips;
  double mean = 0;
  for (const TripShare& share : usual_trips)
    mean += static_cast<double>(share.trips) * ShareOfRuns(share.trips, share.trips);
  return static_cast<uint64_t>(std::min(std::round(mean), 0x1p62));
}

double LoopAttributes::ShareOfRuns(uint64_t least, uint64_t most) const {
  double all = 0;
  double within = 0;
  for (const auto [trips, runs] : usual_trips) {
    all += static_cast<double>(runs);
    if (trips >= least && trips <= most) within += static_cast<double>(runs);
  }
  return within == 0 ? 0 : within / all;
}

VPRegionBlock::VPRegionBlock(Kind kind, std::string name, VPlan& plan)
    : VPBlock(kind, std::move(name), plan),
      canonical_iv_(plan.index_type(), this),
      vf_(plan.index_type(), this),
      vf_times_uf_(plan.index_type(), this),
      vector_trip_count_(plan.index_type(), this) {}

bool VPRegionBlock::Contains(const VPBlock* block) const {
  while (block && block != this) block = block->parent();
  return block != nullptr;
}

bool VPRegionBlock::Defines(const VPValue* value) const {
  if (value->def()) return Contains(value->def());
  return isa<VPRegionValue>(value) && Contains(cast<VPRegionValue>(value)->region());
}

VPBlock* VPRegionBlock::Adopt(std::unique_ptr<VPBlock> block, VPBlock* after) {
  VPBlock* added = block.get();
  added->parent_ = this;
  added->position_ =
      blocks_.insert(after ? std::next(after->position_) : blocks_.end(), std::move(block));
  return added;
}

VPBasicBlock* VPRegionBlock::AddBasicBlock(llvm::StringRef name, VPBlock* after) {
  return cast<VPBasicBlock>(
      Adopt(std::make_unique<VPBasicBlock>(plan().NewBlockName(name), plan()), after));
}

VPRegionBlock* VPRegionBlock::AddRegion(Kind kind, llvm::StringRef name, VPBlock* after) {
  return cast<VPRegionBlock>(
      Adopt(std::make_unique<VPRegionBlock>(kind, plan().NewBlockName(name), plan()), after));
}

void VPRegionBlock::MoveBlockAfter(VPBlock* block, VPBlock* after) {
  blocks_.splice(std::next(after->position_), blocks_, block->position_);
}

void VPRegionBlock::EraseBlock(VPBlock* block) {
  while (!block->successors().empty()) block->RemoveSuccessor(block->successors().back());
  while (!block->predecessors().empty()) block->predecessors().back()->RemoveSuccessor(block);
  for (VPRecipe* recipe : RecipesIn(*block)) recipe->DropOperands();
  for (const VPBlock* inner : BlocksIn(*block)) plan().ReleaseBlockName(inner->name());
  blocks_.erase(block->position_);
}

llvm::SmallVector<VPLoopPhiRecipe*> VPRegionBlock::LoopPhis() const {
  llvm::SmallVector<VPLoopPhiRecipe*> phis;
  for (VPRecipe& phi : entry()->phis()) phis.push_back(cast<VPLoopPhiRecipe>(&phi));
  plan().Spend(phis.size());
  return phis;
}

VPIterateRecipe* VPRegionBlock::iterate() const {
  for (VPRecipe& recipe : *entry()) {
    if (auto* iterate = dyn_cast<VPIterateRecipe>(&recipe)) return iterate;
  }
  return nullptr;
}

llvm::SmallVector<VPBlock*> BlocksIn(const VPBlock& block) {
  llvm::SmallVector<VPBlock*> found;
  llvm::SmallVector<VPBlock*> pending = {const_cast<VPBlock*>(&block)};
  while (!pending.empty()) {
    found.push_back(pending.pop_back_val());
    if (const auto* region = dyn_cast<VPRegionBlock>(found.back())) {
      const size_t first = pending.size();
      for (VPBlock* inner : region->blocks()) pending.push_back(inner);
      std::reverse(pending.begin() + first, pending.end());
    }
  }
  block.plan().Spend(found.size());
  return found;
}

llvm::SmallVector<VPBasicBlock*> BasicBlocksIn(const VPBlock& block) {
  llvm::SmallVector<VPBasicBlock*> found;
  for (VPBlock* inner : BlocksIn(block)) {
    if (auto* basic = dyn_cast<VPBasicBlock>(inner)) found.push_back(basic);
  }
  return found;
}

llvm::SmallVector<VPRegionBlock*> LoopsIn(const VPBlock& block) {
  llvm::SmallVector<VPRegionBlock*> found;
  for (VPBlock* inner : BlocksIn(block)) {
    if (inner->kind() == VPBlock::Kind::kLoop) found.push_back(cast<VPRegionBlock>(inner));
  }
  return found;
}

llvm::SmallVector<VPRecipe*, 0> RecipesIn(const VPBlock& block) {
  llvm::SmallVector<VPRecipe*, 0> found;
  for (VPBasicBlock* basic : BasicBlocksIn(block)) {
    for (VPRecipe& recipe : *basic) found.push_back(&recipe);
  }
  block.plan().Spend(found.size());
  return found;
}

}  // namespace vplan
