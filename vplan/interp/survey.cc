#include "vplan/interp/survey.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Intrinsics.h"
#include "vplan/interp/difference.h"

namespace vplan::interp {
namespace {

using Slice = llvm::SetVector<const VPValue*>;

// `start` and all that it is computed from, up to loads, through the values that `follow` accepts.
Slice SliceOf(const VPValue* start, llvm::function_ref<bool(const VPValue*)> follow) {
  Slice slice;
  slice.insert(start);
  for (size_t i = 0; i < slice.size(); ++i) {
    const VPRecipe* def = slice[i]->def();
    if (!def || def->MayRead()) continue;
    for (const VPValue* operand : def->operands()) {
      if (follow(operand)) slice.insert(operand);
    }
  }
  return slice;
}

Slice SliceOf(const VPValue* start) {
  return SliceOf(start, [](const VPValue*) { return true; });
}

void Mark(Survey& survey, const VPValue* value, Purpose purpose) {
  for (const VPValue* part : SliceOf(value)) survey.purposes[part] |= purpose;
}

void NoteExit(Survey& survey, const VPValue* condition, const VPRegionBlock& loop) {
  if (DefinedBy(condition, Opcode::kCounted)) return;
  const bool outermost = !loop.EnclosingLoop();
  const Purpose purpose = outermost ? kForExit : kForInnerBound;
  survey.searches |= outermost;
  Mark(survey, condition, purpose);
  if (!DefinedBy(condition, Opcode::kPhi)) return;
  // The exits were joined into one, and the branches decide which is taken.
  for (const VPRecipe* recipe : RecipesIn(loop)) {
    if (recipe->Is(Opcode::kBranch) || recipe->Is(Opcode::kSwitch)) {
      Mark(survey, recipe->operand(0), purpose);
    }
  }
}

void NoteAccess(Survey& survey, const VPMemoryRecipe& access) {
  Mark(survey, access.address(), kForAddress);
  if (access.MayRead() && access.HasFlags(kSafe)) survey.safe_loads.push_back(&access);
  for (const VPValue* root : RootsOf(access.address())) {
    Stream& stream = survey.streams[root];
    stream.accesses.push_back(&access);
    stream.align = std::max(stream.align, access.Get(Attr::kAlign));
    stream.element_bytes = std::max(stream.element_bytes, access.element_bytes());
    stream.written |= access.MayWrite();
  }
}

bool IsOnCycle(const VPRecipe& recipe) {
  return llvm::any_of(recipe.operands(), [&](const VPValue* operand) {
    return SliceOf(operand).contains(recipe.result());
  });
}

void NoteFloat(Survey& survey, const VPRecipe& recipe) {
  if (!recipe.HasFlags(kReassoc) && !survey.plan.info().hints.reorder) return;
  const int64_t intrinsic = recipe.Get(Attr::kIntrinsic);
  if (recipe.Is(Opcode::kFAdd) || recipe.Is(Opcode::kFSub) ||
      intrinsic == llvm::Intrinsic::fmuladd || intrinsic == llvm::Intrinsic::fma ||
      (recipe.Is(Opcode::kFMul) && IsOnCycle(recipe))) {
    survey.reorderable.insert(&recipe);
  }
}

void NoteRecipe(Survey& survey, const VPRecipe& recipe) {
  const VPRegionBlock* loop = recipe.parent()->EnclosingLoop();
  NoteFloat(survey, recipe);
  if (const auto* access = dyn_cast<VPMemoryRecipe>(&recipe)) NoteAccess(survey, *access);
  switch (recipe.opcode()) {
    case Opcode::kCounted:
      if (!loop) break;
      llvm::append_range(survey.never_poison, recipe.operands().drop_front());
      Mark(survey, recipe.operand(1), loop->EnclosingLoop() ? kForInnerBound : kForCount);
      if (!loop->EnclosingLoop()) survey.bounds.push_back({recipe.operand(1), 1});
      break;
    case Opcode::kExitIf:
    case Opcode::kLoopUntil:
      NoteExit(survey, recipe.operand(0), *loop);
      break;
    case Opcode::kUDiv:
    case Opcode::kSDiv:
    case Opcode::kURem:
    case Opcode::kSRem:
    case Opcode::kShl:
    case Opcode::kLShr:
    case Opcode::kAShr:
      Mark(survey, recipe.operand(1), kForAmount);
      break;
    default:
      break;
  }
}

// A plan that is under way may have lost its `counted` facts.
void NoteVectorLimit(Survey& survey) {
  for (const VPRegionBlock* loop : survey.plan.VectorLoops()) {
    const VPRecipe* end = loop->exiting()->terminator();
    const VPValue* limit = loop->iterate()                   ? loop->iterate()->limit()
                           : end->Is(Opcode::kBranchOnCount) ? end->operand(1)
                                                             : nullptr;
    if (!limit || !survey.bounds.empty()) continue;
    survey.bounds.push_back({limit, 0});
    Mark(survey, limit, kForCount);
  }
}

}  // namespace

Survey::Survey(const VPlan& plan) : plan(plan), open_zeros(HasOpenZeros(plan)) {
  llvm::DenseSet<const VPValue*> seen;
  for (const VPRecipe* recipe : RecipesIn(plan.root())) {
    NoteRecipe(*this, *recipe);
    for (const VPValue* operand : recipe->operands().drop_front(recipe->Is(Opcode::kCall))) {
      const auto* live_in = dyn_cast<VPExternalDef>(operand);
      if (!live_in || !seen.insert(live_in).second) continue;
      if (const auto* constant = dyn_cast<VPConstant>(live_in)) {
        if (!constant->IsPoison()) constants.push_back(constant);
      } else if (live_in->description().contents.empty()) {
        inputs.push_back(live_in);
      }
    }
  }
  NoteVectorLimit(*this);
  for (const VPRegionBlock* loop : LoopsIn(plan.root())) {
    if (!loop->EnclosingLoop()) max_trips = std::max(max_trips, loop->loop().max_trips);
  }
}

bool Survey::AreDisjoint(const Stream& a, const Stream& b) const {
  for (const VPRecipe* x : a.accesses) {
    for (const VPRecipe* y : b.accesses) {
      if ((x->MayWrite() || y->MayWrite()) && plan.SeparationOf(*x, *y) != Separation::kDisjoint) {
        return false;
      }
    }
  }
  return true;
}

llvm::SmallVector<const VPValue*> RootsOf(const VPValue* address) {
  const Slice pointers =
      SliceOf(address, [](const VPValue* value) { return value->scalar_type()->isPointerTy(); });
  return llvm::filter_to_vector<6>(pointers, [](const VPValue* value) {
    return isa<VPExternalDef>(value) && !isa<VPConstant>(value);
  });
}

}  // namespace vplan::interp
