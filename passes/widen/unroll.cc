#include "passes/widen/unroll.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/Intrinsics.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

using Parts = llvm::SmallVector<VPValue*, 4>;

// Joins neighbours, then their results, and so on, which keeps the chain short.
VPValue* Tree(Parts values, llvm::function_ref<VPValue*(VPValue*, VPValue*)> join) {
  while (values.size() > 1) {
    Parts joined;
    for (size_t i = 0; i < values.size(); i += 2) {
      joined.push_back(i + 1 < values.size() ? join(values[i], values[i + 1]) : values[i]);
    }
    values = std::move(joined);
  }
  return values.front();
}

// `lanes` of the equal fixed vectors `pieces`, laid end to end, by shuffles of
// two at a time.
VPValue* PickLanes(VPBuilder& builder, llvm::ArrayRef<VPValue*> pieces, llvm::ArrayRef<int> lanes) {
  const int width = pieces.front()->type().lanes.getFixedValue();
  const int count = lanes.size();
  llvm::SmallVector<int> sources;
  for (const int lane : lanes) {
    if (lane >= 0 && !llvm::is_contained(sources, lane / width)) sources.push_back(lane / width);
  }
  if (sources.empty()) sources.push_back(0);
  llvm::sort(sources);

  VPValue* picked = nullptr;
  for (size_t first = 0; first < sources.size(); first += 2) {
    const auto pair = llvm::ArrayRef(sources).drop_front(first).take_front(2);
    llvm::SmallVector<int> from_pair(count, -1);
    llvm::SmallVector<int> blend(count);
    for (int i = 0; i < count; ++i) {
      const int* source = lanes[i] < 0 ? pair.end() : llvm::find(pair, lanes[i] / width);
      if (source != pair.end()) from_pair[i] = (source - pair.begin()) * width + lanes[i] % width;
      blend[i] = source != pair.end() ? count + i : i;
    }
    Parts vectors;
    for (const int source : pair) vectors.push_back(pieces[source]);
    const bool is_identity = llvm::equal(from_pair, llvm::seq(width));
    VPValue* next = is_identity ? vectors.front() : builder.Shuffle(vectors, from_pair);
    picked = picked ? builder.Shuffle({picked, next}, blend) : next;
  }
  return picked;
}

// A recipe with no rule stays whole: it gets the `concat` of its operands'
// parts, and its users take a `slice` each.
class Unroller {
 public:
  Unroller(VPRegionBlock& loop, const Target& target)
      : loop_(loop), target_(target), uf_(loop.loop().uf) {}

  bool Run();

 private:
  bool IsDivisible(const VPValue* value) const {
    return value->type().IsVector() && value->type().lanes.isKnownMultipleOf(uf_);
  }
  VPType PartType(const VPValue* value) const {
    return VPType::Vector(value->scalar_type(), value->type().lanes.divideCoefficientBy(uf_));
  }
  // The lanes of `value` that come before a part.
  VPValue* LanesBefore(VPBuilder& builder, const VPValue* value, unsigned part) const {
    return builder.Count(PartType(value).lanes.multiplyCoefficientBy(part));
  }
  // A value that is no vector is each of its parts.
  Parts PartsOf(VPValue* value);
  Parts PartsOf(llvm::ArrayRef<VPValue*> values);

  void KeepWhole(const VPValue* table);
  bool WantsSplit(const VPRecipe& recipe) const;
  bool Split(VPRecipe& recipe);
  void Rejoin(VPValue* whole);

  // Defines the result of `recipe` part by part.
  void Define(VPRecipe& recipe, llvm::function_ref<VPValue*(unsigned)> make);
  // A copy of `recipe` whose vector results are parts.
  VPRecipe* CopyOf(VPRecipe& recipe, llvm::ArrayRef<VPValue*> operands);
  // A copy for each part, after `adjust` has seen its operands.
  void CopyPerPart(VPRecipe& recipe, llvm::function_ref<void(unsigned, Parts&)> adjust = nullptr);
  void SplitAccess(VPMemoryRecipe& access);
  void SplitCounter(VPRecipe& recipe);
  void SplitPack(VPRecipe& pack);
  bool SplitSplice(VPRecipe& splice);
  bool SplitLaneMove(VPRecipe& recipe);
  // The scalar that `recipe` makes of a vector, or null if there is no rule.
  VPValue* Collapse(VPRecipe& recipe);
  VPValue* FindActiveLane(VPRecipe& recipe);

  VPRegionBlock& loop_;
  const Target& target_;
  const unsigned uf_;
  llvm::DenseMap<const VPValue*, Parts> parts_;
  llvm::DenseSet<const VPRecipe*> whole_;
};

Parts Unroller::PartsOf(VPValue* value) {
  if (!value->type().IsVector()) return Parts(uf_, value);
  Parts& parts = parts_[value];
  if (!parts.empty()) return parts;
  VPBuilder builder = VPBuilder::After(value->def());
  if (const VPRecipe* broadcast = DefinedBy(value, Opcode::kBroadcast)) {
    parts.assign(uf_, builder.Broadcast(broadcast->operand(0), PartType(value).lanes));
  }
  while (parts.size() < uf_) {
    parts.push_back(
        builder.Value(Opcode::kSlice, value, PartType(value), {{Attr::kPart, parts.size()}}));
  }
  return parts;
}

Parts Unroller::PartsOf(llvm::ArrayRef<VPValue*> values) {
  Parts all;
  for (VPValue* value : values) all.append(PartsOf(value));
  return all;
}

void Unroller::KeepWhole(const VPValue* table) {
  if (!table->type().IsVector() || loop_.Defines(table) || table->def()->Has(kPinned)) return;
  if (!whole_.insert(table->def()).second) return;
  for (const VPValue* operand : table->def()->operands()) KeepWhole(operand);
}

bool Unroller::WantsSplit(const VPRecipe& recipe) const {
  Parts vectors(recipe.operands().drop_front(recipe.Is(Opcode::kPermute)));
  llvm::append_range(vectors, recipe.results());
  llvm::erase_if(vectors, [](const VPValue* value) { return !value->type().IsVector(); });
  return !vectors.empty() && !whole_.contains(&recipe) &&
         llvm::all_of(vectors, [&](const VPValue* value) { return IsDivisible(value); });
}

void Unroller::Define(VPRecipe& recipe, llvm::function_ref<VPValue*(unsigned)> make) {
  Parts parts;
  for (unsigned part = 0; part < uf_; ++part) parts.push_back(make(part));
  parts_[recipe.result()] = std::move(parts);
}

VPRecipe* Unroller::CopyOf(VPRecipe& recipe, llvm::ArrayRef<VPValue*> operands) {
  llvm::SmallVector<VPType> types;
  for (const VPValue* result : recipe.results()) {
    types.push_back(result->type().IsVector() ? PartType(result) : result->type());
  }
  return recipe.parent()->Insert(recipe.getIterator(), recipe.CloneWith(operands, types));
}

void Unroller::CopyPerPart(VPRecipe& recipe, llvm::function_ref<void(unsigned, Parts&)> adjust) {
  for (unsigned part = 0; part < uf_; ++part) {
    Parts operands;
    for (VPValue* operand : recipe.operands()) operands.push_back(PartsOf(operand)[part]);
    if (adjust) adjust(part, operands);
    const VPRecipe* copy = CopyOf(recipe, operands);
    for (auto [from, to] : llvm::zip(recipe.results(), copy->results())) parts_[from].push_back(to);
  }
}

void Unroller::SplitAccess(VPMemoryRecipe& access) {
  VPBuilder builder = VPBuilder::Before(&access);
  const bool is_packed =
      access.mask() && (access.Is(Opcode::kCompressStore) || access.Is(Opcode::kExpandLoad));
  const int64_t bytes = access.element_bytes() * access.fields();
  VPValue* address = access.address();
  CopyPerPart(access, [&](unsigned part, Parts& operands) {
    if (part == 0) return;
    if (is_packed) {
      VPValue* count = builder.Value(Opcode::kCountActive, PartsOf(access.mask())[part - 1],
                                     VPType::Scalar(builder.plan().index_type()));
      address = builder.Gep(address, count, bytes);
    } else {
      address = builder.Gep(access.address(), LanesBefore(builder, access.data(), part), bytes);
    }
    operands[access.inputs().size() - 1] = address;
  });
}

// Later parts are the first plus an invariant, so a loop carries one vector for
// all.
void Unroller::SplitCounter(VPRecipe& recipe) {
  VPBuilder builder = VPBuilder::Before(&recipe);
  const VPValue* whole = recipe.result();
  const auto* induction = dyn_cast<VPInductionRecipe>(&recipe);
  const bool is_float = whole->scalar_type()->isFloatingPointTy();
  if (is_float && !recipe.HasFlags(kReassoc)) {
    CopyPerPart(recipe, [&](unsigned part, Parts& operands) {
      operands.back() = builder.Add(induction->index(), LanesBefore(builder, whole, part));
    });
    return;
  }
  VPRecipe* first = CopyOf(recipe, recipe.operands());
  first->DropFlags(kNuw | kNsw);
  VPValue* step = induction ? induction->step() : builder.Int(whole, 1);
  Define(recipe, [&](unsigned part) -> VPValue* {
    if (part == 0) return first->result();
    VPValue* lanes = LanesBefore(builder, whole, part);
    if (is_float) {
      lanes = builder.Cast(Opcode::kSIToFP, lanes, step->scalar_type());
      VPValue* offset = builder.Binary(Opcode::kFMul, lanes, step, recipe.flags());
      return builder.Binary(Opcode::kFAdd, first->result(), offset, recipe.flags());
    }
    VPValue* offset = builder.Mul(builder.Resize(lanes, step->scalar_type(), false), step);
    return whole->scalar_type()->isPointerTy() ? builder.Gep(first->result(), offset)
                                               : builder.Add(first->result(), offset);
  });
}

void Unroller::SplitPack(VPRecipe& pack) {
  const llvm::SmallVector<VPType> types(pack.num_results() * uf_, PartType(pack.result()));
  const VPRecipe* copy = VPBuilder::Before(&pack).Create(Opcode::kPack, pack.operands(), types);
  for (unsigned i = 0; i < types.size(); ++i) {
    parts_[pack.result(i / uf_)].push_back(copy->result(i));
  }
}

bool Unroller::SplitSplice(VPRecipe& splice) {
  const llvm::ElementCount lanes = PartType(splice.result()).lanes;
  const unsigned offset = cast<VPSpliceRecipe>(splice).carried();
  if (lanes.isScalable() && offset > lanes.getKnownMinValue()) return false;
  const unsigned whole_parts = lanes.isScalable() ? 0 : offset / lanes.getFixedValue();
  const unsigned rest = offset - whole_parts * lanes.getKnownMinValue();
  const Parts pieces = PartsOf(splice.operands());
  Define(splice, [&](unsigned part) -> VPValue* {
    const unsigned last = uf_ + part - whole_parts;
    if (rest == 0) return pieces[last];
    VPRecipe* copy = CopyOf(splice, {pieces[last - 1], pieces[last]});
    copy->Set(Attr::kCarried, rest);
    return copy->result();
  });
  return true;
}

// `extract` or `insert`, if the part that holds its lane is known.
bool Unroller::SplitLaneMove(VPRecipe& recipe) {
  const llvm::APInt* lane = AsInteger(recipe.operands().back());
  const llvm::ElementCount lanes = PartType(recipe.operand(0)).lanes;
  const unsigned width = lanes.getKnownMinValue();
  if (!lane || lane->uge(lanes.isScalable() ? width : width * uf_)) return false;
  const unsigned part = lane->getZExtValue() / width;
  Parts parts = PartsOf(recipe.operand(0));
  Parts operands(recipe.operands());
  operands.front() = parts[part];
  operands.back() = recipe.plan().GetIndex(lane->getZExtValue() % width);
  parts[part] = CopyOf(recipe, operands)->result();
  if (recipe.Is(Opcode::kInsert)) {
    parts_[recipe.result()] = parts;
  } else {
    recipe.result()->ReplaceAllUsesWith(parts[part]);
  }
  return true;
}

VPValue* Unroller::FindActiveLane(VPRecipe& recipe) {
  VPBuilder builder = VPBuilder::Before(&recipe);
  VPValue* mask = recipe.operand(0);
  const bool wants_first = recipe.Is(Opcode::kFirstActiveLane);
  VPValue* none = wants_first ? LanesBefore(builder, mask, 1) : builder.Index(-1);
  VPValue* found = nullptr;
  // The part that takes precedence comes last.
  for (unsigned i = 0; i < uf_; ++i) {
    const unsigned part = wants_first ? uf_ - 1 - i : i;
    VPValue* local = CopyOf(recipe, PartsOf(mask)[part])->result();
    VPValue* lane = builder.Add(local, LanesBefore(builder, mask, part));
    found =
        found ? builder.Select(builder.Compare(Predicate::kEq, local, none), found, lane) : lane;
  }
  return found;
}

VPValue* Unroller::Collapse(VPRecipe& recipe) {
  VPBuilder builder = VPBuilder::Before(&recipe);
  Parts parts = PartsOf(recipe.operands().back());
  switch (recipe.opcode()) {
    case Opcode::kUnpack:
      return CopyOf(recipe, PartsOf(recipe.operands()))->result();
    case Opcode::kExtractLast:
      return CopyOf(recipe, parts.back())->result();
    case Opcode::kAny:
    case Opcode::kReduce: {
      const Combiner combiner =
          recipe.Is(Opcode::kAny) ? Combiner::kOr : recipe.Get<Combiner>(Attr::kCombiner);
      VPValue* joined = Tree(parts, [&](VPValue* a, VPValue* b) {
        return builder.Combine(combiner, a, b, recipe.flags() & kFastMathFlags);
      });
      return CopyOf(recipe, joined)->result();
    }
    case Opcode::kReduceOrdered: {
      VPValue* sum = recipe.operand(0);
      for (VPValue* part : parts) sum = CopyOf(recipe, {sum, part})->result();
      return sum;
    }
    case Opcode::kCountActive:
      for (VPValue*& part : parts) part = CopyOf(recipe, part)->result();
      return Tree(parts, [&](VPValue* a, VPValue* b) { return builder.Add(a, b); });
    case Opcode::kFirstActiveLane:
    case Opcode::kLastActiveLane:
      return FindActiveLane(recipe);
    default:
      return nullptr;
  }
}

bool Unroller::Split(VPRecipe& recipe) {
  VPBuilder builder = VPBuilder::Before(&recipe);
  switch (recipe.opcode()) {
    case Opcode::kCompressStore:
    case Opcode::kExpandLoad:
      // An access that leans on its history pays for that once, however long it is.
      if (const auto& access = cast<VPMemoryRecipe>(recipe);
          access.history() && access.data()->type().lanes.isFixed() &&
          !target_.Supports(Feature::kCompress, PartType(access.data()))) {
        return false;
      }
      [[fallthrough]];
    case Opcode::kLoad:
    case Opcode::kStore:
    case Opcode::kLoadGroup:
    case Opcode::kStoreGroup:
    case Opcode::kLoadAhead:
      SplitAccess(cast<VPMemoryRecipe>(recipe));
      return true;
    case Opcode::kWidenInduction:
    case Opcode::kWidenCanonicalIV:
    case Opcode::kStepVector:
      SplitCounter(recipe);
      return true;
    case Opcode::kActiveLaneMask:
      // Lowering the limit cannot wrap as raising the index could, and is
      // invariant.
      CopyPerPart(recipe, [&](unsigned part, Parts& operands) {
        if (part == 0) return;
        operands[1] = builder.Intrinsic(llvm::Intrinsic::usub_sat,
                                        {operands[1], LanesBefore(builder, recipe.result(), part)});
      });
      return true;
    case Opcode::kBroadcast:
      parts_[recipe.result()].assign(uf_, CopyOf(recipe, recipe.operands())->result());
      return true;
    case Opcode::kBuild:
    case Opcode::kConcat: {
      const Parts pieces =
          recipe.Is(Opcode::kBuild) ? Parts(recipe.operands()) : PartsOf(recipe.operands());
      const size_t each = pieces.size() / uf_;
      Define(recipe, [&](unsigned part) {
        return CopyOf(recipe, llvm::ArrayRef(pieces).slice(part * each, each))->result();
      });
      return true;
    }
    case Opcode::kSlice: {
      const unsigned slices = recipe.operand(0)->type().lanes.getKnownMinValue() /
                              recipe.result()->type().lanes.getKnownMinValue();
      Define(recipe, [&](unsigned part) {
        const unsigned index = recipe.Get(Attr::kPart) * uf_ + part;
        VPRecipe* copy = CopyOf(recipe, PartsOf(recipe.operand(0))[index / slices]);
        copy->Set(Attr::kPart, index % slices);
        return copy->result();
      });
      return true;
    }
    case Opcode::kPack:
      SplitPack(recipe);
      return true;
    case Opcode::kExtract:
    case Opcode::kInsert:
      return SplitLaneMove(recipe);
    case Opcode::kReverse:
      CopyPerPart(recipe);
      std::ranges::reverse(parts_[recipe.result()]);
      return true;
    case Opcode::kSplice:
      return SplitSplice(recipe);
    case Opcode::kShuffle: {
      const Parts pieces = PartsOf(recipe.operands());
      const size_t each = recipe.list().size() / uf_;
      Define(recipe, [&](unsigned part) {
        return PickLanes(builder, pieces, recipe.list().slice(part * each, each));
      });
      return true;
    }
    case Opcode::kPermute:
      Define(recipe, [&](unsigned part) {
        return CopyOf(recipe, {recipe.operand(0), PartsOf(recipe.operand(1))[part]})->result();
      });
      return true;
    case Opcode::kSlide:
      return false;
    case Opcode::kReinterpret:
      if (!recipe.operand(0)->type().IsVector() || !recipe.result()->type().IsVector())
        return false;
      break;
    case Opcode::kCall:
      if (llvm::any_of(recipe.plan().info().variants, [&](const VectorVariant& variant) {
            return recipe.plan().LiveInFor(*variant.vector) == recipe.operand(0) &&
                   variant.lanes == recipe.result()->type().lanes;
          })) {
        return false;
      }
      break;
    case Opcode::kLoopPhi:
      // `Run` sets the next values, which have no parts yet.
      Define(recipe, [&](unsigned part) {
        VPValue* start = PartsOf(recipe.operand(0))[part];
        return CopyOf(recipe, {start, start})->result();
      });
      return true;
    default:
      break;
  }
  if (recipe.num_results() == 0 || recipe.result()->type().IsVector()) {
    CopyPerPart(recipe);
    return true;
  }
  VPValue* collapsed = Collapse(recipe);
  if (collapsed) recipe.result()->ReplaceAllUsesWith(collapsed);
  return collapsed != nullptr;
}

// Serves the users that stayed whole. Each gets its own copy, since it may run
// less often.
void Unroller::Rejoin(VPValue* whole) {
  while (whole->HasUses()) {
    VPRecipe* user = whole->uses().back().recipe();
    VPBuilder builder = user->Has(kPhi) ? VPBuilder::After(whole->def()) : VPBuilder::Before(user);
    user->ReplaceUsesOf(whole, builder.Value(Opcode::kConcat, PartsOf(whole), whole->type()));
  }
}

bool Unroller::Run() {
  llvm::SmallVector<VPRecipe*, 0> recipes = RecipesIn(*loop_.preheader());
  recipes.append(RecipesIn(loop_));
  recipes.append(RecipesIn(*loop_.exit_block()));
  for (const VPRecipe* recipe : recipes) {
    if (recipe->Is(Opcode::kPermute)) KeepWhole(recipe->operand(0));
  }

  llvm::SmallVector<VPRecipe*, 0> split;
  for (VPRecipe* recipe : recipes) {
    if (WantsSplit(*recipe) && Split(*recipe)) split.push_back(recipe);
  }
  for (VPRecipe* recipe : split) {
    const auto* phi = dyn_cast<VPLoopPhiRecipe>(recipe);
    if (!phi) continue;
    for (auto [part, next] : llvm::zip(PartsOf(phi->result()), PartsOf(phi->next()))) {
      DefinedBy<VPLoopPhiRecipe>(part)->SetNext(next);
    }
  }
  for (VPRecipe* recipe : split) recipe->DropOperands();
  for (VPRecipe* recipe : split) {
    for (VPValue* result : recipe->results()) Rejoin(result);
    recipe->Erase();
  }
  return !split.empty();
}

}  // namespace

PassResult Unroll(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (VPRegionBlock* loop : plan.VectorLoops()) {
    if (loop->loop().uf > 1) changed |= Unroller(*loop, context.target).Run();
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
