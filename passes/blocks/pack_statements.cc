#include "passes/blocks/pack_statements.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "passes/blocks/packer.h"
#include "vplan/ir/combiner.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

using Stores = llvm::SmallVector<VPMemoryRecipe*, 8>;

VPValue* DataOf(const VPMemoryRecipe& store) { return store.data(); }
VPValue* MaskOf(const VPMemoryRecipe& store) {
  return store.mask() ? store.mask() : store.plan().GetBool(true);
}

class StatementPacker {
 public:
  StatementPacker(const BlockView& view, const PassContext& context)
      : view_(view),
        target_(context.target),
        lanes_(context.candidate.vf.getKnownMinValue()),
        accesses_(AccessesOf(view)),
        places_(view),
        rows_(view, context, places_),
        likeness_(view, places_),
        packer_(view, lanes_, likeness_, rows_) {}

  PassResult Run() {
    PackRows();
    PackColumns();
    if (view_.loop) PackPhis();
    packer_.Drain();
    ServeUsers();
    if (view_.plan().OutOfBudget()) return PassResult::Changed();
    if (std::optional<Refusal> refusal = rows_.Finish()) return *refusal;
    if (llvm::none_of(*view_.body,
                      [](const VPRecipe& recipe) { return recipe.form() == Form::kVector; }))
      return Refusal{"it has no statements that are alike"};
    view_.plan().info().phase = Phase::kVector;
    return PassResult::Changed();
  }

 private:
  bool CanWiden(const VPMemoryRecipe& store) {
    llvm::Type* type = store.data()->scalar_type();
    if (!FitsLane(type)) return false;
    return !store.mask() ||
           (target_.Supports(Feature::kMaskedStore, VectorOf(type, lanes_)) &&
            places_.affine().PointerAtom(places_.row(places_.Of(store).row).start));
  }

  // Stores to consecutive elements, a power of two of them at a time, in the order of their rows.
  std::vector<Stores> Pieces() {
    std::multimap<Place, VPMemoryRecipe*> stores;
    for (VPMemoryRecipe* access : accesses_) {
      if (access->MayWrite()) stores.emplace(places_.Of(*access), access);
    }
    std::vector<Stores> runs;
    for (const auto& [place, store] : stores) {
      if (stores.count(place) > 1 || !CanWiden(*store)) continue;
      const VPMemoryRecipe* last = runs.empty() ? nullptr : runs.back().back();
      if (!last || last->data()->type() != store->data()->type() ||
          places_.Of(*last) != Place{place.row, place.offset - place.bytes, place.bytes})
        runs.emplace_back();
      runs.back().push_back(store);
    }
    std::vector<Stores> pieces;
    for (llvm::ArrayRef<VPMemoryRecipe*> run : runs) {
      while (run.size() > 1) {
        pieces.emplace_back(run.take_front(std::min<size_t>(llvm::bit_floor(run.size()), lanes_)));
        run = run.drop_front(pieces.back().size());
      }
    }
    return pieces;
  }

  void PackRows() {
    llvm::MapVector<std::tuple<unsigned, llvm::Type*, size_t>, std::vector<Stores>> kinds;
    for (const Stores& piece : Pieces()) {
      const unsigned area = places_.row(places_.Of(*piece.front()).row).area;
      kinds[{area, piece.front()->data()->scalar_type(), piece.size()}].push_back(piece);
    }
    std::vector<llvm::ArrayRef<Stores>> seeds;
    for (const auto& [kind, pieces] : kinds) {
      const size_t length = pieces.front().size();
      for (llvm::ArrayRef<Stores> rest = pieces; rest.size() * length >= kFewestLanes;) {
        const size_t count = std::min(llvm::bit_floor(rest.size()), lanes_ / length);
        Request(seeds.emplace_back(rest.take_front(count)), DataOf);
        rest = rest.drop_front(count);
      }
    }
    packer_.Drain();
    for (const llvm::ArrayRef<Stores> pieces : seeds) Replace(pieces);
  }

  void Replace(llvm::ArrayRef<Stores> pieces) {
    VPValue* data = Request(pieces, DataOf);
    // To insert scalars into a vector takes longer than to store them.
    if (DefinedBy(data, Opcode::kBuild) &&
        !llvm::all_of(data->def()->operands(), llvm::IsaPred<VPConstant>))
      return;
    VPValue* mask = Request(pieces, MaskOf);
    for (const auto [index, piece] : llvm::enumerate(pieces)) {
      VPBuilder builder = VPBuilder::AtEnd(view_.body).From(*piece.front());
      auto part_of = [&](VPValue* whole) {
        return Window(whole, index * piece.size(), piece.size(), builder);
      };
      VPValue* part = part_of(data);
      rows_.Store(piece, part, IsOne(mask) ? nullptr : part_of(mask));
    }
  }

  VPValue* Request(llvm::ArrayRef<Stores> pieces, VPValue* (*of)(const VPMemoryRecipe&)) {
    Bundle lanes;
    for (const Stores& piece : pieces) {
      for (const VPMemoryRecipe* store : piece) lanes.push_back(of(*store));
    }
    return packer_.Request(lanes);
  }

  // The other stores stay scalar, but their values and masks may come out of vectors.
  void PackColumns() {
    Bundle values;
    Bundle masks;
    for (const VPMemoryRecipe* store : accesses_) {
      if (!store->MayWrite() || rows_.IsReplaced(*store)) continue;
      if (likeness_.DepthOf(store->data()) > 1) values.push_back(store->data());
      if (store->mask() && !llvm::is_contained(masks, store->mask()))
        masks.push_back(store->mask());
    }
    for (Bundle* scalars : {&values, &masks}) {
      for (const Bundle& like : likeness_.Classes(*scalars, {Resemblance::kAllSteps, true})) {
        for (llvm::ArrayRef<VPValue*> rest = like; rest.size() >= kFewestLanes;) {
          const Bundle lanes(rest.take_front(std::min(llvm::bit_floor(rest.size()), lanes_)));
          packer_.Request(lanes);
          rest = rest.drop_front(lanes.size());
        }
      }
    }
  }

  void PackPhis() {
    Bundle nexts;
    for (const VPLoopPhiRecipe* phi : view_.loop->LoopPhis()) {
      // A long sum fills vectors with its own terms, which need no transposing.
      const bool is_long =
          std::min<size_t>(likeness_.TermsOf(phi->next()), lanes_) >= tuning::kLongSum;
      if (!is_long && !packer_.HasHome(phi->result()) && !packer_.HasHome(phi->next()))
        nexts.push_back(phi->next());
    }
    for (const Bundle& lanes : likeness_.TakeBundles(nexts, lanes_)) packer_.Request(lanes);
  }

  // Goes through all that is still needed. A scalar comes out of the vector that has it, and a sum
  // that is left is made in vectors of its own.
  void ServeUsers() {
    llvm::SmallVector<VPRecipe*> pending;
    for (VPRecipe* recipe : RecipesIn(view_.plan().root())) {
      const bool follows = view_.loop && recipe->parent() == view_.loop->exit_block();
      const bool acts = recipe->parent() == view_.body && recipe->HasSideEffects();
      if (follows || (acts && !rows_.IsReplaced(*recipe))) pending.push_back(recipe);
    }
    llvm::DenseSet<const VPRecipe*> seen;
    while (!pending.empty() && !view_.plan().OutOfBudget()) {
      VPRecipe& user = *pending.pop_back_val();
      if (!seen.insert(&user).second) continue;
      for (unsigned index = 0; index < user.num_operands(); ++index) {
        VPValue* value = user.operand(index);
        if (!view_.DefOf(value)) continue;
        if (VPValue* lane = Extract(value, user)) {
          user.SetOperand(index, lane);
        } else if (!seen.contains(value->def())) {
          Reduce(value);
        }
        if (VPRecipe* def = user.operand(index)->def()) pending.push_back(def);
      }
    }
  }

  VPValue* Extract(const VPValue* scalar, VPRecipe& user) {
    const std::optional<LaneOf> home = packer_.HomeOf(scalar, user);
    if (!home || scalar->def()->MayRead() || user.Is(Opcode::kResume)) return nullptr;
    VPBuilder builder =
        user.parent() == view_.body ? VPBuilder::AtEnd(view_.body) : VPBuilder::Before(&user);
    builder.From(*scalar->def());
    const unsigned lanes = LanesIn(home->vector);
    if (scalar->bits() > 1 || lanes > 64)
      return builder.Extract(home->vector, builder.Index(home->lane));
    // To test a bit of an integer is cheaper than to take a lane out of a mask.
    VPValue* bits = builder.Value(Opcode::kReinterpret, builder.Freeze(home->vector),
                                  VPType::Scalar(view_.plan().IntType(lanes)));
    VPValue* bit = builder.Binary(Opcode::kAnd, bits, builder.Int(bits, uint64_t{1} << home->lane));
    return builder.Compare(Predicate::kNe, bit, builder.Int(bits, 0));
  }

  void Reduce(VPValue* root) {
    const std::optional<Combiner> combiner = CombinerOf(*root->def());
    if (!combiner || likeness_.TermsOf(root) < kFewestLanes || !likeness_.IsPackable(root) ||
        root->bits() == 1 || !reduced_.insert(root).second)
      return;
    Bundle terms;
    Bundle steps = {root};
    for (size_t next = 0; next < steps.size(); ++next) {
      for (VPValue* term : steps[next]->def()->operands()) {
        const bool continues = likeness_.HasOneUse(term) && CombinerOf(*term->def()) == combiner;
        (continues ? steps : terms).push_back(term);
      }
    }
    reduced_.insert_range(steps);
    VPBuilder builder = VPBuilder::AtEnd(view_.body).From(*root->def());
    llvm::MapVector<size_t, VPValue*> vectors;
    for (const Bundle& lanes : likeness_.TakeBundles(terms, lanes_)) {
      VPValue* more = packer_.Request(lanes);
      VPValue*& vector = vectors[lanes.size()];
      vector = vector ? builder.Combine(*combiner, vector, more) : more;
    }
    if (vectors.empty()) return;
    VPValue* total = nullptr;
    for (VPValue* vector : llvm::make_second_range(vectors))
      terms.insert(terms.begin(), builder.Reduce(*combiner, vector));
    for (VPValue* term : terms) total = total ? builder.Combine(*combiner, total, term) : term;
    root->ReplaceAllUsesWith(total);
    packer_.Drain();
  }

  const BlockView view_;
  const Target& target_;
  const size_t lanes_;
  const std::vector<VPMemoryRecipe*> accesses_;
  Places places_;
  RowAccesses rows_;
  const Likeness likeness_;
  Packer packer_;
  llvm::DenseSet<const VPValue*> reduced_;
};

}  // namespace

PassResult PackStatements(VPlan& plan, const PassContext& context) {
  const std::optional<BlockView> view = BlockView::Of(plan);
  const llvm::ElementCount vf = context.candidate.vf;
  if (!view || plan.info().phase >= Phase::kVector || vf.isScalable() ||
      vf.getFixedValue() < kFewestLanes)
    return PassResult::Unchanged();
  return StatementPacker(*view, context).Run();
}

}  // namespace vplan
