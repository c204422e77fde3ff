#include "passes/exits/widen_exits.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/exits/ahead_stream.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/exits.h"
#include "vplan/ir/skeleton.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

using Copies = llvm::DenseMap<const VPValue*, VPValue*>;

VPValue* FirstActive(VPValue* mask, VPBuilder& builder) {
  return builder.Value(Opcode::kFirstActiveLane, mask, VPType::Scalar(builder.plan().index_type()));
}

VPRecipe* CopyInto(VPBuilder& builder, const VPRecipe& recipe, Copies& copies,
                   llvm::ArrayRef<VPType> results) {
  const auto operands = llvm::map_to_vector(
      recipe.operands(), [&](VPValue* value) { return copies.lookup_or(value, value); });
  VPRecipe* copy = builder.Insert(recipe.CloneWith(operands, results));
  for (auto [from, to] : llvm::zip(recipe.results(), copy->results())) copies[from] = to;
  return copy;
}

// Picks one field of each record from two blocks. The second ends with the last field, so nothing
// past that is read.
void ReadFields(VPRecipe& load) {
  const int factor = load.Get(Attr::kFields);
  const int lanes = load.result()->type().lanes.getFixedValue();
  const int half = lanes / 2 * factor;
  const VPType type =
      VPType::Vector(load.result()->scalar_type(), llvm::ElementCount::getFixed(half));
  load.Remove(Attr::kFields);
  VPBuilder builder = VPBuilder::Before(&load);
  VPValue* upper = builder.Gep(load.operand(0), builder.Index(half - (factor - 1)),
                               cast<VPMemoryRecipe>(load).element_bytes());
  llvm::SmallVector<VPValue*, 2> blocks;
  for (VPValue* address : {load.operand(0), upper}) {
    blocks.push_back(builder.Insert(load.CloneWith(address, type))->result());
  }
  llvm::SmallVector<int> fields;
  for (int lane = 0; lane < lanes; ++lane) {
    fields.push_back(lane * factor + (lane < lanes / 2 ? 0 : factor - 1));
  }
  load.ReplaceWith(builder.Shuffle(blocks, fields));
}

class ExitWidener {
 public:
  ExitWidener(const Section& section, bool is_search)
      : section_(section),
        loop_(*section.loop),
        plan_(loop_.plan()),
        lanes_(loop_.loop().lanes().getKnownMinValue()),
        is_search_(is_search) {}

  void Run(bool wants_head, VPBasicBlock* last_done) {
    FuseExits();
    for (VPRecipe* recipe : ExitTests(loop_)) {
      if (!recipe->Is(Opcode::kExitIf) && (recipe->Has(kPinned) || !recipe->HasUsedResult()))
        continue;
      tests_.push_back(recipe);
      if (recipe->Is(Opcode::kLoadAhead)) loads_.push_back(recipe);
    }
    if (wants_head && CanHaveHead()) AddHead(*last_done);
    if (!loads_.empty()) AddProbe();
    if (is_search_) SkipAhead();
    if (!section_.HasLimit()) {
      loop_.exiting()->terminator()->Erase();
      At(loop_.exiting()).Create(Opcode::kLoopUntil, plan_.GetBool(false));
    }
  }

 private:
  VPBuilder At(VPBasicBlock* block) const {
    VPBuilder builder = VPBuilder::AtEnd(block);
    builder.set_origin(loop_.loop().origin);
    return builder;
  }

  // The last exit tests all lanes for all reasons to leave. An earlier one stays only to keep the
  // first lane from a load that the source would not reach.
  void FuseExits() {
    const auto recipes = ExitTests(loop_);
    VPValue* leaves = nullptr;
    VPRecipe* previous = nullptr;
    bool protects = false;
    for (VPRecipe* recipe : recipes) {
      protects |= recipe->MayTrap();
      if (!recipe->Is(Opcode::kExitIf)) continue;
      VPBuilder builder = VPBuilder::Before(recipe);
      VPValue* condition = recipe->operand(0);
      const VPRecipe* any = DefinedBy(condition, Opcode::kAny);
      VPValue* mask = any ? any->operand(0) : builder.Broadcast(condition, loop_.loop().lanes());
      leaves = leaves ? builder.Binary(Opcode::kOr, leaves, mask) : mask;
      masks_[recipe] = leaves;
      recipe->SetOperand(0, recipe == recipes.back() ? builder.Any(leaves)
                                                     : builder.Extract(leaves, builder.Index(0)));
      if (previous && !protects) {
        masks_.erase(previous);
        previous->Erase();
      }
      previous = recipe;
      protects = false;
    }
  }

  void Branch(VPBasicBlock* before, VPValue* condition, VPBlock* taken, VPBlock* otherwise,
              int64_t likelihood) const {
    At(before).Create(Opcode::kBranch, condition, {}, {{Attr::kLikelihood, likelihood}});
    before->AddSuccessor(taken);
    before->AddSuccessor(otherwise);
  }

  void AddProbe() {
    VPBasicBlock* header = loop_.entry();
    loop_.iterate()->MoveBefore(&*header->AfterPhis());
    VPBasicBlock* body = header->SplitAt(std::next(loop_.iterate()->getIterator()), "tests");
    VPBasicBlock* before = loop_.AddBasicBlock("probe.ph", header);
    VPRegionBlock* probe = loop_.AddRegion(VPBlock::Kind::kLoop, "probe", before);
    VPBasicBlock* after = loop_.AddBasicBlock("probe.exit", probe);
    probe->loop().expected_trips = 1;
    VPValue* index = loop_.canonical_iv();
    VPBuilder start = At(header);
    Branch(header, AnyCrossesPage(loads_, index, lanes_, start), before, body,
           std::min<int64_t>(tuning::kRarely * loads_.size(), 500));
    before->AddSuccessor(probe);
    probe->AddSuccessor(after);
    after->AddSuccessor(body);

    VPValue* passed = FillProbe(At(before), At(probe->AddBasicBlock("probe.round")));
    VPBuilder end = At(after);
    passed = end.Value(Opcode::kResume, passed, passed->type());
    VPValue* leaves = end.Compare(Predicate::kUlt, passed, end.Index(lanes_));
    if (is_search_) {
      end.Create(Opcode::kExitIf, {leaves, index, end.Add(index, passed)});
    } else {
      end.Create(Opcode::kExitIf, leaves);
    }
  }

  // Each round tests the lanes up to the nearest page boundary, and then admits the first load that
  // ends there to its next page. Gives the phi of the lanes that are known not to leave.
  VPValue* FillProbe(VPBuilder before, VPBuilder round) const {
    // Strength reduction would otherwise move the probe's arithmetic to the hot path.
    VPValue* index = Hide(loop_.canonical_iv(), before);
    VPValue* all = plan_.GetIndex(lanes_);
    VPLoopPhiRecipe* passed = round.LoopPhi(plan_.GetIndex(0));
    llvm::SmallVector<VPLoopPhiRecipe*> readable;
    VPValue* known = nullptr;  // The lanes that all loads so far can read.
    Copies copies;
    for (const VPRecipe* recipe : tests_) {
      if (recipe->Is(Opcode::kLoadAhead)) {
        const AheadStream stream = *AheadStream::Of(*recipe);
        readable.push_back(round.LoopPhi(
            before.Combine(Combiner::kUMin, stream.LanesWithin(kPageBytes, before, index), all)));
        VPValue* lanes = readable.back()->result();
        known = known ? round.Combine(Combiner::kUMin, known, lanes) : lanes;
        // The block that ends with those lanes, moved to where they belong.
        VPValue* distance = stream.backward() ? round.Sub(lanes, all) : round.Sub(all, lanes);
        VPValue* address = stream.Block(round, round.Add(index, round.Sub(lanes, all)), lanes_);
        VPValue* block = round.Insert(recipe->CloneWith(address, recipe->ResultTypes()))->result();
        // The lanes that it leaves empty may index a table.
        copies[recipe->result()] =
            round.Freeze(round.Value(Opcode::kSlide, {block, distance}, block->type()));
      } else if (recipe->Is(Opcode::kExitIf)) {
        VPValue* mask = masks_.at(recipe);
        VPValue* first = FirstActive(copies.lookup_or(mask, mask), round);
        VPValue* leaves = round.Compare(Predicate::kUlt, first, known ? known : all);
        if (recipe != tests_.back()) {
          round.Create(Opcode::kExitIf, leaves);
          continue;
        }
        if (loop_.loop().folded && section_.HasLimit()) {
          VPValue* left = round.Sub(section_.limit(), index);
          leaves = round.Binary(Opcode::kOr, leaves, round.Compare(Predicate::kUle, left, known));
          first = round.Combine(Combiner::kUMin, first, left);
        }
        round.Create(Opcode::kExitIf, {leaves, passed->result(), first});
      } else {
        CopyInto(round, *recipe, copies, recipe->ResultTypes());
      }
    }

    VPValue* admitted = plan_.GetBool(false);
    VPValue* done = plan_.GetBool(true);
    for (VPLoopPhiRecipe* lanes : readable) {
      VPValue* is_nearest = readable.size() == 1
                                ? plan_.GetBool(true)
                                : round.Compare(Predicate::kEq, lanes->result(), known);
      lanes->SetNext(
          round.Select(round.And(is_nearest, round.Not(admitted)), all, lanes->result()));
      admitted = round.Or(admitted, is_nearest);
      done = round.And(done, round.Compare(Predicate::kEq, lanes->next(), all));
    }
    passed->SetNext(round.Select(done, all, plan_.GetIndex(0)));
    round.Create(Opcode::kLoopUntil, done);
    return passed->result();
  }

  // Leaves the scalar loop only the iteration that exits.
  void SkipAhead() {
    VPRecipe* exit = tests_.back();
    VPBasicBlock* tests = exit->parent();
    VPBasicBlock* rest = tests->SplitAt(std::next(exit->getIterator()), "next");
    VPBasicBlock* found = loop_.AddBasicBlock("found", tests);
    VPValue* leaves = exit->operand(0);
    VPValue* index = loop_.canonical_iv();
    VPBuilder builder = At(found).From(*exit);
    builder.Create(Opcode::kExitIf,
                   {leaves, index, builder.Add(index, FirstActive(masks_.at(exit), builder))});
    exit->Erase();
    Branch(tests, leaves, found, rest, tuning::kRarely);
    found->AddSuccessor(rest);
  }

  bool CanHaveHead() const {
    auto suits_any_length = [](const VPRecipe* recipe) {
      return (recipe->Has(kElementwise) && recipe->IsPure() && !recipe->Is(Opcode::kCall) &&
              recipe->form() != Form::kLanes) ||
             llvm::is_contained({Opcode::kLoadAhead, Opcode::kBroadcast, Opcode::kReverse,
                                 Opcode::kInduction, Opcode::kWidenInduction,
                                 Opcode::kWidenCanonicalIV, Opcode::kAny, Opcode::kExitIf},
                                recipe->opcode());
    };
    return !loads_.empty() && masks_.size() == 1 && loop_.LoopPhis().empty() &&
           loop_.loop().vf.isVector() && llvm::isPowerOf2_32(loop_.loop().vf.getFixedValue()) &&
           llvm::all_of(tests_, suits_any_length);
  }

  // The value of a test in iteration `index` alone.
  VPValue* InIteration(VPValue* value, Copies& copies, VPBuilder& builder) const {
    if (VPValue* known = copies.lookup(value)) return known;
    if (!loop_.Defines(value) && value->type().IsScalar()) return value;
    const VPRecipe* def = value->def();
    VPValue* index = copies.at(loop_.canonical_iv());
    const VPType type = VPType::Scalar(value->scalar_type());
    if (def->Is(Opcode::kLoadAhead)) {
      return copies[value] =
                 builder.Value(Opcode::kLoad, AheadStream::Of(*def)->Block(builder, index, 1), type,
                               {{Attr::kAlign, 1}});
    }
    llvm::SmallVector<VPValue*, 3> operands;
    for (VPValue* operand : def->operands())
      operands.push_back(InIteration(operand, copies, builder));
    if (isa<VPInductionRecipe>(def))
      return copies[value] = builder.Value(Opcode::kInduction, operands, type);
    return copies[value] = def->Has(kElementwise)
                               ? builder.Insert(def->CloneWith(operands, type))->result()
                               : operands.front();
  }

  // Tests the first iterations one by one, from `block` on, and gives the block after them. Each
  // way to `tail` adds its index to `indices`.
  VPBasicBlock* AddScalarTests(VPBasicBlock* block, VPBasicBlock* tail,
                               llvm::SmallVectorImpl<VPValue*>& indices) const {
    auto leave_if = [&](VPValue* condition, int64_t index) {
      VPBasicBlock* next = plan_.root().AddBasicBlock("head.next", block);
      Branch(block, condition, tail, next, tuning::kRarely * 5);
      indices.push_back(plan_.GetIndex(index));
      block = next;
    };
    if (section_.HasLimit())
      leave_if(At(block).Compare(Predicate::kUle, section_.limit(),
                                 plan_.GetIndex(tuning::kScalarTests)),
               0);
    for (int64_t index = 0; index < tuning::kScalarTests; ++index) {
      Copies copies = {{loop_.canonical_iv(), plan_.GetIndex(index)}};
      VPBuilder builder = At(block);
      leave_if(InIteration(masks_.at(tests_.back()), copies, builder), index);
    }
    return block;
  }

  // Tests one vector before the loop. Most searches end there; the others go on from an index at
  // which their first stream is aligned.
  void AddHead(VPBasicBlock& last_done) {
    const llvm::ElementCount vf = loop_.loop().vf;
    const int64_t lanes = vf.getFixedValue();
    VPRegionBlock& root = plan_.root();
    VPBasicBlock* check = section_.check;
    auto* tail = cast<VPBasicBlock>(last_done.successors().front());
    VPRecipe* start = loop_.iterate()->start()->def();
    VPValue* zero = plan_.GetIndex(0);

    auto* guards = cast<VPBasicBlock>(check->predecessors().front());
    VPBasicBlock* first_test = root.AddBasicBlock("head.scalar", guards);
    llvm::SmallVector<VPValue*> indices = {zero};
    VPBasicBlock* head_check = AddScalarTests(first_test, tail, indices);
    VPBasicBlock* head = root.AddBasicBlock("head", head_check);
    VPBasicBlock* crossing = root.AddBasicBlock("head.crossing", head);
    VPBasicBlock* head_done = root.AddBasicBlock("head.done", crossing);
    VPBlock* otherwise = guards->successors().back();
    const auto order = llvm::to_vector(otherwise->predecessors());
    guards->RemoveSuccessor(check);
    guards->RemoveSuccessor(otherwise);
    guards->AddSuccessor(first_test);
    guards->AddSuccessor(otherwise);
    otherwise->SetPredecessorOrder(order);
    head_done->AddSuccessor(check);
    VPBuilder builder = At(head_check);
    VPValue* is_short = builder.Compare(Predicate::kUle, section_.limit(), builder.Index(lanes));
    Branch(head_check, AnyCrossesPage(loads_, zero, lanes, builder), crossing, head,
           tuning::kRarely);
    // A probe would take longer than the scalar loop takes for so few.
    Branch(crossing, is_short, tail, head_done, 500);

    builder = At(head);
    Copies copies = {{loop_.canonical_iv(), zero}};
    std::function<VPValue*(VPValue*)> copy_of = [&](VPValue* value) -> VPValue* {
      if (VPValue* known = copies.lookup(value)) return known;
      const VPRecipe* def = value->def();
      if (!loop_.Defines(value) && value->type().IsScalar()) return value;
      const VPType type =
          value->type().IsVector() ? VPType::Vector(value->scalar_type(), vf) : value->type();
      if (def->Is(Opcode::kLoadAhead)) {
        VPValue* address = AheadStream::Of(*def)->Block(builder, zero, lanes);
        return copies[value] = builder.Insert(def->CloneWith(address, type))->result();
      }
      llvm::for_each(def->operands(), copy_of);
      return CopyInto(builder, *def, copies, type)->result();
    };
    VPValue* found = FirstActive(copy_of(masks_.at(tests_.back())), builder);
    VPValue* ends = builder.Compare(Predicate::kUlt, found, builder.Index(lanes));
    if (section_.HasLimit()) {
      found = builder.Combine(Combiner::kUMin, found, section_.limit());
      ends = builder.Binary(Opcode::kOr, ends, is_short);
    }
    const AheadStream first = *AheadStream::Of(*loads_.front());
    VPValue* aligned =
        first.LanesWithin(llvm::bit_floor<uint64_t>(lanes * first.stride()), builder, zero);
    Branch(head, ends, tail, head_done, 500);
    start->SetOperand(0, At(head_done).Phi({zero, aligned}));

    VPValue* handed_on = last_done.phis().begin()->result();
    indices.append({zero, found});
    VPValue* index = At(tail).Phi(indices);
    handed_on->ReplaceAllUsesWith(index);
    index->def()->SetOperand(0, handed_on);
  }

  const Section section_;
  VPRegionBlock& loop_;
  VPlan& plan_;
  const int64_t lanes_;
  const bool is_search_;
  llvm::SmallVector<VPRecipe*> tests_;  // The exits, and all that comes before them.
  llvm::SmallVector<VPRecipe*> loads_;
  // For each exit: the lanes that leave by it or by an earlier one.
  llvm::DenseMap<const VPRecipe*, VPValue*> masks_;
};

// The `exit-if` that keeps the loads of a loop within their pages, if the loop is still as `widen`
// left it, and no child loop comes before an exit: a probe could not run that. Else null.
VPRecipe* PageTestOf(VPRegionBlock& loop) {
  const auto tests = ExitTests(loop);
  const auto first_exit =
      llvm::find_if(tests, [](VPRecipe* recipe) { return recipe->Is(Opcode::kExitIf); });
  auto is_known = [&](const VPRecipe* recipe) {
    if (recipe->Is(Opcode::kExitIf)) return recipe->num_operands() == 1;
    return !recipe->Is(Opcode::kLoadAhead) ||
           (AheadStream::Of(*recipe) && loop.loop().lanes().isFixed());
  };
  const bool is_untouched = !tests.empty() && *first_exit != tests.back() &&
                            (*first_exit)->HasFlags(kPageTest) &&
                            tests.back()->parent() == loop.entry() && Section::Around(loop) &&
                            llvm::all_of(RecipesIn(loop), is_known);
  return is_untouched ? *first_exit : nullptr;
}

}  // namespace

PassResult WidenExits(VPlan& plan, const PassContext& context) {
  const auto loops = plan.VectorLoops();
  if (loops.empty() || !llvm::all_of(llvm::make_pointee_range(loops), PageTestOf))
    return PassResult::Unchanged();
  for (VPRegionBlock* loop : loops) PageTestOf(*loop)->Erase();
  (void)RemoveDeadRecipes(plan, context);
  const Section last = *Section::Around(*loops.back());
  for (VPRegionBlock* loop : loops) {
    const bool is_search = IsSearch(*loop);
    const bool wants_head = is_search && loop == loops.front() && loop->loop().uf > 1 &&
                            loop->loop().scalar_start == 0 && last.loop->loop().folded &&
                            llvm::hasSingleElement(last.done->phis());
    ExitWidener(*Section::Around(*loop), is_search).Run(wants_head, last.done);
  }
  for (VPRecipe* recipe : RecipesIn(plan.root())) {
    if (recipe->Is(Opcode::kLoadAhead) && recipe->HasAttr(Attr::kFields)) ReadFields(*recipe);
  }
  return PassResult::Changed();
}

}  // namespace vplan
