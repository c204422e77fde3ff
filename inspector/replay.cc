#include "inspector/replay.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/LLVMContext.h"
#include "vplan/interp/checker.h"
#include "vplan/interp/samples.h"
#include "vplan/text/dot.h"
#include "vplan/text/parser.h"
#include "vplan/trace/history.h"

namespace vplan::inspector {
namespace {

constexpr size_t kMaxCells = 2'000'000;
constexpr uint64_t kShownElements = 24;
// With typed inputs each object has this much room on both sides, as they may reach further.
constexpr uint64_t kRoom = 1 << 20;

absl::StatusOr<std::unique_ptr<VPlan>> ParseStep(const trace::Loop& loop, size_t step,
                                                 llvm::LLVMContext& context) {
  return ParsePlan(trace::History(loop).PlanText(step), context);
}

// Learns what type of element each object holds.
class ElementTypes final : public RunObserver {
 public:
  void BeforeAccess(const VPRecipe& recipe, uint64_t address, Memory&) override {
    by_arena.try_emplace(Memory::ArenaOf(address),
                         cast<VPMemoryRecipe>(recipe).data()->scalar_type());
  }

  std::map<uint64_t, llvm::Type*> by_arena;
};

std::optional<Lane> ParseLane(llvm::StringRef text, llvm::Type* type) {
  int64_t integer = text == "true";
  double real = 0;
  if (type->isFloatingPointTy()) {
    return llvm::to_float(text, real) ? std::optional(Lane::Float(type, real)) : std::nullopt;
  }
  if (text != "true" && text != "false" && text.getAsInteger(0, integer)) return std::nullopt;
  return Lane::Int(BitsOf(type), integer);
}

// Applies what was typed for `input`, if anything, and returns it as text.
absl::StatusOr<std::string> Exchange(const LiveIn& input, const std::string* typed,
                                     const ElementTypes& types, Inputs& inputs) {
  const auto value = inputs.live_ins.find(input.name);
  if (value == inputs.live_ins.end()) return "";
  const uint64_t address = value->second.AsUnsigned();
  const auto element = types.by_arena.find(Memory::ArenaOf(address));
  const bool is_array = input.type->isPointerTy() && element != types.by_arena.end();
  llvm::Type* type = is_array ? element->second : input.type;

  llvm::SmallVector<llvm::StringRef> words;
  if (typed) llvm::SplitString(*typed, words, ", \t");
  for (auto [index, word] : llvm::enumerate(words)) {
    const std::optional<Lane> lane = ParseLane(word, type);
    if (!lane || (!is_array && index > 0)) {
      return absl::InvalidArgumentError("'" + *typed + "' is not a value for " + input.name);
    }
    if (is_array) inputs.memory.Store(address + index * BytesOf(type), *lane);
    if (!is_array) value->second = *lane;
  }
  if (!is_array) return FormatLane(value->second, type);

  std::vector<std::string> elements;
  while (elements.size() < std::max<uint64_t>(kShownElements, words.size())) {
    const uint64_t at = address + elements.size() * BytesOf(type);
    const Memory::Object* object = inputs.memory.ObjectNear(at);
    if (elements.size() >= words.size() && (!object || at >= object->end)) break;
    // What the sample never reads is junk, and zero is easier on the eye.
    if (!(inputs.memory.Get(at).marks & Memory::kSet))
      inputs.memory.Store(at, Lane::Int(BitsOf(type), 0));
    elements.push_back(FormatLane(inputs.memory.Load(at, BitsOf(type)), type));
  }
  return llvm::join(elements, ", ");
}

class FrameRecorder final : public RunObserver {
 public:
  FrameRecorder(const trace::Loop& loop, size_t step, const VPlan& plan, const Inputs& inputs,
                std::vector<Frame>& frames)
      : frames_(frames) {
    for (const LiveIn* input : plan.Inputs()) {
      const auto value = inputs.live_ins.find(input->name);
      if (!input->type->isPointerTy() || value == inputs.live_ins.end()) continue;
      const uint64_t address = value->second.AsUnsigned();
      pointers_.try_emplace(Memory::ArenaOf(address), input->name, address);
    }
    std::vector<const trace::Recipe*> traced;
    for (unsigned block : loop.PlanAt(step).blocks) {
      for (unsigned recipe : loop.blocks[block].recipes) traced.push_back(&loop.recipes[recipe]);
    }
    for (auto [parsed, recipe] : llvm::zip(RecipesIn(plan.root()), traced))
      traced_[parsed] = recipe;
  }

  bool BeforeIteration(const VPRegionBlock& loop, uint64_t iteration) override {
    iterations_[&loop] = iteration;
    StartFrame(&loop);
    return cells_ < kMaxCells;
  }

  void AfterRecipe(const VPRecipe& recipe, llvm::ArrayRef<const Lanes*> operands,
                   llvm::ArrayRef<const Lanes*> results) override {
    if (!traced_.contains(&recipe)) return;
    const VPRegionBlock* loop = recipe.parent()->EnclosingLoop();
    if (frames_.empty() || loop != loop_) StartFrame(loop);
    if (recipe.Is(Opcode::kBranchOnMask)) region_mask_ = *operands.front();
    const Lanes* mask = recipe.mask()                              ? operands.back()
                        : recipe.parent()->parent()->IsReplicate() ? &region_mask_
                                                                   : nullptr;
    for (auto [index, lanes] : llvm::enumerate(results)) {
      Show(recipe, index, *recipe.result(index), *lanes, mask);
    }
    if (!recipe.MayWrite()) return;
    for (auto [index, value] : llvm::enumerate(cast<VPMemoryRecipe>(recipe).stored_values())) {
      Show(recipe, index, *value, *operands[index], mask);
    }
  }

 private:
  void StartFrame(const VPRegionBlock* loop) {
    std::string title =
        frames_.empty() ? "Before the loop" : "After " + (loop_ ? loop_->name() : "");
    bool in_vector_loop = false;
    std::vector<std::string> levels;
    for (const VPRegionBlock* level = loop; level; level = level->EnclosingLoop()) {
      levels.push_back(level->name() + ", iteration " + std::to_string(iterations_[level]));
      in_vector_loop = level->loop().kind == LoopKind::kVector;
    }
    if (loop) title = llvm::join(llvm::reverse(levels), " / ");
    frames_.push_back({title, in_vector_loop});
    rows_.clear();
    loop_ = loop;
  }

  // A pointer reads best as bytes from a live-in: "%a+8".
  std::string Format(const Lane& lane, const llvm::Type* type) const {
    const auto base = type->isPointerTy() && !lane.poison
                          ? pointers_.find(Memory::ArenaOf(lane.AsUnsigned()))
                          : pointers_.end();
    if (base == pointers_.end()) return FormatLane(lane, type);
    const auto offset = static_cast<int64_t>(lane.AsUnsigned() - base->second.second);
    return base->second.first + (offset < 0 ? "" : "+") + std::to_string(offset);
  }

  // A recipe of a replicate region comes once per lane, and keeps its row.
  void Show(const VPRecipe& recipe, size_t index, const VPValue& value, const Lanes& lanes,
            const Lanes* mask) {
    std::vector<LaneRow>& rows = frames_.back().rows;
    const auto [entry, is_new] = rows_.try_emplace({&recipe, index}, rows.size());
    if (is_new) rows.push_back({traced_[&recipe]});
    LaneRow& row = rows[entry->second];
    if (row.recipe->defines.size() > std::max<size_t>(index, 1))
      row.value = row.recipe->defines[index];
    row.is_mask = value.scalar_type()->isIntegerTy(1);
    row.lanes.resize(std::max(lanes.size(), mask ? mask->size() : 0));
    for (auto [lane, text] : llvm::enumerate(row.lanes)) {
      const bool active = !mask || (*mask)[lane % mask->size()].IsTrue();
      text = active ? Format(lanes[lane % lanes.size()], value.scalar_type()) : "";
    }
    cells_ += row.lanes.size();
  }

  std::vector<Frame>& frames_;
  std::map<uint64_t, std::pair<std::string, uint64_t>> pointers_;  // By arena.
  llvm::DenseMap<const VPRecipe*, const trace::Recipe*> traced_;
  llvm::DenseMap<const VPRegionBlock*, uint64_t> iterations_;
  llvm::DenseMap<std::pair<const VPRecipe*, size_t>, size_t> rows_;
  const VPRegionBlock* loop_ = nullptr;
  Lanes region_mask_;
  size_t cells_ = 0;
};

std::string Describe(const Outcome& outcome) {
  if (outcome.end == Outcome::End::kStopped)
    return "The run was cut short: it is too long to show.";
  if (outcome.end == Outcome::End::kUndefined) return "Undefined behaviour: " + outcome.problem;
  std::vector<std::string> values;
  for (auto [lane, value] : llvm::zip(outcome.live_outs, outcome.last->operands())) {
    values.push_back(FormatLane(lane, value->scalar_type()));
  }
  return values.empty() ? "" : "Live-outs: " + llvm::join(values, ", ");
}

}  // namespace

absl::StatusOr<Replay> ReplayStep(const trace::Loop& loop, size_t step, unsigned trips,
                                  const std::map<std::string, std::string>& typed) {
  llvm::LLVMContext context;
  const auto first = ParseStep(loop, 0, context);
  const auto plan = ParseStep(loop, step, context);
  const auto last = ParseStep(loop, loop.steps.size() - 1, context);
  if (!first.ok() || !plan.ok()) return first.ok() ? plan.status() : first.status();
  if (trips == 0) {
    unsigned lanes = 1;
    for (const VPRegionBlock* each : (last.ok() ? *last : *plan)->VectorLoops()) {
      lanes = std::max(lanes, each->loop().lanes().getKnownMinValue());
    }
    trips = 2 * lanes + 3;
  }
  std::optional<Sample> sample = GenerateSimpleSample(**first, trips);
  if (!sample) return absl::NotFoundError("no sample input was found on which the loop is defined");

  Inputs& inputs = sample->inputs;
  ElementTypes types;
  Interpreter(**first).Run(inputs, &types);
  Replay replay;
  for (const LiveIn* input : (*first)->Inputs()) {
    const auto text = typed.find(input->name);
    const absl::StatusOr<std::string> shown =
        Exchange(*input, text == typed.end() ? nullptr : &text->second, types, inputs);
    if (!shown.ok()) return shown.status();
    if (!shown->empty()) replay.inputs.emplace_back(input->name, *shown);
  }
  if (!typed.empty()) {
    for (const auto& [arena, object] : std::map(inputs.memory.objects())) {
      inputs.memory.SetObject(
          {object.begin - std::min(kRoom, object.begin % Memory::kArenaBytes), object.end + kRoom});
    }
  }
  FrameRecorder recorder(loop, step, **plan, inputs, replay.frames);
  replay.ending = Describe(Interpreter(**plan).Run(inputs, &recorder));
  std::erase_if(replay.frames, [](const Frame& frame) { return frame.rows.empty(); });
  return replay;
}

CheckResult CheckSteps(const trace::Loop& loop, const std::function<bool()>& cancelled) {
  llvm::LLVMContext context;
  std::optional<StepChecker> checker;
  for (size_t step = 0; step < loop.steps.size() && !cancelled(); ++step) {
    // What a pass leaves when it refuses is only good for showing.
    const bool refused = step + 1 == loop.steps.size() && !loop.vectorized && !loop.best &&
                         loop.steps[step].error.empty();
    if (!loop.Changes(step) || (refused && step > 0)) continue;
    const auto plan = ParseStep(loop, step, context);
    if (!plan.ok()) return {step, "The plan is invalid: " + std::string(plan.status().message())};
    if (!checker) {
      checker.emplace(**plan);
    } else if (const std::optional<Mismatch> mismatch =
                   checker->Check(loop.steps[step].pass, **plan)) {
      return {step, "'" + mismatch->pass + "' changes the result: " + mismatch->difference};
    }
  }
  const std::optional<std::string> why = checker ? checker->WhyUnchecked() : std::nullopt;
  return {std::nullopt, why ? "No difference, but the vector loop never ran: " + *why
                            : "Every step computes what the scalar loop does."};
}

absl::StatusOr<std::string> StepAsDot(const trace::Loop& loop, size_t step) {
  llvm::LLVMContext context;
  const auto plan = ParseStep(loop, step, context);
  if (!plan.ok()) return plan.status();
  return PrintDot(**plan);
}

}  // namespace vplan::inspector
