#include "vplan/ir/skeleton.h"

#include "llvm/ADT/SetVector.h"

namespace vplan {
namespace {

bool Branches(const VPBlock* block) {
  const auto* basic = dyn_cast<VPBasicBlock>(block);
  return basic && basic->terminator() && basic->terminator()->Is(Opcode::kBranch);
}

}  // namespace

std::optional<Skeleton> Skeleton::Of(const VPlan& plan) {
  const auto loops = plan.VectorLoops();
  if (loops.size() != 1) return std::nullopt;
  const std::optional<Section> main = Around(*loops.front());
  if (!main || !Branches(main->check->predecessors().front()) || !Branches(plan.entry()))
    return std::nullopt;
  return Skeleton{*main};
}

std::optional<Section> Section::Around(VPRegionBlock& loop) {
  auto only = [](llvm::ArrayRef<VPBlock*> blocks) {
    return blocks.size() == 1 ? dyn_cast<VPBasicBlock>(blocks.front()) : nullptr;
  };
  VPBasicBlock* check = only(loop.preheader()->predecessors());
  VPBasicBlock* done = only(loop.exit_block()->successors());
  if (!check || !done || !loop.iterate() || !Branches(check) || !only(check->predecessors()) ||
      !only(done->successors()) || done->predecessors().size() != 2 ||
      done->predecessors().front() != check) {
    return std::nullopt;
  }
  return Section{check, &loop, done};
}

bool Section::HasLimit() const { return !AsInteger(limit()) || *AsInteger(limit()) != kNoLimit; }

bool Section::LimitDependsOn(const VPValue* value) const {
  llvm::SetVector<const VPValue*> sources;
  sources.insert(limit());
  for (size_t i = 0; i < sources.size(); ++i) {
    if (sources[i]->def()) sources.insert_range(sources[i]->def()->operands());
  }
  return sources.contains(value);
}

bool Section::HasEarlyExit() const {
  return llvm::any_of(RecipesIn(*loop),
                      [](const VPRecipe* recipe) { return recipe->Is(Opcode::kExitIf); });
}

void Skeleton::LowerLimit(VPValue* count) const {
  VPBuilder entry = Builder(loop->plan().entry());
  if (HasLimit()) count = entry.Combine(Combiner::kUMin, limit(), count);
  loop->iterate()->SetOperand(1, count);
  entry.block()->terminator()->SetOperand(0, entry.Compare(Predicate::kNe, count, entry.Index(0)));
}

bool Skeleton::MoveToEntry(VPValue* value) const {
  VPRecipe* def = value->def();
  if (!def) return isa<VPExternalDef>(value);
  if (def->parent() == plan().entry()) return true;
  if (def->parent() != guards() || !def->IsPure() || def->Is(Opcode::kGuard) ||
      !llvm::all_of(def->operands(), [&](VPValue* operand) { return MoveToEntry(operand); })) {
    return false;
  }
  def->MoveToEnd(plan().entry());
  return true;
}

VPLoopPhiRecipe* Skeleton::Carry(VPValue* initial) const {
  VPValue* taken_in = InCheck().Phi(initial);
  VPLoopPhiRecipe* phi = Builder(loop->entry()).LoopPhi(taken_in);
  VPValue* resumed =
      Builder(loop->exit_block()).Value(Opcode::kResume, phi->result(), initial->type());
  Builder(done).Phi({taken_in, resumed});
  return phi;
}

VPValue* Section::InitialValue(const VPLoopPhiRecipe& phi) const {
  const VPRecipe* taken_in = DefinedBy(phi.start(), Opcode::kPhi);
  return taken_in && taken_in->parent() == check ? taken_in->operand(0) : phi.start();
}

VPRecipe* Section::HandedOn(const VPValue* value) const {
  for (const VPRecipe* resume : value->users()) {
    if (!resume->Is(Opcode::kResume)) continue;
    for (VPRecipe* user : resume->result()->users()) {
      if (user->parent() == done) return user;
    }
  }
  return nullptr;
}

VPBuilder Section::Builder(VPBasicBlock* block) const {
  VPBuilder builder = VPBuilder::AtEnd(block);
  builder.set_origin(loop->loop().origin);
  return builder;
}

void Section::AddGuard(VPBasicBlock* block, VPValue* condition, std::string why,
                       std::optional<int64_t> likelihood) const {
  if (IsOne(condition)) return;
  VPBuilder builder = Builder(block);
  VPValue* guard = builder.Value(Opcode::kGuard, builder.Freeze(condition), condition->type());
  guard->def()->set_note(std::move(why));
  if (likelihood) guard->def()->Set(Attr::kLikelihood, *likelihood);
  VPRecipe* branch = block->terminator();
  branch->SetOperand(0, builder.Binary(Opcode::kAnd, branch->operand(0), guard));
}

llvm::SmallVector<const VPRecipe*> GuardsOf(const VPlan& plan) {
  llvm::SmallVector<const VPRecipe*> guards;
  for (const VPBlock* block : plan.root().blocks()) {
    const auto* basic = dyn_cast<VPBasicBlock>(block);
    if (!basic) continue;
    for (const VPRecipe& recipe : *basic) {
      if (recipe.Is(Opcode::kGuard)) guards.push_back(&recipe);
    }
  }
  return guards;
}

std::string PositionOf(const VPRecipe& recipe) {
  // What LLVM merges or derives has no line. What it computes from, or for, often has one.
  const VPRecipe* near = &recipe;
  auto consider = [&](const VPRecipe* other) {
    if (near->origin().line == 0 && other && other->origin().line != 0) near = other;
  };
  for (const VPValue* result : recipe.results()) llvm::for_each(result->users(), consider);
  for (const VPValue* operand : recipe.operands()) consider(operand->def());
  const Origin& origin = near->origin();
  if (origin.line == 0) return "an unknown line";
  return std::to_string(origin.line) + ":" + std::to_string(origin.column);
}

}  // namespace vplan
