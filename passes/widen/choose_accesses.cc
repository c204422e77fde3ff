#include "passes/widen/choose_accesses.h"

#include <cmath>
#include <map>

#include "passes/support/rewriting.h"
#include "passes/support/table_guard.h"
#include "vplan/analysis/access_forms.h"
#include "vplan/analysis/ranges.h"
#include "vplan/analysis/shapes.h"
#include "vplan/analysis/spine.h"
#include "vplan/ir/pattern.h"
#include "vplan/ir/skeleton.h"
#include "vplan/target/probe.h"

namespace vplan {
namespace {

class AccessChooser {
 public:
  AccessChooser(VPRegionBlock& loop, const PassContext& context)
      : loop_(loop),
        target_(context.target),
        may_read_ahead_(context.read_ahead && !loop.plan().info().hints.exact_accesses),
        shapes_(loop),
        vf_(loop.loop().vf) {}

  bool Run() {
    bool changed = false;
    std::map<int64_t, std::vector<VPMemoryRecipe*>> groups;
    for (VPRecipe* recipe : RecipesIn(loop_)) {
      if (recipe->Get<Access>(Attr::kAccess) == Access::kDivided &&
          !CanStayDivided(*cast<VPMemoryRecipe>(recipe), loop_)) {
        recipe->Remove(Attr::kAccess);
        recipe->Remove(Attr::kDivisor);
      }
      if (recipe->HasAttr(Attr::kAccess)) continue;
      if (auto* memory = dyn_cast<VPMemoryRecipe>(recipe)) {
        if (memory->record_group()) groups[*memory->record_group()].push_back(memory);
        if (!ChooseTable(*memory)) memory->Set(Attr::kAccess, Choose(*memory));
      } else if (recipe->Is(Opcode::kCall)) {
        recipe->Set(Attr::kAccess,
                    FindVariant(*recipe, vf_) ? Access::kConsecutive : Access::kReplicate);
      } else {
        continue;
      }
      changed = true;
    }
    for (const auto& [id, members] : groups) ConsiderGroup(members);
    return changed;
  }

 private:
  VPType Vector(const VPValue* value) const { return VPType::Vector(value->scalar_type(), vf_); }
  VPType Lanes(const VPValue* value) const { return VPType::Lanes(value->scalar_type(), vf_); }
  VPType MaskType() const { return VPType::Vector(loop_.plan().mask_type(), vf_); }

  // One that all lanes share becomes a branch, in `skip-idle-work`.
  bool HasLaneMask(const VPMemoryRecipe& memory) const {
    return memory.mask() &&
           (!shapes_.IsUniform(memory.mask()) || loop_.plan().info().hints.optimize_size);
  }

  bool CanMask(const VPMemoryRecipe& memory) const {
    return target_.Supports(memory.MayRead() ? Feature::kMaskedLoad : Feature::kMaskedStore,
                            Vector(memory.data()));
  }

  bool ChooseTable(VPMemoryRecipe& load) {
    const std::optional<TableLookup> lookup = TableLookup::Of(load);
    if (!lookup || vf_.isScalable() || !load.IsPacked() || shapes_.IsUniform(load.address()))
      return false;
    if (!ranges_) ranges_.emplace(loop_.plan());
    const uint64_t needed = lookup->EntriesNeeded(*ranges_);
    const uint64_t most = InfoOf(Attr::kEntries).most;
    for (uint64_t entries = llvm::PowerOf2Ceil(std::max<uint64_t>(needed, 2)); entries <= most;
         entries *= 2) {
      if (!SuitsShuffles(load, entries, entries < 2 * needed)) continue;
      if (lookup->bytes.empty() && !CanLoadWhole(load, entries)) return false;
      load.Set(Attr::kAccess, Access::kTable);
      load.Set(Attr::kEntries, entries);
      return true;
    }
    return false;
  }

  bool CanLoadWhole(const VPMemoryRecipe& load, int64_t entries) const {
    const std::optional<Section> section = Section::Around(loop_);
    const VPType table =
        VPType::Vector(load.data()->scalar_type(), llvm::ElementCount::getFixed(entries));
    if (!section || !may_read_ahead_ || !target_.Supports(Feature::kReadAhead, table) ||
        !OnSpine(load, loop_) || section->HasEarlyExit() || MayBeOverwritten(load, loop_) ||
        (load.mask() && !Match(load.mask(), ICmp(Predicate::kUlt, Exactly(loop_.canonical_iv()),
                                                 Exactly(section->limit()))))) {
      return false;
    }
    RequireTableInPage(load, entries, *section);
    return true;
  }

  // A table of many registers takes a shuffle for each, which may still beat a load for each lane.
  bool SuitsShuffles(const VPMemoryRecipe& load, unsigned entries, bool may_be_long) const {
    const VPType table =
        VPType::Vector(load.data()->scalar_type(), llvm::ElementCount::getFixed(entries));
    if (target_.Supports(Feature::kPermute, table)) return true;
    const VPType indices = VPType::Vector(loop_.plan().IntType(load.data()->bits()), vf_);
    return may_be_long && load.data()->bits() == 8 &&
           Probe(Opcode::kPermute, {table, indices}, Vector(load.data())).On(target_).Throughput() <
               PriceOf(load, Access::kReplicate).Throughput() / 2;
  }

  Access Choose(const VPMemoryRecipe& memory) const {
    if (shapes_.IsUniform(memory.address())) return Access::kUniform;
    if (!memory.IsPacked()) return Access::kReplicate;
    if (shapes_.Of(memory.address()) == Shape::kStrided &&
        (!HasLaneMask(memory) || CanMask(memory))) {
      const llvm::APInt* step = AsInteger(cast<VPInductionRecipe>(memory.address()->def())->step());
      if (step && step->abs() == memory.element_bytes()) {
        return step->isNegative() ? Access::kReverse : Access::kConsecutive;
      }
    }
    const bool can_gather = target_.Supports(
        memory.MayRead() ? Feature::kGather : Feature::kScatter, Vector(memory.data()));
    if (!can_gather) return Access::kReplicate;
    if (vf_.isScalable()) return Access::kGather;
    return PriceOf(memory, Access::kGather).Throughput() <
                   PriceOf(memory, Access::kReplicate).Throughput()
               ? Access::kGather
               : Access::kReplicate;
  }

  Price PriceOf(const VPMemoryRecipe& memory, Access access) const {
    const VPValue* data = memory.data();
    const VPValue* address = memory.address();
    const bool masked = memory.mask() != nullptr;
    if (access == Access::kGather) {
      return (memory.MayRead() ? Probe(Opcode::kGather, Vector(address), Vector(data))
                               : Probe(Opcode::kScatter, {Vector(data), Vector(address)}, {}))
          .Masked(MaskType(), masked)
          .On(target_);
    }
    Price price = (memory.MayRead() ? Probe(Opcode::kLoad, Lanes(address), Lanes(data))
                                    : Probe(Opcode::kStore, {Lanes(data), Lanes(address)}, {}))
                      .Masked(VPType::Lanes(loop_.plan().mask_type(), vf_), masked)
                      .On(target_);
    price += (memory.MayRead() ? Probe(Opcode::kPack, Lanes(data), Vector(data))
                               : Probe(Opcode::kUnpack, Vector(data), Lanes(data)))
                 .On(target_);
    if (!IsScalarIndexed(address))
      price += Probe(Opcode::kUnpack, Vector(data), Lanes(data)).On(target_);
    return price;
  }

  // Whether each lane's address can be had without taking it out of a vector.
  bool IsScalarIndexed(const VPValue* address) const {
    if (const VPRecipe* gep = DefinedBy(address, Opcode::kGep)) address = gep->operand(1);
    if (address->def() && address->def()->Has(kCast)) address = address->def()->operand(0);
    return shapes_.Of(address) != Shape::kVarying ||
           (DefinedBy(address, Opcode::kLoad) && address->HasOneUse());
  }

  void ConsiderGroup(llvm::ArrayRef<VPMemoryRecipe*> members) const {
    const VPMemoryRecipe& first = *members.front();
    const int64_t factor = first.fields();
    const bool has_gaps = static_cast<int64_t>(members.size()) < factor;
    const bool needs_mask = HasLaneMask(first) || (has_gaps && first.MayWrite());
    if (!llvm::all_of(members, std::mem_fn(&VPMemoryRecipe::IsPacked)) ||
        (needs_mask && !CanMask(first)))
      return;

    Price separate;
    llvm::SmallVector<VPType> values;
    llvm::SmallVector<int> fields;
    for (const VPMemoryRecipe* member : members) {
      separate += PriceOf(*member, *member->access());
      values.push_back(Vector(member->data()));
      fields.push_back(member->field());
    }
    const VPType address = first.address()->type();
    if (first.MayWrite()) values.push_back(address);
    Probe group = first.MayRead() ? Probe(Opcode::kLoadGroup, address, values)
                                  : Probe(Opcode::kStoreGroup, values, {});
    llvm::sort(fields);
    group.recipe().set_list(fields);
    group.recipe().Set(Attr::kFields, factor);
    const double together = group.Masked(MaskType(), HasLaneMask(first)).On(target_).Throughput();
    // A full group may lose its shuffles later, to `widen-records`.
    const bool is_full = !needs_mask && !has_gaps && std::isfinite(together);
    if (!is_full && together > separate.Throughput()) return;
    for (VPMemoryRecipe* member : members) member->Set(Attr::kAccess, Access::kInterleaved);
  }

  VPRegionBlock& loop_;
  const Target& target_;
  const bool may_read_ahead_;
  const Shapes shapes_;
  const llvm::ElementCount vf_;
  std::optional<Ranges> ranges_;
};

}  // namespace

PassResult ChooseAccesses(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (VPRegionBlock* loop : plan.VectorLoops()) {
    if (!loop->loop().widened) changed |= AccessChooser(*loop, context).Run();
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
