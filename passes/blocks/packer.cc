#include "passes/blocks/packer.h"

#include <cmath>

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "vplan/ir/combiner.h"

namespace vplan {
namespace {

// A sum of so many terms fills vectors by itself.
constexpr unsigned kLongSum = 16;
// A table's index that takes fewer steps is cheaper in scalars than out of a vector.
constexpr unsigned kDeepIndex = 6;

Bundle LanesOf(const VPRecipe& build) { return Bundle(build.operands()); }

// Repeats the last one up to a power of two.
Bundle Padded(llvm::ArrayRef<VPValue*> values) {
  Bundle lanes(values);
  lanes.resize(llvm::PowerOf2Ceil(lanes.size()), values.back());
  return lanes;
}

Bundle OperandsAt(const Bundle& lanes, unsigned index) {
  return llvm::map_to_vector<8>(lanes, [&](VPValue* lane) { return lane->def()->operand(index); });
}

// With null in the lanes that are their own operand, since those have yet to be computed.
Bundle Without(Bundle lanes, const Bundle& operands) {
  for (auto [lane, operand] : llvm::zip(lanes, operands)) {
    if (lane == operand) lane = nullptr;
  }
  return lanes;
}

bool IsScalarArgument(const VPRecipe& recipe, unsigned index) {
  return recipe.Is(Opcode::kIntrinsic) &&
         llvm::isVectorIntrinsicWithScalarOpAtArg(recipe.Get(Attr::kIntrinsic), index, nullptr);
}

bool Commutes(const VPRecipe& recipe) {
  const int64_t id = recipe.Get(Attr::kIntrinsic);
  return recipe.Has(kCommutative) || id == llvm::Intrinsic::smin || id == llvm::Intrinsic::smax ||
         id == llvm::Intrinsic::umin || id == llvm::Intrinsic::umax ||
         id == llvm::Intrinsic::fmuladd || id == llvm::Intrinsic::fma;
}

Flags CommonFlags(const Bundle& lanes) {
  Flags flags = kPoisonFlags | kFastMathFlags;
  for (const VPValue* lane : lanes) flags &= lane->def()->flags();
  return flags;
}

}  // namespace

VPBuilder Packer::BuilderFor(const Bundle& lanes) const {
  VPBuilder builder = VPBuilder::AtEnd(view_.body);
  if (const VPRecipe* def = lanes.front()->def()) builder.From(*def);
  return builder;
}

VPValue* Packer::Request(const Bundle& lanes) {
  VPValue*& vector = vectors_[lanes];
  if (vector) return vector;
  view_.plan().Spend(lanes.size());
  const VPType type = VectorOf(lanes.front()->scalar_type(), lanes.size());
  if (llvm::all_equal(lanes) && !view_.DefOf(lanes.front()))
    return vector = BuilderFor(lanes).Broadcast(lanes.front(), type.lanes);
  vector = BuilderFor(lanes).Value(Opcode::kBuild, lanes, type);
  if (llvm::any_of(lanes, [&](const VPValue* lane) { return view_.DefOf(lane); }))
    (llvm::all_equal(lanes) ? splats_ : fresh_).push_back(vector->def());
  return vector;
}

void Packer::Replace(VPRecipe& build, VPValue* vector) {
  vectors_[LanesOf(build)] = vector;
  build.result()->ReplaceAllUsesWith(vector);
}

void Packer::Settle(const Bundle& lanes, VPValue* vector) {
  for (const auto [lane, scalar] : llvm::enumerate(lanes)) {
    if (scalar && view_.DefOf(scalar))
      homes_.try_emplace(scalar, LaneOf{vector, static_cast<int>(lane)});
  }
}

// Whether one of `lanes` is computed from the result of `recipe`, within an iteration.
bool Packer::Feeds(const VPRecipe& recipe, llvm::ArrayRef<LaneOf> lanes) const {
  if (recipe.Has(kPhi) || recipe.parent() != view_.body) return false;
  llvm::SmallSetVector<const VPRecipe*, 16> reached;
  reached.insert(&recipe);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const VPValue* result : reached[next]->results()) {
      for (const VPRecipe* user : result->users()) {
        if (!user->Has(kPhi)) reached.insert(user);
      }
    }
  }
  view_.plan().Spend(reached.size());
  return llvm::any_of(lanes, [&](const LaneOf& lane) {
    return lane.vector && reached.contains(lane.vector->def());
  });
}

std::optional<LaneOf> Packer::HomeOf(const VPValue* scalar, const VPRecipe& user) const {
  const LaneOf home = homes_.lookup(scalar);
  return home.vector && !Feeds(user, home) ? std::optional(home) : std::nullopt;
}

bool Packer::AreAlike(const Bundle& lanes, Resemblance resemblance) const {
  const VPRecipe* first = lanes.front()->def();
  return llvm::all_of(lanes, [&](const VPValue* lane) {
    // Keys may collide, so what a vector operation relies on is compared itself.
    const VPRecipe* def = lane->def();
    return likeness_.IsPackable(lane) && def->Is(first->opcode()) &&
           def->operand(0)->type() == first->operand(0)->type() &&
           def->Get(Attr::kPredicate) == first->Get(Attr::kPredicate) &&
           def->Get(Attr::kIntrinsic) == first->Get(Attr::kIntrinsic) &&
           likeness_.KeyOf(lane, resemblance) == likeness_.KeyOf(lanes.front(), resemblance);
  });
}

bool Packer::SharesOperand(const Bundle& lanes) const {
  const VPRecipe& first = *lanes.front()->def();
  return first.Has(kElementwise) &&
         llvm::any_of(llvm::seq(first.num_operands()), [&](unsigned index) {
           return likeness_.DepthOf(first.operand(index)) > 1 &&
                  llvm::all_equal(OperandsAt(lanes, index));
         });
}

void Packer::Drain() {
  while (!view_.plan().OutOfBudget()) {
    if (!fresh_.empty()) {
      for (VPRecipe* build : std::exchange(fresh_, {})) Expand(*build, /*may_wait=*/true);
    } else if (!unlike_.empty()) {
      if (Transpose()) continue;
      for (VPRecipe* build : std::exchange(unlike_, {})) PackUnlike(*build);
    } else {
      break;
    }
  }
  for (VPRecipe* build : std::exchange(splats_, {})) {
    VPValue* scalar = build->operand(0);
    VPValue* splat = scalar->def()->MayRead() ? nullptr : FromHomes(*build, 0);
    Replace(*build,
            splat ? splat : BuilderFor({scalar}).Broadcast(scalar, build->result()->type().lanes));
  }
}

void Packer::Expand(VPRecipe& build, bool may_wait) {
  const Bundle lanes = LanesOf(build);
  if (vectors_[lanes] != build.result()) return;
  const bool are_alike = AreAlike(lanes, kSameOperation);
  const VPRecipe* first = lanes.front()->def();
  // To load again is cheaper than to shuffle.
  const bool loads =
      are_alike &&
      (first->MayRead() || (first->Has(kCast) && DefinedBy(first->operand(0), Opcode::kLoad)));
  VPValue* vector = loads ? nullptr : FromHomes(build, 0);
  if (!vector && !(loads && first->MayRead())) vector = FromDistinct(lanes);
  // Lanes that share a step, and differ further down, belong to one row of a transform.
  const bool waits = !are_alike || (may_wait && SharesOperand(lanes) &&
                                    !AreAlike(lanes, {Resemblance::kAllSteps}));
  if (!vector && !are_alike) vector = WithNeutralLanes(lanes);
  if (!vector && !waits && may_wait) vector = FromRows(build);
  if (!vector && !waits) vector = FromLike(lanes);
  if (vector) {
    Replace(build, vector);
  } else if (waits) {
    unlike_.push_back(&build);
  }
}

// The lanes that have no home are inserted one by one.
VPValue* Packer::FromHomes(const VPRecipe& build, size_t most_missing) {
  llvm::SmallVector<LaneOf, 32> picks;
  Bundle missing;
  for (VPValue* scalar : build.operands()) {
    picks.push_back(homes_.lookup(scalar));
    missing.push_back(picks.back().vector ? view_.plan().GetPoison(scalar->scalar_type()) : scalar);
  }
  const size_t count = llvm::count_if(picks, [](const LaneOf& pick) { return !pick.vector; });
  if (count > most_missing || count == picks.size() || Feeds(build, picks)) return nullptr;
  VPBuilder builder = BuilderFor(LanesOf(build));
  VPValue* rest = count ? builder.Value(Opcode::kBuild, missing, build.result()->type()) : nullptr;
  for (auto [lane, pick] : llvm::enumerate(picks)) {
    if (!pick.vector) pick = {rest, static_cast<int>(lane)};
  }
  return Collect(picks, builder);
}

// Where scalars repeat, a narrower vector computes each once.
VPValue* Packer::FromDistinct(const Bundle& lanes) {
  const llvm::SmallSetVector<VPValue*, 8> distinct(llvm::from_range, lanes);
  if (2 * distinct.size() > lanes.size()) return nullptr;
  VPValue* narrow = Request(Padded(distinct.getArrayRef()));
  llvm::SmallVector<int, 32> picks;
  for (const VPValue* lane : lanes) picks.push_back(llvm::find(distinct, lane) - distinct.begin());
  return BuilderFor(lanes).Shuffle(narrow, picks);
}

// A column of differences, or the like, is computed along the rows. One transposition of the
// results then takes the place of one for each array.
VPValue* Packer::FromRows(const VPRecipe& build) {
  llvm::SetVector<VPValue*> scalars;
  for (const auto [lane, scalar] : llvm::enumerate(build.operands())) {
    const Bundle row = likeness_.RowAround(scalar);
    const auto* self = llvm::find(row, scalar);
    if (row.size() < kFewestLanes || !llvm::isPowerOf2_64(row.size()) ||
        (lane > 0 && ((self != row.begin() && self[-1] == build.operand(lane - 1)) ||
                      (self + 1 != row.end() && self[1] == build.operand(lane - 1)))))
      return nullptr;
    scalars.insert_range(row);
  }
  scalars.remove_if([&](const VPValue* scalar) { return HasHome(scalar); });
  PackClass(Bundle(scalars.getArrayRef()));
  return FromHomes(build, 0);
}

VPValue* Packer::FromLike(const Bundle& lanes) {
  const VPRecipe& first = *lanes.front()->def();
  const unsigned terms = likeness_.TermsOf(lanes.front());
  if (terms >= kLongSum && terms > 2 * lanes.size()) return nullptr;
  if (first.MayRead()) return Load(lanes);
  if (first.Has(kPhi)) return Phi(lanes);
  if (!AreAlike(lanes, {2})) {
    const std::optional<LinearForms> forms = LinearForms::Of(lanes, likeness_);
    if (forms && forms->IsFull()) return Sum(lanes, *forms);
  }
  return Operation(lanes);
}

VPValue* Packer::Load(const Bundle& lanes) {
  VPValue* vector = rows_.Load(lanes, [&](const Bundle& masks) { return Request(masks); });
  if (vector) {
    Settle(lanes, vector);
    return vector;
  }
  // A look-up stays scalar, but its index may come out of a vector.
  Bundle indices;
  for (const VPValue* address : OperandsAt(lanes, 0)) {
    VPValue* index = DefinedBy(address, Opcode::kGep) ? address->def()->operand(1) : nullptr;
    if (index && IsExtension(index)) index = index->def()->operand(0);
    if (!index || likeness_.DepthOf(index) < kDeepIndex) return nullptr;
    indices.push_back(index);
  }
  if (AreAlike(indices, kSameOperation)) Request(indices);
  return nullptr;
}

VPValue* Packer::Phi(const Bundle& lanes) {
  VPBuilder before = VPBuilder::AtEnd(view_.loop->preheader());
  const VPType type = VectorOf(lanes.front()->scalar_type(), lanes.size());
  VPLoopPhiRecipe* phi =
      BuilderFor(lanes).LoopPhi(before.Value(Opcode::kBuild, OperandsAt(lanes, 0), type));
  Settle(lanes, phi->result());
  phi->SetNext(Request(OperandsAt(lanes, 1)));
  return phi->result();
}

VPValue* Packer::Operation(const Bundle& lanes) {
  const VPRecipe& first = *lanes.front()->def();
  llvm::SmallVector<Bundle, 3> operands;
  for (unsigned index = 0; index < first.num_operands(); ++index) {
    operands.push_back(OperandsAt(lanes, index));
    if (IsScalarArgument(first, index) && !llvm::all_equal(operands.back())) return nullptr;
  }
  for (size_t lane = 1; Commutes(first) && lane < lanes.size(); ++lane) {
    const VPValue* left = operands[0][lane - 1];
    const VPValue* right = operands[1][lane - 1];
    VPValue*& a = operands[0][lane];
    VPValue*& b = operands[1][lane];
    const int gain = likeness_.Score(b, left) + likeness_.Score(a, right) -
                     likeness_.Score(a, left) - likeness_.Score(b, right);
    // Neighbouring windows share a value, which is no reason to cross them.
    const bool is_tie = std::abs(gain) <= (a == right || b == left);
    if (is_tie ? likeness_.Precedes(a, b) != likeness_.Precedes(left, right) : gain > 0)
      std::swap(a, b);
  }
  llvm::SmallVector<VPValue*, 3> inputs;
  for (const auto [index, bundle] : llvm::enumerate(operands))
    inputs.push_back(IsScalarArgument(first, index) ? bundle.front() : Request(bundle));
  const VPType type = VectorOf(first.result()->scalar_type(), lanes.size());
  VPRecipe* vector = BuilderFor(lanes).Insert(first.CloneWith(inputs, type));
  vector->set_flags(CommonFlags(lanes));
  Metadata metadata = first.metadata();
  for (const VPValue* lane : lanes) metadata = metadata.Meet(lane->def()->metadata());
  vector->set_metadata(metadata);
  Settle(lanes, vector->result());
  return vector->result();
}

// Sums and differences of floats, as in a product of complex numbers: both are made for all lanes.
VPValue* Packer::Alternation(const Bundle& lanes) {
  llvm::SmallVector<int, 32> picks;
  for (const VPValue* lane : lanes) {
    const bool adds = DefinedBy(lane, Opcode::kFAdd);
    if (!likeness_.IsPackable(lane) || !(adds || DefinedBy(lane, Opcode::kFSub))) return nullptr;
    picks.push_back(static_cast<int>(picks.size() + (adds ? 0 : lanes.size())));
  }
  Bundle left = OperandsAt(lanes, 0);
  Bundle right = OperandsAt(lanes, 1);
  const auto difference =
      llvm::find_if(lanes, [](const VPValue* lane) { return lane->def()->Is(Opcode::kFSub); });
  if (difference == lanes.end()) return nullptr;
  const VPRecipe& model = *(*difference)->def();
  for (auto [lane, a, b] : llvm::zip(lanes, left, right)) {
    if (lane->def()->Is(Opcode::kFAdd) &&
        likeness_.Score(b, model.operand(0)) > likeness_.Score(a, model.operand(0)))
      std::swap(a, b);
  }
  VPBuilder builder = BuilderFor(lanes);
  llvm::SmallVector<VPValue*, 2> both;
  for (const Opcode opcode : {Opcode::kFAdd, Opcode::kFSub}) {
    both.push_back(builder.Value(opcode, {Request(left), Request(right)}, Request(left)->type()));
    both.back()->def()->set_flags(CommonFlags(lanes));
  }
  VPValue* vector = builder.Shuffle(both, picks);
  Settle(lanes, vector);
  return vector;
}

// LLVM drops a step from the lanes in which it changes nothing, such as a shift by 0 or the
// magnitude of a number that is not negative. This puts it back.
VPValue* Packer::WithNeutralLanes(const Bundle& lanes) {
  const std::vector<Bundle> classes = likeness_.Classes(lanes, kSameOperation);
  const auto most = llvm::find_if(
      classes, [&](const Bundle& like) { return 4 * like.size() >= 3 * lanes.size(); });
  if (most == classes.end() || !AreAlike(*most, kSameOperation)) return nullptr;
  const VPRecipe& model = *most->front()->def();
  const bool is_magnitude = model.Get(Attr::kIntrinsic) == llvm::Intrinsic::abs;
  const bool shifts = model.Is(Opcode::kShl) || model.Is(Opcode::kLShr) || model.Is(Opcode::kAShr);
  const std::optional<Combiner> combiner = CombinerOf(model);
  llvm::Type* type = model.result()->scalar_type();
  if (!type->isIntegerTy() || model.num_operands() != 2 || model.Is(Opcode::kAdd) ||
      !(is_magnitude || ((shifts || combiner) && llvm::all_of(OperandsAt(*most, 1), AsInteger))))
    return nullptr;
  VPlan& plan = view_.plan();
  VPValue* neutral = combiner ? IdentityOf(*combiner, type, 0, plan) : plan.GetInt(type, 0);
  Bundle left;
  Bundle right;
  for (VPValue* lane : lanes) {
    const bool has_step = llvm::is_contained(*most, lane);
    if (is_magnitude && !has_step && !ranges_.Of(lane).isAllNonNegative()) return nullptr;
    left.push_back(has_step ? lane->def()->operand(0) : lane);
    right.push_back(has_step ? lane->def()->operand(1) : neutral);
  }
  VPValue* first = Request(left);
  VPRecipe* vector = BuilderFor(*most).Insert(
      model.CloneWith({first, is_magnitude ? plan.GetBool(false) : Request(right)}, first->type()));
  vector->set_flags(0);
  Settle(Without(lanes, left), vector->result());
  return vector->result();
}

VPValue* Packer::Sum(const Bundle& lanes, const LinearForms& forms) {
  VPBuilder builder = BuilderFor(lanes);
  auto constants = [&](llvm::ArrayRef<uint64_t> numbers) {
    return Request(llvm::map_to_vector<8>(
        numbers, [&](uint64_t number) { return builder.Int(lanes.front(), number); }));
  };
  VPValue* sum = constants(forms.constants);
  for (const auto& [terms, factors] : forms.columns) {
    VPValue* column = Request(llvm::map_to_vector<8>(
        terms, [&](VPValue* term) { return term ? term : builder.Int(lanes.front(), 0); }));
    VPValue* factor = constants(factors);
    const Opcode opcode = IsAllOnes(factor) ? Opcode::kSub : Opcode::kAdd;
    if (!IsAllOnes(factor) && !IsOne(factor))
      column = builder.Value(Opcode::kMul, {column, factor}, column->type());
    sum = builder.Value(opcode, {sum, column}, column->type());
  }
  Bundle settled = lanes;
  for (const LinearForms::Column& column : forms.columns) settled = Without(settled, column.terms);
  Settle(settled, sum);
  return sum;
}

void Packer::PackClass(const Bundle& like) {
  for (llvm::ArrayRef<VPValue*> rest = like; rest.size() > 1;) {
    Bundle lanes(rest.take_front(most_lanes_));
    rest = rest.drop_front(lanes.size());
    llvm::sort(lanes, [&](VPValue* a, VPValue* b) { return likeness_.Precedes(a, b); });
    lanes = Padded(lanes);
    if (!AreAlike(lanes, kSameOperation)) continue;
    VPRecipe* build = DefinedBy(Request(lanes), Opcode::kBuild);
    if (!build || !llvm::is_contained(fresh_, build)) continue;
    llvm::erase(fresh_, build);
    Expand(*build, /*may_wait=*/false);
  }
}

// Packs the scalars of those unlike bundles that take a few each from several large classes.
bool Packer::Transpose() {
  auto homeless = [&](llvm::ArrayRef<VPRecipe*> some) {
    llvm::SetVector<VPValue*> scalars;
    for (const VPRecipe* build : some) {
      for (VPValue* scalar : build->operands()) {
        if (!HasHome(scalar)) scalars.insert(scalar);
      }
    }
    return scalars.takeVector();
  };
  // A square block has as many classes as each has scalars. Finer ones would tell its rows apart.
  auto classes_of = [&](llvm::ArrayRef<VPRecipe*> builds) {
    const auto scalars = homeless(builds);
    const size_t side = llvm::PowerOf2Ceil(std::lround(std::sqrt(scalars.size())));
    return likeness_.FinestClasses(scalars, std::clamp<size_t>(side, kFewestLanes, most_lanes_));
  };
  const std::vector<Bundle> classes = classes_of(unlike_);
  llvm::DenseMap<const VPValue*, const Bundle*> class_of;
  for (const Bundle& like : classes) {
    for (const VPValue* scalar : like) class_of[scalar] = &like;
  }
  auto is_transposed = [&](VPRecipe* build) {
    // Floats alternate at no cost, so they move only to fill whole vectors.
    const size_t fewest = build->result()->scalar_type()->isIntegerTy()
                              ? kFewestLanes
                              : std::max(kFewestLanes, build->num_operands());
    llvm::DenseMap<const Bundle*, size_t> taken;
    return llvm::all_of(homeless(build), [&](const VPValue* scalar) {
      const Bundle* like = class_of.lookup(scalar);
      return like && like->size() >= fewest && 2 * ++taken[like] <= build->num_operands();
    });
  };
  const auto chosen = llvm::filter_to_vector(unlike_, is_transposed);
  if (chosen.empty()) return false;
  llvm::erase_if(unlike_, [&](VPRecipe* build) { return llvm::is_contained(chosen, build); });
  for (const Bundle& like : classes_of(chosen)) PackClass(like);
  for (VPRecipe* build : chosen) {
    if (VPValue* vector = FromHomes(*build, build->num_operands() / 2)) Replace(*build, vector);
  }
  return true;
}

void Packer::PackUnlike(VPRecipe& build) {
  const Bundle lanes = LanesOf(build);
  VPValue* vector = FromHomes(build, 0);
  if (!vector && AreAlike(lanes, kSameOperation)) vector = FromLike(lanes);
  if (!vector) vector = Alternation(lanes);
  if (const auto forms =
          vector || lanes.size() < kFewestLanes ? std::nullopt : LinearForms::Of(lanes, likeness_))
    vector = Sum(lanes, *forms);
  if (!vector) {
    llvm::SmallSetVector<VPValue*, 8> scalars(llvm::from_range, lanes);
    scalars.remove_if([&](const VPValue* scalar) { return HasHome(scalar); });
    for (const Bundle& like : likeness_.Classes(scalars.getArrayRef(), kSameOperation))
      PackClass(like);
    vector = FromHomes(build, lanes.size() / 2);
  }
  if (vector) Replace(build, vector);
}

}  // namespace vplan
