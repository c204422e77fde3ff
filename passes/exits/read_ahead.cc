#include "passes/exits/read_ahead.h"

#include "passes/support/rewriting.h"
#include "passes/support/table_guard.h"
#include "vplan/analysis/access_forms.h"
#include "vplan/analysis/exits.h"
#include "vplan/analysis/shapes.h"
#include "vplan/analysis/spine.h"

namespace vplan {
namespace {

// Records with more fields leave too few lanes in a vector.
constexpr uint64_t kMaxFactor = 4;

// A lane in which the division would trap lies after the exit, so any quotient will do for it.
void MakeSafe(VPRecipe& division) {
  VPBuilder builder = VPBuilder::Before(&division);
  VPValue* dividend = builder.Freeze(division.operand(0));
  VPValue* divisor = builder.Freeze(division.operand(1));
  VPValue* traps = builder.Compare(Predicate::kEq, divisor, builder.Int(divisor, 0));
  if (division.Is(Opcode::kSDiv) || division.Is(Opcode::kSRem)) {
    VPValue* least = builder.plan().GetInt(llvm::APInt::getSignedMinValue(dividend->bits()));
    VPValue* is_least = builder.Compare(Predicate::kEq, dividend, least);
    VPValue* negates = builder.Compare(Predicate::kEq, divisor, builder.Int(divisor, -1));
    traps = builder.Or(traps, builder.And(is_least, negates));
  }
  division.SetOperand(0, dividend);
  division.SetOperand(1, builder.Select(traps, builder.Int(divisor, 1), divisor));
  division.SetMask(nullptr);
  division.set_flags(kSafe);
}

// A small table of bytes is read whole before the loop, if the source is sure to read one of them.
bool MarkLookup(VPMemoryRecipe& load, const Skeleton& skeleton, const PassContext& context) {
  const std::optional<TableLookup> lookup = TableLookup::Of(load);
  if (!lookup || load.data()->bits() != 8 || load.mask() || load.access() || !context.read_ahead ||
      load.plan().info().hints.exact_accesses || MayBeOverwritten(load, *skeleton.loop) ||
      !RunsBeforeExits(load, *skeleton.loop))
    return false;
  const int64_t entries =
      std::max<int64_t>(llvm::PowerOf2Ceil(lookup->EntriesNeeded(Ranges(load.plan()))), 2);
  if (entries > InfoOf(Attr::kEntries).most) return false;
  if (lookup->bytes.empty()) RequireTableInPage(load, entries, skeleton);
  load.Set(Attr::kAccess, Access::kTable);
  load.Set(Attr::kEntries, entries);
  return true;
}

std::optional<Refusal> Mark(VPRecipe& recipe, const Skeleton& skeleton,
                            const PassContext& context) {
  const std::vector subjects = {Subject::Of(recipe)};
  if (!recipe.MayRead()) {
    return Refusal{"an exit depends on {0}, which could trap in iterations after the exit",
                   subjects};
  }
  if (MarkLookup(cast<VPMemoryRecipe>(recipe), skeleton, context)) return std::nullopt;
  const VPInductionRecipe* walk = WalkOf(recipe, *skeleton.loop);
  const int64_t bytes = cast<VPMemoryRecipe>(recipe).element_bytes();
  const uint64_t stride = walk ? AsInteger(walk->step())->abs().getZExtValue() : 0;
  if (!walk && ChildAround(recipe, *skeleton.loop)) {
    return Refusal{
        "an exit depends on {0} in an inner loop, which could fault in iterations after the exit",
        subjects};
  }
  if (!walk || recipe.result()->bits() != 8 * bytes || !llvm::isPowerOf2_64(bytes) ||
      stride % bytes != 0 || stride > kMaxFactor * bytes) {
    return Refusal{
        "an exit depends on {0}, which does not walk an array in small steps and could "
        "fault in iterations after the exit",
        subjects};
  }
  if (recipe.mask()) {
    return Refusal{
        "an exit depends on {0}, which runs only under a condition and could fault in "
        "iterations after the exit",
        subjects};
  }
  if (recipe.plan().info().hints.exact_accesses) {
    return Refusal{"{0} would read past the exit, which a sanitizer or memory tags forbid",
                   subjects};
  }
  if (!context.read_ahead) {
    return Refusal{"{0} would read past the exit, and reading ahead is turned off", subjects};
  }
  if (recipe.Get(Attr::kAlign) < bytes) {
    VPBuilder guards = skeleton.InGuards();
    VPValue* address = guards.Cast(Opcode::kPtrToInt, walk->start(), recipe.plan().index_type());
    skeleton.Require(guards.Compare(Predicate::kEq,
                                    guards.Binary(Opcode::kAnd, address, guards.Index(bytes - 1)),
                                    guards.Index(0)),
                     "no element read at " + PositionOf(recipe) + " lies in two pages");
  }
  recipe.Set(Attr::kAccess, Access::kAhead);
  return std::nullopt;
}

}  // namespace

PassResult ReadAhead(const Skeleton& skeleton, const PassContext& context) {
  if (!skeleton.HasEarlyExit()) return PassResult::Unchanged();
  const Shapes shapes(*skeleton.loop);
  for (VPRecipe* recipe : ExitTests(*skeleton.loop)) {
    const bool is_uniform =
        llvm::all_of(recipe->operands(), [&](VPValue* value) { return shapes.IsUniform(value); });
    // Only what the first lane runs too is sure to end.
    if (recipe->Is(Opcode::kAny) && !is_uniform) {
      return Refusal{
          "an exit depends on an inner loop whose length varies, and which need not end in "
          "iterations after the exit"};
    }
    if (!recipe->MayTrap() || is_uniform) continue;
    if (recipe->Has(kElementwise) && !recipe->Is(Opcode::kCall)) {
      MakeSafe(*recipe);
    } else if (std::optional<Refusal> refusal = Mark(*recipe, skeleton, context)) {
      return *refusal;
    }
  }
  return PassResult::Changed();
}

}  // namespace vplan
