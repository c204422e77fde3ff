#include "passes/widen/widen.h"

#include "llvm/Analysis/VectorUtils.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/access_forms.h"
#include "vplan/analysis/exits.h"

namespace vplan {
namespace {

bool IsReplicated(const VPRecipe& recipe) {
  const auto access = recipe.Get<Access>(Attr::kAccess);
  return (recipe.AccessesMemory() || recipe.Is(Opcode::kCall)) &&
         (access == Access::kReplicate || access == Access::kSerial);
}

bool StaysScalar(const VPRecipe& recipe, unsigned index) {
  if (recipe.Is(Opcode::kIntrinsic)) {
    return llvm::isVectorIntrinsicWithScalarOpAtArg(recipe.Get(Attr::kIntrinsic), index, nullptr);
  }
  return false;
}

}  // namespace

Widener::Widener(VPRegionBlock& loop, const Target& target)
    : loop_(loop), target_(target), shapes_(loop), lanes_(loop.loop().lanes()) {}

std::optional<Refusal> Widener::Run() {
  const auto recipes = RecipesIn(loop_);
  ChooseLanes(recipes);
  for (const VPRecipe* recipe : recipes) {
    const bool varies =
        !llvm::all_of(recipe->inputs(), [&](VPValue* input) { return IsUniform(input); });
    if (lanes_.isScalable() && varies && IsReplicated(*recipe)) {
      return Refusal{"{0} has no form for scalable vectors", {Subject::Of(*recipe)}};
    }
  }
  auto phis = loop_.LoopPhis();
  WidenDelayLines(*this);
  // A scan may deal with the reduction that it feeds.
  std::ranges::partition(phis, [](auto* phi) { return phi->role() == Role::kScan; });
  for (VPLoopPhiRecipe* phi : phis) {
    if (!skipped_.insert(phi).second) continue;
    if (std::optional<Refusal> refusal = WidenRecurrence(*phi, *this)) return refusal;
  }
  WidenGroups(*this);
  WidenPeriodicLoads(*this);
  WidenRings(*this);
  WidenStretchedLoads(*this);
  if (std::optional<Refusal> refusal = WidenDivided(*this)) return refusal;
  if (std::optional<Refusal> refusal = WidenSerialAccesses(*this)) return refusal;
  WidenClassTests(*this);
  for (VPRecipe* recipe : recipes) {
    if (auto action = actions_.find(recipe); action != actions_.end()) {
      action->second();
    } else if (!skipped_.contains(recipe)) {
      WidenRecipe(*recipe);
    }
  }
  for (const auto& action : final_actions_) action();
  if (too_early_) return Refusal{"{0} is used before all its lanes are known", {*too_early_}};

  auto is_after_loop = [&](const VPUse& use) { return !loop_.Contains(use.recipe()); };
  VPBuilder after = VPBuilder::AtStart(loop_.exit_block());
  for (const VPRecipe* recipe : recipes) {
    for (VPValue* value : recipe->results()) {
      if (IsUniform(value) || llvm::none_of(value->uses(), is_after_loop)) continue;
      value->ReplaceUsesIf(LastIteration(Vector(value), after.From(*recipe)), is_after_loop);
    }
  }
  auto dropped =
      llvm::make_filter_range(recipes, [&](VPRecipe* recipe) { return !kept_.contains(recipe); });
  for (VPRecipe* recipe : dropped) recipe->DropOperands();
  for (VPRecipe* recipe : dropped) recipe->Erase();
  if (loop_.loop().folded) loop_.exiting()->terminator()->SetOperand(1, loop_.vector_trip_count());
  loop_.loop().widened = true;
  return std::nullopt;
}

// Work that only feeds the addresses of replicated accesses is replicated too, as long as that
// takes nothing out of a vector: it starts from inductions, or from loads that serve only as
// indices.
void Widener::ChooseLanes(llvm::ArrayRef<VPRecipe*> recipes) {
  llvm::DenseSet<const VPRecipe*> for_addresses;
  llvm::DenseSet<const VPRecipe*> indices;
  auto only_feeds = [](const VPRecipe* recipe, const llvm::DenseSet<const VPRecipe*>& wanted) {
    return llvm::all_of(recipe->result()->uses(), [&](const VPUse& use) {
      const auto* memory = dyn_cast<VPMemoryRecipe>(use.recipe());
      return memory ? IsReplicated(*memory) && use.index + 1 == memory->inputs().size()
                    : wanted.contains(use.recipe());
    });
  };
  for (VPRecipe* recipe : llvm::reverse(recipes)) {
    if (recipe->num_results() != 1 || recipe->mask() || lanes_.isScalable()) continue;
    const bool is_plain = recipe->Has(kElementwise) && recipe->IsPure();
    if (is_plain && only_feeds(recipe, for_addresses)) for_addresses.insert(recipe);
    if (!only_feeds(recipe, indices)) continue;
    if (recipe->Has(kCast) || recipe->Is(Opcode::kGep)) indices.insert(recipe);
    if (recipe->Is(Opcode::kLoad) && recipe->Get<Access>(Attr::kAccess) == Access::kConsecutive) {
      recipe->Set(Attr::kAccess, Access::kReplicate);
    }
  }
  auto has_lanes = [&](const VPValue* value) {
    return shapes_.Of(value) != Shape::kVarying || replicated_.contains(value->def());
  };
  for (VPRecipe* recipe : recipes) {
    const bool follows = for_addresses.contains(recipe) &&
                         (indices.contains(recipe) || llvm::all_of(recipe->operands(), has_lanes));
    if (follows || IsReplicated(*recipe)) replicated_.insert(recipe);
  }
}

void Widener::WidenRecipe(VPRecipe& recipe) {
  auto is_uniform = [&](const VPValue* value) { return IsUniform(value); };
  auto* induction = dyn_cast<VPInductionRecipe>(&recipe);
  if (recipe.Has(kTerminator) || llvm::all_of(recipe.inputs(), is_uniform)) {
    KeepScalar(recipe);
  } else if (induction && shapes_.Of(induction->result()) == Shape::kStrided) {
    // It now gives the first lane. The other forms are made on demand.
    kept_.insert(induction);
  } else if (induction) {
    Define(induction->result(), WidenInduction(*induction));
  } else if (recipe.Is(Opcode::kAny) || recipe.Is(Opcode::kExitIf)) {
    VPValue* mask = Vector(recipe.operand(0));
    VPBuilder builder = VPBuilder::Before(&recipe);
    recipe.SetOperand(0, recipe.Is(Opcode::kAny) ? mask : builder.Any(builder.Freeze(mask)));
    kept_.insert(&recipe);
  } else if (replicated_.contains(&recipe)) {
    Replicate(recipe);
  } else if (auto* memory = dyn_cast<VPMemoryRecipe>(&recipe)) {
    WidenAccess(*memory, *this);
  } else if (recipe.Has(kPhi)) {
    WidenPhi(recipe);
  } else if (recipe.Is(Opcode::kCall)) {
    WidenCall(recipe);
  } else if (recipe.Is(Opcode::kCounted)) {
    Define(recipe.result(), Vector(recipe.operand(0)));
  } else {
    WidenElementwise(recipe);
  }
}

void Widener::KeepScalar(VPRecipe& recipe) {
  kept_.insert(&recipe);
  recipe.Remove(Attr::kAccess);
  if (recipe.mask() && !IsUniform(recipe.mask())) {
    VPValue* mask = Vector(recipe.mask());
    recipe.SetMask(VPBuilder::Before(&recipe).Any(mask));
  }
}

void Widener::WidenElementwise(VPRecipe& recipe) {
  llvm::SmallVector<VPValue*, 3> operands;
  for (auto [index, input] : llvm::enumerate(recipe.inputs())) {
    if (StaysScalar(recipe, index) && !IsUniform(input)) return Replicate(recipe);
    const bool may_stay = StaysScalar(recipe, index) || recipe.Is(Opcode::kGep) ||
                          (recipe.Is(Opcode::kSelect) && index == 0 && !loop_.Defines(input));
    operands.push_back(may_stay && IsUniform(input) ? input : Vector(input));
  }
  VPValue* mask = VectorMask(recipe);
  VPBuilder builder = VPBuilder::Before(&recipe);
  // Only a division can be masked here. Lanes that are off divide by one.
  if (mask && recipe.MayTrap()) {
    operands[1] = builder.Select(mask, operands[1], builder.Int(operands[1], 1));
  }
  if (mask) operands.push_back(mask);
  VPRecipe* wide = builder.Insert(recipe.CloneWith(operands, VectorType(recipe.result())));
  wide->SetMask(nullptr);
  Define(recipe.result(), wide->result());
}

void Widener::WidenCall(VPRecipe& call) {
  const VectorVariant* variant = FindVariant(call, loop_.loop().vf);
  if (!variant) return Replicate(call);
  llvm::SmallVector<VPValue*> operands = {plan().LiveInFor(*variant->vector)};
  for (VPValue* operand : call.operands().drop_front()) operands.push_back(Vector(operand));
  VPRecipe* wide =
      VPBuilder::Before(&call).Insert(call.CloneWith(operands, VectorType(call.result())));
  wide->Remove(Attr::kAccess);
  if (variant->masked && !call.mask()) wide->SetMask(Vector(plan().GetBool(true)));
  Define(call.result(), wide->result());
}

// A phi of a child loop, or of the block after one.
void Widener::WidenPhi(VPRecipe& phi) {
  VPRecipe* wide = VPBuilder::Before(&phi).Insert(phi.CloneWith({}, VectorType(phi.result())));
  Define(phi.result(), wide->result());
  Finally([this, &phi, wide] {
    for (VPValue* incoming : phi.operands()) wide->AddOperand(Vector(incoming));
  });
}

void Widener::Replicate(VPRecipe& recipe) {
  llvm::SmallVector<VPValue*, 3> operands;
  for (VPValue* operand : recipe.operands()) operands.push_back(Lanes(operand));
  llvm::SmallVector<VPType, 1> results;
  for (const VPValue* result : recipe.results()) results.push_back(LanesType(result));
  VPRecipe* copy = VPBuilder::Before(&recipe).Insert(recipe.CloneWith(operands, results));
  for (const Attr decided : {Attr::kAccess, Attr::kRecordGroup, Attr::kFields, Attr::kField})
    copy->Remove(decided);
  if (recipe.num_results() == 1) Define(recipe.result(), copy->result());
}

VPValue* Widener::WidenInduction(VPInductionRecipe& induction) {
  VPValue* start = induction.start();
  VPValue* step = induction.step();
  const bool is_pointer = start->scalar_type()->isPointerTy();
  const bool is_strided = shapes_.Of(induction.result()) == Shape::kStrided;
  if (is_strided && !is_pointer) {
    // Values that change in a child loop cannot start a phi of the vector loop.
    VPBuilder builder = VPBuilder::After(&induction);
    const bool is_fixed = !loop_.Defines(start) || start->scalar_type()->isFloatingPointTy();
    VPValue* wide = builder.Value(
        Opcode::kWidenInduction,
        {is_fixed ? start : builder.Int(start, 0), step, induction.index()}, VectorType(start));
    wide->def()->set_flags(induction.flags() & kFastMathFlags);
    wide->def()->result()->set_name(induction.result()->name());
    return is_fixed ? wide : builder.Add(wide, start);
  }
  if (is_strided) {
    VPBuilder builder = VPBuilder::After(&induction);
    VPValue* lanes = builder.Value(Opcode::kStepVector, {}, VectorType(step));
    return builder.Gep(induction.result(), builder.Mul(lanes, builder.Freeze(step)));
  }
  auto wide = [&](VPValue* value) { return IsUniform(value) ? value : Vector(value); };
  start = wide(start);
  step = wide(step);
  VPValue* index = wide(induction.index());
  VPBuilder builder = VPBuilder::Before(&induction);
  if (step->scalar_type()->isFloatingPointTy()) {
    const Flags flags = induction.flags() & kFastMathFlags;
    VPValue* count = builder.Cast(Opcode::kSIToFP, index, step->scalar_type());
    return builder.Binary(Opcode::kFAdd, start, builder.Binary(Opcode::kFMul, count, step, flags),
                          flags);
  }
  VPValue* offset =
      builder.Mul(builder.Resize(index, step->scalar_type(), false), builder.Freeze(step));
  return is_pointer ? builder.Gep(start, offset) : builder.Add(start, offset);
}

VPBuilder Widener::AfterDefinition(VPValue* value) const {
  if (!loop_.Defines(value)) return InPreheader();
  if (value->def()) return VPBuilder::After(value->def());
  return VPBuilder::AtStart(cast<VPRegionValue>(value)->region()->entry());
}

void Widener::Define(const VPValue* value, VPValue* wide) {
  (wide->type().IsLanes() ? forms_[value].lanes : forms_[value].vector) = wide;
}

Widener::Forms Widener::FormsOf(VPValue* value) {
  if (auto pending = on_demand_.extract(value)) pending.mapped()();
  return forms_.lookup(value);
}

VPValue* Widener::Vector(VPValue* value) {
  const Forms forms = FormsOf(value);
  if (forms.vector) return forms.vector;
  VPValue* vector = nullptr;
  if (IsUniform(value)) {
    vector = AfterDefinition(value).Broadcast(value, lanes_);
  } else if (value == loop_.canonical_iv()) {
    vector = AfterDefinition(value).Value(Opcode::kWidenCanonicalIV, value, VectorType(value));
  } else if (shapes_.Of(value) == Shape::kStrided) {
    vector = WidenInduction(*cast<VPInductionRecipe>(value->def()));
  } else if (!forms.lanes) {
    // The plan is given up after the walk.
    if (!too_early_) too_early_ = Subject::Of(*value->def());
    vector = InPreheader().Broadcast(plan().GetPoison(value->scalar_type()), lanes_);
  } else {
    vector = AfterDefinition(forms.lanes).Value(Opcode::kPack, forms.lanes, VectorType(value));
  }
  return forms_[value].vector = vector;
}

VPValue* Widener::Lanes(VPValue* value) {
  if (IsUniform(value)) return value;
  if (VPValue* lanes = FormsOf(value).lanes) return lanes;
  const VPRecipe* induction = shapes_.Of(value) == Shape::kStrided ? value->def() : nullptr;
  VPValue* source = induction ? value : Vector(value);
  VPValue* lanes = AfterDefinition(source).Value(
      induction ? Opcode::kScalarSteps : Opcode::kUnpack,
      induction ? induction->operands() : llvm::ArrayRef(source), LanesType(value));
  return forms_[value].lanes = lanes;
}

VPValue* Widener::FirstLane(VPValue* value, VPBuilder& builder) {
  if (shapes_.Of(value) != Shape::kVarying) return value;
  return builder.Extract(Vector(value), builder.Index(0));
}

VPValue* Widener::LastIteration(VPValue* wide, VPBuilder& after) const {
  if (!loop_.loop().folded) return after.ExtractLast(wide);
  VPValue* unused = after.Sub(loop_.vector_trip_count(), loop_.iterate()->limit());
  return after.Extract(wide, after.Sub(after.Sub(loop_.vf_times_uf(), after.Index(1)), unused));
}

PassResult Widen(VPlan& plan, const PassContext& context) {
  if (plan.info().phase >= Phase::kVector) return PassResult::Unchanged();
  if (plan.info().phase != Phase::kPredicated) return Refusal{"the plan is not predicated"};
  for (VPRegionBlock* loop : plan.VectorLoops()) {
    if (std::optional<Refusal> refusal = Widener(*loop, context.target).Run()) return *refusal;
  }
  plan.info().phase = Phase::kVector;
  (void)RemoveDeadRecipes(plan, context);
  for (VPRegionBlock* loop : plan.VectorLoops()) {
    if (ExitTests(*loop).empty()) continue;
    if (std::optional<Refusal> refusal = TestPages(*loop, context.target)) return *refusal;
  }
  return PassResult::Changed();
}

}  // namespace vplan
