#include "vplan/interp/explorer.h"

#include "vplan/interp/formula.h"
#include "vplan/interp/step.h"
#include "vplan/interp/watches.h"

namespace vplan::interp {
namespace {

// Pointers that are loaded from memory lead here, above the arenas of live-ins.
constexpr uint64_t kFirstHeapArena = 1 << 16;
constexpr uint64_t kHeapArenas = 4;
// How far a loop with no count may overrun the iterations that are wanted.
constexpr uint64_t kSpareIterations = 48;
constexpr uint64_t kStepLimit = 2'000'000;

Memory::Object WholeArena(uint64_t arena) {
  return {arena * Memory::kArenaBytes + kPageBytes, (arena + 1) * Memory::kArenaBytes - kPageBytes};
}

class Explorer : public RunObserver {
 public:
  Explorer(const Survey& survey, const Scenario& scenario)
      : survey_(survey),
        scenario_(scenario),
        overlaps_(survey.plan, Separation::kApart, Separation::kDisjoint),
        exactness_(survey),
        random_(scenario.seed),
        context_{survey, scenario.lanes, scenario.trips},
        open_(scenario.inputs) {
    for (uint64_t i = 0; i < kHeapArenas; ++i)
      open_.memory.SetObject(WholeArena(kFirstHeapArena + i));
    for (const VPExternalDef* input : survey.inputs) {
      if (!input->scalar_type()->isPointerTy()) continue;
      open_.memory.SetObject(WholeArena(Memory::ArenaOf(ValueOf(input).AsUnsigned())));
    }
  }

  Exploration Run(Interpreter& interpreter) {
    for (const VPValue* value : survey_.never_poison) {
      const std::optional<Lane> lane = Formula(scenario_.inputs).Evaluate(value);
      if (lane && lane->poison) return {.failure = "a trip count that is poison"};
    }
    Outcome outcome = interpreter.Run(open_, this, kStepLimit);
    if (overlaps_.overlap()) Reject("an overlap that the source rules out");
    if (outcome.end != Outcome::End::kLeft) Reject(outcome.problem);
    for (const VPMemoryRecipe* load : survey_.safe_loads) {
      if (failure_.empty()) MakeRoomFor(*load);
    }
    if (!failure_.empty()) return {.failure = failure_};
    Sample sample{scenario_.inputs, std::move(outcome), trips_, exactness_.exact()};
    sample.inputs.memory = std::move(initial_);
    return {std::move(sample)};
  }

  bool BeforeIteration(const VPRegionBlock& loop, uint64_t iteration) override {
    overlaps_.BeforeIteration(loop, iteration);
    iterations_[&loop] = iteration;
    const LoopAttributes& facts = loop.loop();
    if (facts.max_trips != 0 && iteration >= facts.max_trips && !facts.folded) {
      Reject("more iterations than the loop can have");
    }
    if (!loop.EnclosingLoop()) {
      random_ = Random(scenario_.SeedOf(trips_));
      context_.iteration = trips_++;
      echoes_ = random_.OneIn(survey_.searches ? 3 : 16);
      last_drawn_.reset();
    }
    const uint64_t wanted = std::max(scenario_.trips, constant_counts_.lookup(&loop));
    return failure_.empty() && !overlaps_.overlap() && iteration < wanted + kSpareIterations;
  }

  void BeforeAccess(const VPRecipe& recipe, uint64_t address, Memory& memory) override {
    overlaps_.BeforeAccess(recipe, address, memory);
    if (!open_.memory.ObjectNear(address)) {
      if (recipe.MayWrite()) Reject("a store to a constant");
      return;
    }
    const int64_t bytes = cast<VPMemoryRecipe>(recipe).element_bytes();
    Cover(address, bytes);
    if (recipe.MayWrite()) return;
    std::optional<llvm::APInt> drawn;
    for (int64_t i = 0; i < bytes; ++i) {
      if (memory.Get(address + i).marks & Memory::kSet) continue;
      if (!drawn) drawn = DrawFor(recipe).bits.zext(8 * bytes);
      const Memory::Byte byte{static_cast<uint8_t>(drawn->extractBitsAsZExtValue(8, 8 * i)),
                              Memory::kSet};
      memory.Set(address + i, byte);
      initial_.Set(address + i, byte);
    }
  }

  void AfterRecipe(const VPRecipe& recipe, llvm::ArrayRef<const Lanes*> operands,
                   llvm::ArrayRef<const Lanes*> results) override {
    exactness_.AfterRecipe(recipe, operands, results);
    if (recipe.Is(Opcode::kGep) && recipe.HasFlags(kInBounds)) {
      for (auto [lane, result] : llvm::enumerate(*results[0])) {
        if (result.poison) continue;
        Cover(LaneOf(*operands[0], lane).AsUnsigned(), 0);
        Cover(result.AsUnsigned(), 0);
      }
    } else if (recipe.Is(Opcode::kCounted)) {
      CheckCount(recipe, operands[0]->front(), operands[1]->front(), operands[2]->front());
    } else if (recipe.Is(Opcode::kFreeze) && recipe.form() == Form::kScalar &&
               operands[0]->front().poison && recipe.parent()->EnclosingLoop()) {
      Reject("poison that is frozen, so that any result is right");
    }
  }

 private:
  const Lane& ValueOf(const VPValue* input) const {
    return scenario_.inputs.live_ins.at(cast<VPExternalDef>(input)->description().name);
  }

  void Reject(const std::string& why) {
    if (failure_.empty()) failure_ = why;
  }

  void Cover(uint64_t address, uint64_t bytes) {
    const Memory::Object* room = open_.memory.ObjectNear(address);
    if (!room || !room->Holds(address, bytes)) return;
    const Memory::Object* known = initial_.ObjectNear(address);
    if (known && known->Holds(address, bytes)) return;
    initial_.SetObject({known ? std::min(known->begin, address) : address,
                        known ? std::max(known->end, address + bytes) : address + bytes});
  }

  Lane DrawFor(const VPRecipe& load) {
    const llvm::Type* type = load.result()->scalar_type();
    const bool overdue = context_.iteration >= scenario_.trips;
    if (type->isPointerTy()) {
      if (overdue || (!(survey_.PurposesOf(load.result()) & kForAddress) && random_.OneIn(4))) {
        return Lane::Int(kIndexBits, 0);
      }
      const uint64_t arena = kFirstHeapArena + random_.Below(kHeapArenas);
      return {llvm::APInt(kIndexBits, PointerInto(arena) + 64 * random_.Below(1 << 16))};
    }
    if (echoes_ && last_drawn_ && last_drawn_->bits.getBitWidth() == BitsOf(type)) {
      return *last_drawn_;
    }
    // A search that should have ended by now gets all sorts of values.
    const Style style = overdue && survey_.searches
                            ? random_.Pick({Style::kSigned, Style::kNearConstant, Style::kAny})
                            : scenario_.styles.lookup(&load);
    return *(last_drawn_ = Draw(style, type, context_, random_));
  }

  void CheckCount(const VPRecipe& counted, const Lane& exit, const Lane& count, const Lane& valid) {
    const VPRegionBlock* loop = counted.parent()->EnclosingLoop();
    if (count.poison || valid.poison) return Reject("a trip count that is poison");
    if (!valid.IsTrue()) return;
    if (isa<VPConstant>(counted.operand(1))) {
      constant_counts_[loop] = std::min(count.AsUnsigned(), kStepLimit);
    }
    // The remainder does not start at the iteration from which the count was taken.
    if (loop->loop().kind == LoopKind::kRemainder || exit.poison) return;
    if (exit.IsTrue() != (count.bits == iterations_.lookup(loop))) {
      Reject("a trip count that holds only behind the loop's own entry test");
    }
  }

  // A `safe` load needs its bytes in every iteration, even in those that a branch or an early exit
  // skips.
  void MakeRoomFor(const VPMemoryRecipe& load) {
    constexpr uint64_t kMostIterations = 512;
    const uint64_t trips = CountedTrips(survey_, scenario_.inputs)
                               .value_or(survey_.max_trips != 0 ? survey_.max_trips : trips_);
    for (uint64_t i = 0; i < std::min(trips, kMostIterations); ++i) {
      const uint64_t iteration = i + 1 == kMostIterations ? trips - 1 : i;
      const std::optional<Lane> address =
          Formula(scenario_.inputs, iteration).Evaluate(load.address());
      if (!address) return OpenObjectsOf(load);
      const uint64_t at = address->AsUnsigned();
      const Memory::Object* room = open_.memory.ObjectNear(at);
      if (address->poison || !room || !room->Holds(at, load.element_bytes()) ||
          at % std::max<int64_t>(load.Get(Attr::kAlign), 1) != 0) {
        return Reject("a safe load that would fault");
      }
      Cover(at, load.element_bytes());
      for (const VPValue* root : RootsOf(load.address())) Cover(ValueOf(root).AsUnsigned(), 0);
    }
  }

  void OpenObjectsOf(const VPMemoryRecipe& load) {
    for (const VPValue* root : RootsOf(load.address())) {
      if (!llvm::is_contained(survey_.inputs, root)) continue;
      if (ValueOf(root).poison) Reject("a safe load that would fault");
      initial_.SetObject(WholeArena(Memory::ArenaOf(ValueOf(root).AsUnsigned())));
    }
  }

  const Survey& survey_;
  const Scenario& scenario_;
  OverlapWatch overlaps_;
  ExactnessWatch exactness_;
  Random random_;
  DrawContext context_;
  Inputs open_;     // With an object that fills each arena.
  Memory initial_;  // What the run has needed so far.
  llvm::DenseMap<const VPRegionBlock*, uint64_t> iterations_;
  llvm::DenseMap<const VPRegionBlock*, uint64_t> constant_counts_;
  uint64_t trips_ = 0;
  bool echoes_ = false;  // All loads of this iteration get one value, so that comparisons tie.
  std::optional<Lane> last_drawn_;
  std::string failure_;
};

}  // namespace

uint64_t PointerInto(uint64_t arena) {
  return arena * Memory::kArenaBytes + Memory::kArenaBytes / 2;
}

std::optional<uint64_t> CountedTrips(const Survey& survey, const Inputs& inputs) {
  Formula formula(inputs);
  std::optional<uint64_t> fewest;
  for (const Survey::Bound& bound : survey.bounds) {
    const std::optional<Lane> count = formula.Evaluate(bound.value);
    if (!count || count->poison) continue;
    const uint64_t trips = llvm::SaturatingAdd(count->AsUnsigned(), bound.more);
    fewest = std::min(fewest.value_or(trips), trips);
  }
  return fewest;
}

Exploration Explore(const Survey& survey, Interpreter& interpreter, const Scenario& scenario) {
  return Explorer(survey, scenario).Run(interpreter);
}

}  // namespace vplan::interp
