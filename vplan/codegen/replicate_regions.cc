#include "vplan/codegen/replicate_regions.h"

#include "vplan/analysis/diversion.h"
#include "vplan/codegen/families.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::Value;

unsigned LanesIn(const VPRegionBlock& region) {
  unsigned lanes = 1;
  for (const VPRecipe* recipe : RecipesIn(region)) lanes = std::max(lanes, RunsOf(*recipe));
  return lanes;
}

// A value that leaves the conditional block.
struct Outflow {
  const VPValue* target;
  unsigned lane;
  Value* if_run;
  Value* if_skipped;
};

// What `phi` hands on from some lanes, which have just run.
void AddOutflows(Emitter& emitter, const VPRecipe& phi, llvm::iota_range<unsigned> lanes,
                 llvm::SmallVectorImpl<Outflow>& outflows) {
  const VPRecipe* pack = phi.result()->SingleUser();
  for (const unsigned lane : lanes) {
    Value* value = emitter.Get(phi.operand(0), lane);
    if (!pack || !IsEmittedWithRegion(*pack)) {
      outflows.push_back({phi.result(), lane, value, llvm::PoisonValue::get(value->getType())});
      continue;
    }
    const unsigned each = pack->result()->type().lanes.getFixedValue();
    const VPValue* part = pack->result(lane / each);
    if (outflows.empty() || outflows.back().target != part) {
      Value* before =
          lane % each == 0 ? llvm::PoisonValue::get(Emitter::TypeOf(part)) : emitter.Get(part);
      outflows.push_back({part, 0, before, before});
    }
    Value*& vector = outflows.back().if_run;
    vector = emitter.builder().CreateInsertElement(vector, value, lane % each);
  }
}

void EmitLanes(Emitter& emitter, const VPRegionBlock& region, llvm::iota_range<unsigned> lanes) {
  llvm::IRBuilderBase& builder = emitter.builder();
  const VPRecipe& branch = *region.entry()->terminator();
  const auto& work = *cast<VPBasicBlock>(region.entry()->successors().front());
  BasicBlock* skipped = builder.GetInsertBlock();
  BasicBlock* run = emitter.NewBlock(work.name());
  BasicBlock* rest = emitter.NewBlock(region.exiting()->name());
  emitter.MoveTo(branch.origin());
  builder.CreateCondBr(emitter.Get(branch.operand(0), *lanes.begin()), run, rest);

  emitter.Enter(run);
  for (const unsigned lane : lanes) {
    for (const VPRecipe& recipe : work) {
      emitter.MoveTo(recipe.origin());
      EmitRecipe(emitter, recipe, lane);
    }
  }
  llvm::SmallVector<Outflow> outflows;
  for (const VPRecipe& phi : *region.exiting()) AddOutflows(emitter, phi, lanes, outflows);
  BasicBlock* ran = builder.CreateBr(rest)->getParent();

  emitter.Enter(rest);
  for (const Outflow& outflow : outflows) {
    llvm::PHINode* merged = builder.CreatePHI(outflow.if_run->getType(), 2);
    merged->addIncoming(outflow.if_run, ran);
    merged->addIncoming(outflow.if_skipped, skipped);
    emitter.Set(outflow.target, merged, outflow.lane);
  }
}

void EmitDiverted(Emitter& emitter, const VPRegionBlock& region, unsigned lane) {
  const VPRecipe& branch = *region.entry()->terminator();
  emitter.MoveTo(branch.origin());
  Value* runs = emitter.Get(branch.operand(0), lane);
  for (const VPRecipe& recipe : *cast<VPBasicBlock>(region.entry()->successors().front())) {
    emitter.MoveTo(recipe.origin());
    if (const auto* access = dyn_cast<VPMemoryRecipe>(&recipe)) {
      Value* value = EmitAccess(emitter, *access, lane, runs);
      if (access->MayRead()) emitter.Set(access->result(), value, lane);
    } else {
      EmitRecipe(emitter, recipe, lane);
    }
  }
  llvm::SmallVector<Outflow> outflows;
  for (const VPRecipe& phi : *region.exiting())
    AddOutflows(emitter, phi, llvm::seq(lane, lane + 1), outflows);
  for (const Outflow& outflow : outflows) emitter.Set(outflow.target, outflow.if_run, outflow.lane);
}

}  // namespace

bool IsEmittedWithRegion(const VPRecipe& recipe) {
  return recipe.Is(Opcode::kPack) && DefinedBy(recipe.operand(0), Opcode::kPredPhi) &&
         recipe.operand(0)->HasOneUse();
}

void EmitReplicateRegion(Emitter& emitter, const VPRegionBlock& region) {
  const unsigned lanes = LanesIn(region);
  if (IsDiverted(region)) {
    for (const unsigned lane : llvm::seq(lanes)) EmitDiverted(emitter, region, lane);
    return;
  }
  // Lanes that share their mask share a branch.
  const unsigned together = region.entry()->terminator()->operand(0)->type().IsScalar() ? lanes : 1;
  for (unsigned first = 0; first < lanes; first += together) {
    EmitLanes(emitter, region, llvm::seq(first, first + together));
  }
}

}  // namespace vplan
