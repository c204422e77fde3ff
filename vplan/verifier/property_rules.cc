#include "vplan/analysis/access_forms.h"
#include "vplan/analysis/exits.h"
#include "vplan/analysis/masks.h"
#include "vplan/analysis/roles.h"
#include "vplan/ir/combiner.h"
#include "vplan/ir/pattern.h"
#include "vplan/ir/skeleton.h"
#include "vplan/verifier/decision_rules.h"

namespace vplan {
namespace {

class PropertyRules {
 public:
  PropertyRules(VPRegionBlock& loop, const Shapes& shapes)
      : loop_(loop), shapes_(shapes), recipes_(RecipesIn(loop)) {}

  std::optional<Flaw> Run() {
    constexpr std::pair<Properties, void (PropertyRules::*)()> kRules[] = {
        {property::kSkeleton, &PropertyRules::CheckSkeleton},
        {property::kSkeleton, &PropertyRules::CheckNothingIsEarly},
        {property::kSelects, &PropertyRules::CheckSelects},
        {property::kUniformChildren, &PropertyRules::CheckChildren},
        {property::kNoAssumptions, &PropertyRules::CheckNoAssumptions},
        {property::kRoles, &PropertyRules::CheckRolesAreKnown},
        {property::kOrder, &PropertyRules::CheckOrder},
        {property::kSafeExits, &PropertyRules::CheckExitTests},
        {property::kTailMask, &PropertyRules::CheckTailMask},
        {property::kAccessForms, &PropertyRules::CheckAccessForms},
    };
    for (const auto& [property, check] : kRules) {
      if (!flaw_ && (loop_.plan().info().established & property)) (this->*check)();
    }
    return flaw_;
  }

 private:
  void Require(bool holds, const VPRecipe* recipe, const char* text) {
    if (!holds && !flaw_) flaw_ = {recipe, text};
  }

  bool IsUniform(llvm::ArrayRef<VPValue*> values) const {
    return llvm::all_of(values, [&](const VPValue* value) { return shapes_.IsUniform(value); });
  }

  void CheckSkeleton() {
    const VPRecipe* latch = loop_.exiting()->terminator();
    const bool has_width = loop_.plan().info().established & property::kWidth;
    const std::optional<Section> section = Section::Around(loop_);
    if (!section || (!has_width && !Skeleton::Of(loop_.plan()))) {
      return Require(false, latch, "the blocks around its loop are not those of the skeleton");
    }
    const VPValue* end = loop_.loop().folded ? section->limit() : loop_.vector_trip_count();
    Require(
        latch->Is(Opcode::kBranchOnCount) && latch->operand(1) == end, latch,
        "in the skeleton a vector loop counts to its vector trip count, or if folded to its limit");
    const VPRecipe* index = DefinedBy(loop_.iterate()->start(), Opcode::kPhi);
    Require(has_width || (index && index->parent() == section->check && IsZero(index->operand(0))),
            loop_.iterate(), "until it has a width, a vector loop starts from a phi of 0");
    const VPValue* limit = section->limit();
    Require(has_width || isa<VPExternalDef>(limit) ||
                (limit->def() && limit->def()->parent() == loop_.plan().entry()),
            loop_.iterate(),
            "until it has a width, a vector loop gets its limit from the entry block");
    if (loop_.plan().info().established & property::kGuards) return;
    for (const VPRecipe& taken_in : section->check->phis()) {
      for (const VPUse& use : taken_in.result()->uses()) {
        const bool is_start = use.index == 0 && (use.recipe()->Is(Opcode::kLoopPhi) ||
                                                 use.recipe() == loop_.iterate());
        Require(is_start || !loop_.Contains(use.recipe()), use.recipe(),
                "until the guards are made, what a section takes in only starts its phis");
      }
    }
  }

  // The passes before the one that makes a decision do not keep it true.
  void CheckNothingIsEarly() {
    for (const VPRecipe* recipe : recipes_) {
      const Properties needed = NeedsOfDecisions(*recipe);
      Require((loop_.plan().info().established & needed) == needed, recipe,
              "its {role}, {access} or group comes too early in the pipeline");
    }
  }

  static Properties NeedsOfDecisions(const VPRecipe& recipe) {
    const auto role = recipe.Get<Role>(Attr::kRole);
    if (role != Role::kUnknown)
      return role == Role::kCounter ? property::kLinearAddresses : property::kRoles;
    const Properties of_group = recipe.HasAttr(Attr::kRecordGroup) ? property::kSafeExits : 0;
    if (!recipe.HasAttr(Attr::kAccess)) return of_group;
    switch (recipe.Get<Access>(Attr::kAccess)) {
      case Access::kCompressed:
      case Access::kDivided:
      case Access::kSerial:
        return of_group | property::kLinearAddresses;
      case Access::kAhead:
      case Access::kTable:
        return property::kSafeExits;
      default:
        return property::kAccessForms;
    }
  }

  void CheckSelects() {
    for (const VPRecipe* recipe : recipes_) {
      Require(!recipe->Is(Opcode::kBlend), recipe, "selects have replaced the blends");
    }
  }

  void CheckChildren() {
    for (const VPRecipe* recipe : llvm::drop_end(recipes_)) {
      Require(!recipe->Has(kTerminator) || IsUniform(recipe->operands()), recipe,
              "all lanes must take the same way");
    }
  }

  void CheckNoAssumptions() {
    for (const VPRecipe* recipe : RecipesIn(loop_.plan().root())) {
      Require(!recipe->HasFlags(kAssumed), recipe, "it is assumed, and has missed its guard");
    }
  }

  void CheckRolesAreKnown() {
    for (const VPLoopPhiRecipe* phi : loop_.LoopPhis()) {
      Require(phi->role() != Role::kUnknown, phi, "it needs a {role}");
    }
  }

  // What accesses may overlap, and at which distance, is a promise of `collect-guards` and
  // `schedule`. The order of values is checked.
  void CheckOrder() {
    llvm::DenseSet<const VPRecipe*> done;
    auto is_ready = [&](const VPValue* value) {
      const auto* phi = DefinedBy<VPLoopPhiRecipe>(value);
      if (!phi || &phi->loop() != &loop_ || phi->role() != Role::kPrevious) return true;
      const VPRecipe* next = phi->next()->def();
      return !next || !loop_.Contains(next) || done.contains(next);
    };
    for (const VPRecipe* recipe : recipes_) {
      const bool is_own_phi = recipe->Has(kPhi) && recipe->parent() == loop_.entry();
      Require(is_own_phi || llvm::all_of(recipe->operands().drop_back(recipe->Is(Opcode::kLoopPhi)),
                                         is_ready),
              recipe, "it uses the previous value of a phi before the next is known");
      done.insert(recipe);
    }
    const LoopAttributes& loop = loop_.loop();
    Require(loop.max_lanes == 0 || loop.lanes().getKnownMinValue() <= loop.max_lanes,
            recipes_.back(), "its loop has more lanes than a dependence allows");
  }

  void CheckExitTests() {
    for (const VPRecipe* recipe : ExitTests(loop_)) {
      Require(!recipe->MayTrap() || IsUniform(recipe->operands()) ||
                  llvm::is_contained({Access::kAhead, Access::kTable},
                                     recipe->Get<Access>(Attr::kAccess)),
              recipe, "it comes before an exit, and could trap in the lanes after that");
    }
  }

  void CheckTailMask() {
    if (!loop_.loop().folded || !loop_.iterate() || MayOverrun(loop_)) return;
    llvm::SmallVector<const VPValue*> actives;
    for (const VPRecipe* user : loop_.canonical_iv()->users()) {
      const Pattern is_active =
          ICmp(Predicate::kUlt, Exactly(loop_.canonical_iv()), Exactly(loop_.iterate()->limit()));
      if (user->num_results() == 1 && Match(user->result(), is_active))
        actives.push_back(user->result());
    }
    for (const VPRecipe* recipe : recipes_) {
      const std::optional<const VPValue*> lanes = LanesThatCount(*recipe);
      auto excludes_tail = [&](const VPValue* active) {
        return Implies(*lanes, active, /*if_unsure=*/true);
      };
      Require(!lanes || (*lanes && IsZero(*lanes)) || llvm::any_of(actives, excludes_tail), recipe,
              "its loop is folded, so it must leave out the lanes past the limit");
    }
  }

  // The mask of the lanes in which a recipe has an effect, or nothing if further lanes do no harm.
  std::optional<const VPValue*> LanesThatCount(const VPRecipe& recipe) const {
    if (const auto* phi = dyn_cast<VPLoopPhiRecipe>(&recipe); phi && &phi->loop() == &loop_) {
      const VPRecipe* step = phi->next()->def();
      if (phi->role() == Role::kCounter) return CountedMask(*phi);
      if (phi->role() == Role::kSelected) return step->operand(0);
      if (phi->role() != Role::kReduction && phi->role() != Role::kOrdered) return std::nullopt;
      const VPValue* identity =
          IdentityOf(phi->combiner(), phi->result()->scalar_type(), step->flags(), phi->plan());
      const VPValue* term = step->operand(step->operand(0) == phi->result());
      VPValue* mask = nullptr;
      Match(term, Select(Bind(mask), Any(), Exactly(identity)));
      return term == identity ? std::nullopt : std::optional(mask);
    }
    if (IsUniform(recipe.operands())) return std::nullopt;
    if (recipe.Is(Opcode::kAny) || recipe.Is(Opcode::kExitIf)) return recipe.operand(0);
    return recipe.MayTrap() || recipe.AccessesMemory() ? std::optional(recipe.mask())
                                                       : std::nullopt;
  }

  void CheckAccessForms() {
    for (const VPRecipe* recipe : recipes_) {
      const auto* access = dyn_cast<VPMemoryRecipe>(recipe);
      if (!access) continue;
      Require(access->access().has_value(), access, "it needs an {access}");
      Require(access->access() != Access::kDivided || CanStayDivided(*access, loop_), access,
              "it cannot be divided in vectors of this length");
    }
  }

  VPRegionBlock& loop_;
  const Shapes& shapes_;
  const llvm::SmallVector<VPRecipe*, 0> recipes_;
  std::optional<Flaw> flaw_;
};

}  // namespace

std::optional<Flaw> CheckProperties(VPRegionBlock& loop, const Shapes& shapes) {
  return PropertyRules(loop, shapes).Run();
}

}  // namespace vplan
