#include "vplan/interp/interpreter.h"

#include <optional>

#include "llvm/Support/xxhash.h"
#include "vplan/interp/program.h"

namespace vplan {
namespace {

using interp::Arguments;
using interp::Carried;
using interp::IsExcluded;
using interp::LaneOf;
using interp::LaneRange;
using interp::Node;
using interp::Operation;
using interp::Program;
using interp::Step;
using interp::Trap;

// Where control goes from a step or a block.
enum class Flow : uint8_t {
  kOn,
  kLoopEnds,  // The iteration was the last.
  kAbandon,   // An `exit-if` was taken.
  kHalt,      // The outcome says why.
};

Lane Index(uint64_t value) { return {llvm::APInt(kIndexBits, value)}; }

// Gives a constant an object of its own, at an address that all plans agree on, above those that
// inputs use.
Lane PlaceConstant(const LiveIn& constant, Memory& memory) {
  constexpr uint64_t kArenas = 1 << 18;
  const uint64_t begin =
      (kArenas + llvm::xxh3_64bits(constant.name) % kArenas) * Memory::kArenaBytes + kPageBytes;
  memory.SetObject({begin, begin + constant.contents.size()});
  for (auto [offset, byte] : llvm::enumerate(constant.contents)) {
    memory.Set(begin + offset, {static_cast<uint8_t>(byte), Memory::kSet});
  }
  return Index(begin);
}

size_t LanesOf(const Step& step) {
  if (!step.results.empty()) return step.results[0]->size();
  size_t lanes = 1;
  for (const Lanes* operand : step.operands) lanes = std::max(lanes, operand->size());
  return lanes;
}

}  // namespace

class Interpreter::Machine {
 public:
  explicit Machine(const VPlan& plan) : plan_(plan) {}

  Outcome Run(const Inputs& inputs, RunObserver* observer, uint64_t step_limit) {
    if (!program_ || program_->vscale() != inputs.vscale) program_.emplace(plan_, inputs.vscale);
    outcome_ = {.memory = inputs.memory};
    observer_ = observer;
    step_limit_ = step_limit;
    for (const VPExternalDef* input : program_->inputs()) Bind(*input, inputs);
    RunBlocks(program_->root());
    return std::move(outcome_);
  }

 private:
  using Journal = std::vector<std::pair<uint64_t, Memory::Byte>>;

  void Bind(const VPExternalDef& input, const Inputs& inputs) {
    const LiveIn& description = input.description();
    Lane& value = program_->RegisterOf(&input)[0];
    auto given = inputs.live_ins.find(description.name);
    if (given != inputs.live_ins.end() && given->second.bits.getBitWidth() == input.bits()) {
      value = given->second;
    } else if (!description.contents.empty()) {
      value = PlaceConstant(description, outcome_.memory);
    } else {
      value = Lane::Poison(input.bits());
    }
  }

  Flow Halt(Outcome::End end, std::string problem) {
    outcome_.end = end;
    outcome_.problem = std::move(problem);
    return Flow::kHalt;
  }
  Flow Undefined(std::string problem) { return Halt(Outcome::End::kUndefined, std::move(problem)); }

  // One pass through the acyclic graph of a region.
  Flow RunBlocks(const Node& region) {
    for (Node::Edge edge{0, 0};;) {
      const Node& node = region.children[edge.to];
      size_t successor = 0;
      const Flow flow = node.block->kind() == VPBlock::Kind::kBasic
                            ? RunSteps(node, edge.incoming, successor)
                        : node.block->kind() == VPBlock::Kind::kLoop ? RunLoop(node)
                                                                     : RunReplicate(node);
      if (flow != Flow::kOn || node.successors.empty()) return flow;
      edge = node.successors[successor];
    }
  }

  // Sets the vector trip count, and returns the first value of the canonical induction variable.
  Lane EnterLoop(const VPRegionBlock& loop) {
    const VPIterateRecipe* iterate = loop.iterate();
    if (!iterate) return Index(0);
    const Lane& start = program_->RegisterOf(iterate->start())[0];
    const Lane& limit = program_->RegisterOf(iterate->limit())[0];
    const uint64_t lanes = program_->Count(loop.loop().lanes());
    const uint64_t span =
        limit.AsUnsigned() - start.AsUnsigned() + (loop.loop().folded ? lanes - 1 : 0);
    program_->RegisterOf(loop.vector_trip_count())[0] = {start.bits + (span - span % lanes),
                                                         start.poison || limit.poison};
    return start;
  }

  uint64_t StrideOf(const VPRegionBlock& loop) const {
    return loop.loop().widened ? program_->Count(loop.loop().lanes()) : 1;
  }

  Flow RunLoop(const Node& node) {
    const auto& loop = cast<VPRegionBlock>(*node.block);
    Lane& iv = program_->RegisterOf(loop.canonical_iv())[0];
    Lane& next_iv = program_->ResumeOf(loop.canonical_iv())[0];
    const uint64_t stride = StrideOf(loop);
    next_iv = EnterLoop(loop);
    for (const Carried& phi : node.carried) *phi.resume = *phi.start;

    Flow flow = Flow::kOn;
    for (uint64_t iteration = 0; flow == Flow::kOn; ++iteration) {
      if (observer_ && !observer_->BeforeIteration(loop, iteration)) {
        return Halt(Outcome::End::kStopped, "a loop that runs for too long");
      }
      iv = next_iv;
      for (const Carried& phi : node.carried) *phi.value = *phi.resume;
      flow = node.may_abandon ? RunAllOrNothing(node) : RunBlocks(node);
      if (flow == Flow::kHalt) return flow;
      if (flow == Flow::kAbandon) break;
      next_iv.bits += stride;
      for (const Carried& phi : node.carried) *phi.resume = *phi.next;
      if (loop.loop().kind == LoopKind::kVector) ++outcome_.vector_iterations[&loop];
    }
    return Flow::kOn;
  }

  // An iteration whose stores are undone if it is abandoned.
  Flow RunAllOrNothing(const Node& loop) {
    Journal journal;
    Journal* outer = std::exchange(journal_, &journal);
    const Flow flow = RunBlocks(loop);
    journal_ = outer;
    if (flow == Flow::kAbandon) {
      for (auto [address, byte] : llvm::reverse(journal)) outcome_.memory.Set(address, byte);
    } else if (outer) {
      llvm::append_range(*outer, journal);
    }
    return flow;
  }

  Flow RunReplicate(const Node& region) {
    size_t lanes = 1;
    for (const Node& node : region.children) {
      for (const Step& step : node.steps) {
        if (step.form != Form::kLanes || !RunsLaneByLane(step)) continue;
        lanes = std::max(lanes, LanesOf(step));
        for (Lanes* result : step.results) {
          for (Lane& lane : *result) lane.poison = true;
        }
      }
    }
    Flow flow = Flow::kOn;
    for (size_t lane = 0; lane < lanes && flow == Flow::kOn; ++lane) {
      replicated_lane_ = lane;
      flow = RunBlocks(region);
    }
    replicated_lane_.reset();
    return flow;
  }

  static bool RunsLaneByLane(const Step& step) {
    const Opcode opcode = step.operation.opcode;
    return step.traits & (kElementwise | kReads | kWrites) || opcode == Opcode::kScalarSteps ||
           opcode == Opcode::kPredPhi || opcode == Opcode::kBranchOnMask;
  }

  LaneRange RangeOf(const Step& step) const {
    if (step.form == Form::kScalar) return {0, 1};
    if (replicated_lane_ && step.form == Form::kLanes && RunsLaneByLane(step)) {
      return {*replicated_lane_, *replicated_lane_ + 1};
    }
    return {0, LanesOf(step)};
  }

  Flow RunSteps(const Node& block, size_t incoming, size_t& successor) {
    for (const Step& step : block.steps) {
      const LaneRange lanes = RangeOf(step);
      outcome_.last = step.recipe;
      outcome_.steps += lanes.end - lanes.begin;
      if (outcome_.steps > step_limit_) return Halt(Outcome::End::kStopped, "the step limit");
      const Flow flow = step.traits & (kControl | kTerminator) ? RunControl(step, successor)
                                                               : RunValue(step, lanes, incoming);
      if (observer_ && outcome_.end == Outcome::End::kLeft) {
        const llvm::SmallVector<const Lanes*, 2> results(step.results.begin(), step.results.end());
        observer_->AfterRecipe(*step.recipe, step.operands, results);
      }
      if (flow != Flow::kOn) return flow;
    }
    return Flow::kOn;
  }

  Flow RunValue(const Step& step, LaneRange lanes, size_t incoming) {
    if (step.traits & kElementwise) return RunElementwise(step, lanes);
    if (step.traits & (kReads | kWrites)) {
      Trap trap = RunAccess(step, lanes, {outcome_.memory, observer_, journal_});
      return trap ? Undefined(*trap) : Flow::kOn;
    }
    Lanes& result = *step.results[0];
    switch (step.operation.opcode) {
      case Opcode::kLoopPhi:
        break;
      case Opcode::kPhi:
        result = *step.operands[incoming];
        for (Lane& lane : result)
          lane.poison |= IsExcluded(step.operation.flags, lane, step.operation.type);
        break;
      case Opcode::kPredPhi:
        result[lanes.begin] = {LaneOf(*step.operands[0], lanes.begin).bits,
                               !lane_ran_ || LaneOf(*step.operands[0], lanes.begin).poison};
        break;
      case Opcode::kCounted:
      case Opcode::kGuard:
      case Opcode::kResume:
        result = *step.operands[0];
        break;
      case Opcode::kVScale:
        result[0] = Lane::Int(step.operation.width, program_->vscale());
        break;
      case Opcode::kInduction:
      case Opcode::kWidenInduction:
      case Opcode::kScalarSteps:
      case Opcode::kWidenCanonicalIV:
      case Opcode::kActiveLaneMask:
      case Opcode::kStepVector:
        RunSequence(step, lanes);
        break;
      default:
        RunCrossLane(step);
    }
    return Flow::kOn;
  }

  Flow RunElementwise(const Step& step, LaneRange lanes) {
    const Operation& operation = step.operation;
    const size_t count = step.num_inputs();
    if (arguments_.size() < count) arguments_.resize(count);
    const Lane** slots = arguments_.data();
    const Lanes* const* operands = step.operands.data();
    const Arguments arguments(slots, count);
    Lane* results = step.results[0]->data();
    for (size_t lane = lanes.begin; lane < lanes.end; ++lane) {
      if (step.mask && LaneOf(*step.mask, lane).poison) return Undefined("poison in a mask");
      if (step.mask && !LaneOf(*step.mask, lane).IsTrue()) {
        results[lane].poison = true;
        continue;
      }
      for (size_t i = 0; i < count; ++i) slots[i] = &LaneOf(*operands[i], lane);
      if (step.traits & kMayTrap) {
        if (const char* trap = TrapOf(operation, arguments)) return Undefined(trap);
        if (operation.opcode == Opcode::kCall && !operation.intrinsic &&
            !(operation.flags & kSafe)) {
          outcome_.risky_calls.insert(DigestOfCall(operation, arguments));
        }
      }
      results[lane] = Apply(operation, arguments, &outcome_.memory);
    }
    return Flow::kOn;
  }

  Flow RunControl(const Step& step, size_t& successor) {
    const Opcode opcode = step.operation.opcode;
    if (opcode == Opcode::kIterate) return Flow::kOn;
    if (opcode == Opcode::kLeave) {
      for (const Lanes* operand : step.operands) outcome_.live_outs.push_back(operand->front());
      return Flow::kHalt;
    }
    const Lane& first = LaneOf(*step.operands.front(), replicated_lane_.value_or(0));
    const Lane& last = LaneOf(*step.operands.back(), replicated_lane_.value_or(0));
    if (first.poison || (last.poison && opcode != Opcode::kExitIf))
      return Undefined("a branch on poison");
    switch (opcode) {
      case Opcode::kExitIf:
        if (first.IsTrue() && step.operands.size() == 3)
          program_->ResumeOf(step.recipe->operand(1))[0] = last;
        return first.IsTrue() ? Flow::kAbandon : Flow::kOn;
      case Opcode::kLoopUntil:
        return first.IsTrue() ? Flow::kLoopEnds : Flow::kOn;
      case Opcode::kBranchOnCount:
        return first.bits + StrideOf(*step.recipe->parent()->EnclosingLoop()) == last.bits
                   ? Flow::kLoopEnds
                   : Flow::kOn;
      case Opcode::kSwitch:
        for (size_t i = 1; i < step.operands.size(); ++i) {
          if (step.operands[i]->front().bits == first.bits) successor = i;
        }
        return Flow::kOn;
      default:
        lane_ran_ = first.IsTrue();
        successor = first.IsTrue() ? 0 : 1;
        return Flow::kOn;
    }
  }

  const VPlan& plan_;
  std::optional<Program> program_;
  Outcome outcome_;
  RunObserver* observer_ = nullptr;
  uint64_t step_limit_ = 0;
  Journal* journal_ = nullptr;
  std::optional<size_t> replicated_lane_;
  bool lane_ran_ = false;  // The mask of the replicate region was true.
  std::vector<const Lane*> arguments_;
};

Interpreter::Interpreter(const VPlan& plan) : machine_(std::make_unique<Machine>(plan)) {}

Interpreter::~Interpreter() = default;

Outcome Interpreter::Run(const Inputs& inputs, RunObserver* observer, uint64_t step_limit) {
  return machine_->Run(inputs, observer, step_limit);
}

}  // namespace vplan
