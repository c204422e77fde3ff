#include "passes/support/records.h"

#include <map>
#include <set>

#include "llvm/ADT/SmallVectorExtras.h"

namespace vplan {
namespace {

// Poison in one field must not spread to the others.
VPValue* Extend(VPValue* field, llvm::Type* record, VPBuilder& builder) {
  const VPRecipe* trunc = DefinedBy(field, Opcode::kTrunc);
  if (trunc && trunc->operand(0)->bits() >= BitsOf(record)) {
    VPValue* low_bits =
        builder.plan().GetInt(llvm::APInt::getLowBitsSet(BitsOf(record), field->bits()));
    VPValue* wide = builder.Resize(trunc->operand(0), record, /*is_signed=*/false);
    return builder.Binary(Opcode::kAnd, builder.Freeze(wide), low_bits);
  }
  llvm::Type* integer = builder.plan().IntType(field->bits());
  return builder.Resize(builder.Cast(Opcode::kBitCast, builder.Freeze(field), integer), record,
                        /*is_signed=*/false);
}

// An induction stays one, since only that is known to have a stride.
VPValue* Moved(VPValue* address, int64_t bytes, VPBuilder& builder) {
  if (bytes == 0) return address;
  const auto* walk = DefinedBy<VPInductionRecipe>(address);
  VPValue* moved = builder.Gep(walk ? walk->start() : address, builder.Index(bytes));
  return walk ? builder.Induction(moved, walk->step(), walk->index()) : moved;
}

// An alias class that is apart from another only as far as each of `classes` is.
int64_t CommonClass(const std::set<int64_t>& classes, VPlan& plan) {
  if (classes.size() == 1) return *classes.begin();
  int64_t fresh = 0;
  for (const VPRecipe* recipe : RecipesIn(plan.root()))
    fresh = std::max(fresh, recipe->Get(Attr::kAliasClass) + 1);
  std::map<int64_t, llvm::SmallVector<Separation>> known;
  for (const auto& [pair, separation] : plan.info().separations) {
    fresh = std::max(fresh, pair.second + 1);
    if (classes.contains(pair.first)) known[pair.second].push_back(separation);
    if (classes.contains(pair.second) && pair.first != pair.second)
      known[pair.first].push_back(separation);
  }
  for (const auto& [other, separations] : known) {
    if (separations.size() == classes.size())
      plan.Separate(fresh, other, *llvm::min_element(separations));
  }
  return fresh;
}

// Gives `joined` what is true of each of the fields.
void Describe(VPRecipe& joined, llvm::ArrayRef<MemoryAccess> fields) {
  std::set<int64_t> classes;
  Flags flags = kSafe;
  for (const MemoryAccess& field : fields) {
    classes.insert(field.recipe->Find(Attr::kAliasClass).value_or(-1));
    flags &= field.recipe->flags();
  }
  if (!classes.contains(-1)) joined.Set(Attr::kAliasClass, CommonClass(classes, joined.plan()));
  joined.Set(Attr::kAlign, std::max<int64_t>(fields.front().recipe->Get(Attr::kAlign), 1));
  joined.set_flags(flags);
}

}  // namespace

VPValue* RecordOf(llvm::ArrayRef<VPValue*> fields, VPBuilder& builder) {
  unsigned bits = 0;
  for (const VPValue* field : fields) bits += field->bits();
  llvm::Type* type = builder.plan().IntType(bits);
  VPValue* record = nullptr;
  unsigned place = 0;
  for (VPValue* field : fields) {
    VPValue* wide = Extend(field, type, builder);
    wide = builder.Binary(Opcode::kShl, wide, builder.Int(wide, place));
    record = record ? builder.Binary(Opcode::kOr, record, wide) : wide;
    place += field->bits();
  }
  return record;
}

void JoinAccesses(llvm::ArrayRef<MemoryAccess> fields, const MemoryAccess& position) {
  VPBuilder builder = VPBuilder::Before(position.recipe);
  VPlan& plan = builder.plan();
  const int64_t low = fields.front().offset;
  VPRecipe* joined = nullptr;
  if (position.recipe->MayWrite()) {
    const auto values =
        llvm::map_to_vector(fields, [](const MemoryAccess& field) { return field.recipe->data(); });
    joined = builder.Create(Opcode::kStore,
                            {RecordOf(values, builder), fields.front().recipe->address()});
  } else {
    const int64_t bytes = fields.back().offset + fields.back().bytes - low;
    joined = builder.Create(Opcode::kLoad,
                            Moved(position.recipe->address(), low - position.offset, builder),
                            VPType::Scalar(plan.IntType(8 * bytes)));
    VPValue* record = joined->result();
    for (const MemoryAccess& field : fields) {
      VPValue* value = field.recipe->result();
      VPValue* bits =
          builder.From(*field.recipe)
              .Binary(Opcode::kLShr, record, builder.Int(record, 8 * (field.offset - low)));
      bits = builder.Resize(bits, plan.IntType(value->bits()), /*is_signed=*/false);
      value->ReplaceAllUsesWith(builder.Cast(Opcode::kBitCast, bits, value->scalar_type()));
    }
  }
  joined->SetMask(position.recipe->mask());
  Describe(*joined, fields);
  for (const MemoryAccess& field : fields) field.recipe->Erase();
}

}  // namespace vplan
