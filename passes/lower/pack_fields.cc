#include "passes/lower/pack_fields.h"

#include "llvm/ADT/Sequence.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/support/records.h"

namespace vplan {
namespace {

// How many fields fit the lanes from which all of them are truncated. 1 if there are none.
int FieldsPerLane(const VPMemoryRecipe& store) {
  unsigned wide = 0;
  for (const VPValue* field : store.stored_values()) {
    if (DefinedBy(field, Opcode::kBroadcast) && field->scalar_type()->isIntegerTy()) continue;
    const VPRecipe* trunc = DefinedBy(field, Opcode::kTrunc);
    if (!trunc || (wide != 0 && wide != trunc->operand(0)->bits())) return 1;
    wide = trunc->operand(0)->bits();
  }
  const bool fits = llvm::isPowerOf2_32(wide) && wide <= kIndexBits &&
                    store.fields() * store.data()->bits() % wide == 0;
  return fits ? static_cast<int>(wide / store.data()->bits()) : 1;
}

Price PriceWithTruncations(const VPMemoryRecipe& store, const Target& target) {
  Price price = target.PriceOf(store);
  for (const VPValue* field : store.stored_values()) {
    if (DefinedBy(field, Opcode::kTrunc) && field->HasOneUse())
      price += target.PriceOf(*field->def());
  }
  return price;
}

// What it builds in vain is left dead.
bool Pack(VPMemoryRecipe& store, const Target& target) {
  const bool is_whole = !store.mask() && std::ssize(store.list()) == store.fields();
  const int count = is_whole && store.data()->type().lanes.isFixed() ? FieldsPerLane(store) : 1;
  if (count == 1) return false;
  const unsigned first_id = store.plan().NewRecipeId();
  VPBuilder builder = VPBuilder::Before(&store);
  llvm::SmallVector<VPValue*> operands;
  for (auto rest = store.stored_values(); !rest.empty(); rest = rest.drop_front(count))
    operands.push_back(RecordOf(rest.take_front(count), builder));
  const int fields = static_cast<int>(operands.size());
  operands.push_back(store.address());
  VPRecipe* packed = builder.Create(fields == 1 ? Opcode::kStore : Opcode::kStoreGroup, operands);
  for (const Attr kept : {Attr::kAlign, Attr::kAliasClass}) {
    if (store.HasAttr(kept)) packed->Set(kept, store.Get(kept));
  }
  packed->set_metadata(store.metadata());
  if (fields > 1) {
    packed->Set(Attr::kFields, fields);
    packed->set_list(llvm::to_vector(llvm::seq(fields)));
  }
  Price added;
  for (const VPRecipe& recipe : *store.parent()) {
    if (recipe.id() > first_id && !recipe.Is(Opcode::kBroadcast)) added += target.PriceOf(recipe);
  }
  const bool pays = added.Throughput() < PriceWithTruncations(store, target).Throughput();
  (pays ? &store : packed)->Erase();
  return pays;
}

}  // namespace

PassResult PackFields(VPlan& plan, const PassContext& context) {
  bool changed = false;
  bool tried = false;
  for (const VPRegionBlock* loop : plan.VectorLoops()) {
    for (VPRecipe* recipe : RecipesIn(*loop)) {
      if (!recipe->Is(Opcode::kStoreGroup)) continue;
      tried = true;
      changed |= Pack(*cast<VPMemoryRecipe>(recipe), context.target);
    }
  }
  if (tried) changed |= RemoveDeadRecipes(plan, context).changed();
  return PassResult::Changed(changed);
}

}  // namespace vplan
