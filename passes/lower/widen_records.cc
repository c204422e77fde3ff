#include "passes/lower/widen_records.h"

#include <map>

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/Intrinsics.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

constexpr int kMaxLanes = 256;
constexpr int kMaxDepth = 64;

// A vector per field, or null for a gap. The first field is no gap.
using Fields = std::vector<VPValue*>;

auto Present(const Fields& fields) {
  return llvm::make_filter_range(fields, [](const VPValue* field) { return field != nullptr; });
}

// How well two values would go side by side.
int Likeness(const VPValue* a, const VPValue* b) {
  if (!a->def() || !b->def()) return a == b;
  return (a->def() == b->def()) + (a->def()->opcode() == b->def()->opcode());
}

std::optional<Opcode> Opposite(Opcode opcode) {
  switch (opcode) {
      // clang-format off
    case Opcode::kAdd: return Opcode::kSub;
    case Opcode::kSub: return Opcode::kAdd;
    case Opcode::kFAdd: return Opcode::kFSub;
    case Opcode::kFSub: return Opcode::kFAdd;
    default: return std::nullopt;
      // clang-format on
  }
}

class RecordWidener {
 public:
  RecordWidener(VPMemoryRecipe& store, const Target& target)
      : store_(store),
        target_(target),
        builder_(VPBuilder::Before(&store)),
        factor_(store.fields()),
        lanes_(factor_ * store.data()->type().lanes.getFixedValue()) {}

  // What it builds in vain is left dead.
  bool Run() {
    if (lanes_ > kMaxLanes) return false;
    const unsigned first_id = store_.plan().NewRecipeId();
    Fields fields(factor_);
    for (auto [field, value] : llvm::zip(store_.list(), store_.stored_values()))
      fields[field] = value;
    VPValue* records = Interleaved(fields, kMaxDepth);
    VPRecipe* wide = records ? WideAccess(store_, records, builder_) : nullptr;
    if (!wide) return false;

    Price added;
    for (const VPRecipe& recipe : *store_.parent()) {
      if (recipe.id() > first_id && !IsInvariant(recipe)) added += target_.PriceOf(recipe);
    }
    const bool pays = added.Throughput() < PriceOfReplaced().Throughput();
    (pays ? &store_ : wide)->Erase();
    return pays;
  }

 private:
  bool IsInvariant(const VPRecipe& recipe) const {
    const VPRegionBlock& loop = *store_.parent()->EnclosingLoop();
    return recipe.IsPure() && llvm::all_of(recipe.operands(), [&](const VPValue* operand) {
             return !loop.Defines(operand) ||
                    (DefinedBy(operand, Opcode::kBuild) && IsInvariant(*operand->def()));
           });
  }

  // The store, and all that only it needs.
  Price PriceOfReplaced() const {
    llvm::DenseSet<const VPRecipe*> dead = {&store_};
    Price price = target_.PriceOf(store_);
    for (const VPRecipe& recipe :
         llvm::reverse(llvm::make_range(store_.parent()->begin(), store_.getIterator()))) {
      const bool dies =
          recipe.HasUsedResult() && llvm::all_of(recipe.results(), [&](const VPValue* result) {
            return llvm::all_of(result->users(),
                                [&](const VPRecipe* user) { return dead.contains(user); });
          });
      if (dies && dead.insert(&recipe).second) price += target_.PriceOf(recipe);
    }
    return price;
  }

  VPType WideType(const VPValue* field) const {
    return VPType::Vector(field->scalar_type(), llvm::ElementCount::getFixed(lanes_));
  }

  VPValue* Shuffle(llvm::ArrayRef<VPValue*> sources,
                   llvm::function_ref<int(int record, int field)> pick, VPBuilder& builder) const {
    llvm::SmallVector<int> lanes;
    for (int lane = 0; lane < lanes_; ++lane) lanes.push_back(pick(lane / factor_, lane % factor_));
    return builder.Shuffle(sources, lanes);
  }

  VPValue* Repeat(llvm::ArrayRef<VPValue*> scalars, VPBuilder& builder) const {
    if (llvm::all_equal(scalars))
      return builder.Broadcast(scalars.front(), WideType(scalars.front()).lanes);
    VPValue* record = builder.Value(
        Opcode::kBuild, scalars,
        VPType::Vector(scalars.front()->scalar_type(), llvm::ElementCount::getFixed(factor_)));
    return Shuffle(record, [](int, int field) { return field; }, builder);
  }

  // A consecutive access to all that `group` covers, or null. `data` is null for a load.
  VPRecipe* WideAccess(const VPMemoryRecipe& group, VPValue* data, VPBuilder& builder) const {
    const VPType type = WideType(group.data());
    VPValue* mask = group.mask()
                        ? Shuffle(
                              group.mask(), [](int record, int) { return record; }, builder)
                        : nullptr;
    const bool reads_gaps = !data && !mask && group.list().back() == factor_ - 1;
    if (!reads_gaps && std::ssize(group.list()) < factor_) {
      llvm::SmallVector<VPValue*> present;
      for (int field = 0; field < factor_; ++field)
        present.push_back(builder.plan().GetBool(llvm::is_contained(group.list(), field)));
      mask = builder.And(Repeat(present, builder), mask);
    }
    if (mask && !target_.Supports(data ? Feature::kMaskedStore : Feature::kMaskedLoad, type))
      return nullptr;
    VPRecipe* wide = data ? builder.Create(Opcode::kStore, {data, group.address()})
                          : builder.Create(Opcode::kLoad, group.address(), type);
    wide->SetMask(mask);
    wide->Set(Attr::kAlign, group.Get(Attr::kAlign));
    if (group.HasAttr(Attr::kAliasClass))
      wide->Set(Attr::kAliasClass, group.Get(Attr::kAliasClass));
    wide->set_metadata(group.metadata());
    return wide;
  }

  VPValue* Interleaved(const Fields& fields, int depth) {
    if (auto found = built_.find(fields); found != built_.end()) return found->second;
    VPValue* first = fields.front();
    auto is_alike = [&](const VPValue* field) {
      return field->type() == first->type() && field->def();
    };
    store_.plan().Spend(1);
    if (depth == 0 || store_.plan().OutOfBudget() || !llvm::all_of(Present(fields), is_alike))
      return nullptr;
    auto all = [&](auto holds) { return llvm::all_of(Present(fields), holds); };
    VPValue* wide = nullptr;
    if (all([](const VPValue* field) { return DefinedBy(field, Opcode::kBroadcast); })) {
      llvm::SmallVector<VPValue*> scalars;
      for (const VPValue* field : fields)
        scalars.push_back((field ? field : first)->def()->operand(0));
      wide = Repeat(scalars, builder_);
    } else if (first->def()->Is(Opcode::kLoadGroup) &&
               first->def()->Get(Attr::kFields) == factor_ &&
               all([&](const VPValue* field) { return field->def() == first->def(); })) {
      wide = FromGroup(fields);
    } else if (all([&](const VPValue* field) { return field == first; })) {
      wide = FromOneValue(fields, depth);
    } else {
      wide = FromOperations(fields, depth);
    }
    return built_[fields] = wide;
  }

  // Work that all fields share is done on whole records too, if it starts from the same group.
  VPValue* FromOneValue(const Fields& fields, int depth) {
    VPValue* value = fields.front();
    VPValue* wide = value->def()->Has(kCast) ? FromOperations(fields, depth) : nullptr;
    return wide ? wide : Shuffle(value, [](int record, int) { return record; }, builder_);
  }

  VPValue* FromGroup(const Fields& fields) {
    auto& group = *cast<VPMemoryRecipe>(fields.front()->def());
    if (group.parent() != store_.parent() || !llvm::all_equal(group.ResultTypes())) return nullptr;
    VPRecipe*& load = loads_[&group];
    VPBuilder before = VPBuilder::Before(&group);
    if (!load) load = WideAccess(group, nullptr, before);
    if (!load) return nullptr;
    llvm::SmallVector<int> sources;
    for (auto [field, value] : llvm::enumerate(fields)) {
      const auto results = llvm::to_vector(group.results());
      sources.push_back(value ? group.list()[llvm::find(results, value) - results.begin()] : field);
    }
    if (llvm::equal(sources, llvm::seq(factor_))) return load->result();
    return Shuffle(
        load->result(), [&](int record, int field) { return record * factor_ + sources[field]; },
        builder_);
  }

  // Takes each field from `b` if `picks_b` says so, and else from `a`.
  VPValue* Blend(VPValue* a, VPValue* b, const Fields& fields,
                 llvm::function_ref<bool(const VPValue*)> picks_b) {
    return Shuffle(
        {a, b},
        [&](int record, int field) {
          return record * factor_ + field + (fields[field] && picks_b(fields[field]) ? lanes_ : 0);
        },
        builder_);
  }

  VPValue* FromOperations(const Fields& fields, int depth) {
    auto is_negation = [](const VPValue* field) {
      return DefinedBy(field, Opcode::kFNeg) != nullptr;
    };
    if (llvm::any_of(Present(fields), is_negation) && !llvm::all_of(Present(fields), is_negation)) {
      Fields plain = fields;
      for (VPValue*& field : plain) {
        if (field && is_negation(field)) field = field->def()->operand(0);
      }
      VPValue* wide = Interleaved(plain, depth - 1);
      return wide ? Blend(wide, builder_.Value(Opcode::kFNeg, wide, wide->type()), fields,
                          is_negation)
                  : nullptr;
    }

    const VPRecipe& model = *fields.front()->def();
    if (!model.Has(kElementwise) || !model.IsPure() || model.mask()) return nullptr;
    const std::optional<Opcode> opposite = Opposite(model.opcode());
    std::vector<Fields> operands(model.num_operands(), Fields(factor_));
    Flags flags = model.flags();
    for (auto [index, field] : llvm::enumerate(fields)) {
      if (!field) continue;
      const VPRecipe& recipe = *field->def();
      if ((!recipe.Is(model.opcode()) && recipe.opcode() != opposite) ||
          recipe.attributes() != model.attributes() || !recipe.IsPure()) {
        return nullptr;
      }
      flags &= recipe.flags();
      for (unsigned i = 0; i < model.num_operands(); ++i) operands[i][index] = recipe.operand(i);
      const bool commutes =
          recipe.Has(kCommutative) || recipe.Get(Attr::kIntrinsic) == llvm::Intrinsic::fmuladd;
      auto likeness = [&](unsigned first) {
        return Likeness(model.operand(0), recipe.operand(first)) +
               Likeness(model.operand(1), recipe.operand(1 - first));
      };
      if (commutes && likeness(1) > likeness(0)) std::swap(operands[0][index], operands[1][index]);
    }
    llvm::SmallVector<VPValue*> inputs;
    for (const Fields& operand : operands) {
      const bool is_scalar = operand.front()->type().IsScalar();
      inputs.push_back(!is_scalar                          ? Interleaved(operand, depth - 1)
                       : llvm::all_equal(Present(operand)) ? operand.front()
                                                           : nullptr);
      if (!inputs.back()) return nullptr;
    }
    // A gap may hold poison, which only a divisor would mind; and that is a constant.
    VPRecipe* wide = builder_.Insert(model.CloneWith(inputs, WideType(fields.front())));
    wide->set_flags(flags);
    auto differs = [&](const VPValue* field) { return !field->def()->Is(model.opcode()); };
    if (llvm::none_of(Present(fields), differs)) return wide->result();
    return Blend(wide->result(), builder_.Binary(*opposite, inputs[0], inputs[1], flags), fields,
                 differs);
  }

  VPMemoryRecipe& store_;
  const Target& target_;
  VPBuilder builder_;
  const int factor_;
  const int lanes_;
  std::map<Fields, VPValue*> built_;
  llvm::DenseMap<const VPRecipe*, VPRecipe*> loads_;
};

}  // namespace

PassResult WidenRecords(VPlan& plan, const PassContext& context) {
  bool changed = false;
  bool tried = false;
  for (const VPRegionBlock* loop : plan.VectorLoops()) {
    if (loop->loop().vf.isScalable()) continue;
    for (VPRecipe* recipe : RecipesIn(*loop)) {
      if (!recipe->Is(Opcode::kStoreGroup)) continue;
      tried = true;
      changed |= RecordWidener(*cast<VPMemoryRecipe>(recipe), context.target).Run();
    }
  }
  if (tried) changed |= RemoveDeadRecipes(plan, context).changed();
  return PassResult::Changed(changed);
}

}  // namespace vplan
