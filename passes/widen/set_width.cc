#include "passes/widen/set_width.h"

#include "passes/support/masking.h"
#include "passes/widen/repeatable.h"
#include "vplan/analysis/feedback.h"
#include "vplan/ir/clone.h"
#include "vplan/ir/combiner.h"
#include "vplan/ir/pattern.h"
#include "vplan/ir/skeleton.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

using llvm::ElementCount;

struct SectionCopy : Section {
  VPValue* repeatable = nullptr;  // As `WhenRepeatable` gave it, for this section's width.
};

bool HandsOnState(const Section& section) {
  return llvm::all_of(section.check->phis(), [&](const VPRecipe& phi) {
    return llvm::any_of(phi.result()->users(),
                        [&](const VPRecipe* user) { return user->parent() == section.done; });
  });
}

// Accesses whose form was settled for all candidates may rely on where a vector starts.
bool CanStartAnywhere(const VPRegionBlock& loop) {
  return llvm::none_of(RecipesIn(loop),
                       [](const VPRecipe* recipe) { return recipe->HasAttr(Attr::kAccess); });
}

SectionCopy AppendSection(const SectionCopy& section, const char* name, Duty duty) {
  VPBasicBlock* next = section.next();
  Cloner cloner(name);
  cloner.CloneBlocks({section.check, section.loop->preheader(), section.loop,
                      section.loop->exit_block(), section.done},
                     section.loop->plan().root(), section.done);
  const SectionCopy copy{
      {cloner.CopyOf(section.check), cloner.CopyOf(section.loop), cloner.CopyOf(section.done)},
      section.repeatable ? cloner[section.repeatable] : nullptr};
  copy.loop->loop().duty = duty;
  for (VPRecipe& phi : section.done->phis()) phi.result()->ReplaceAllUsesWith(cloner[phi.result()]);
  for (VPRecipe& phi : section.done->phis())
    cloner[phi.operand(0)]->def()->SetOperand(0, phi.result());
  section.done->RemoveSuccessor(next);
  section.done->AddSuccessor(copy.check);
  copy.done->AddSuccessor(next);
  return copy;
}

// Frees the names of the main section for a copy of it.
void Reassign(const Section& section, const std::string& name, Duty duty) {
  section.loop->loop().duty = duty;
  llvm::SmallVector<VPBlock*> blocks = BlocksIn(*section.loop);
  blocks.append(
      {section.check, section.loop->preheader(), section.loop->exit_block(), section.done});
  for (VPBlock* block : blocks) {
    block->Rename(name + "." + block->name().substr(block->name().find('.') + 1));
  }
}

void Configure(const Section& section, ElementCount vf, unsigned uf, bool folded) {
  LoopAttributes& loop = section.loop->loop();
  loop.vf = vf;
  loop.uf = uf;
  loop.folded = folded;
  // Until it is widened, a folded loop stops at the limit itself.
  if (folded) section.loop->exiting()->terminator()->SetOperand(1, section.limit());
  if (vf.isScalable() && loop.max_lanes != 0) {
    VPBuilder check = section.InCheck();
    section.RequireOfSection(
        check.Compare(Predicate::kUle, section.loop->vf_times_uf(), check.Index(loop.max_lanes)),
        "a vector is no longer than the shortest dependence");
  }
}

void RunOnlyIf(const Section& section, VPValue* condition) {
  VPRecipe* branch = section.check->terminator();
  branch->SetOperand(0, section.InCheck().Binary(Opcode::kAnd, condition, branch->operand(0)));
}

// The fewest iterations for which the section runs.
VPValue* Minimum(const Section& section) {
  if (section.loop->loop().folded) return section.loop->plan().GetIndex(1);
  return section.loop->vf_times_uf();
}

void RequireIterations(const Section& section) {
  VPBuilder check = section.InCheck();
  VPValue* left = check.Sub(section.limit(), section.loop->iterate()->start());
  RunOnlyIf(section, check.Compare(Predicate::kUge, left, Minimum(section)));
}

void HandOnIndex(const Section& section, VPValue* index) {
  section.HandedOn(section.loop->canonical_iv())->SetOperand(1, index);
}

// Makes the recurrences of a section that overlaps another skip the iterations that the other runs:
// those before `boundary`, or else those from it on.
std::optional<Refusal> SkipOverlap(const Section& section, VPValue* boundary, bool skips_earlier) {
  VPBuilder header = VPBuilder::AtStart(section.loop->entry());
  VPValue* is_earlier = header.Compare(Predicate::kUlt, section.loop->canonical_iv(), boundary);
  VPValue* counts = skips_earlier ? header.Not(is_earlier) : is_earlier;
  for (VPLoopPhiRecipe* phi : section.loop->LoopPhis()) {
    if (phi->role() == Role::kReduction && InfoOf(phi->combiner()).idempotent) continue;
    if (!RestrictRecurrence(*phi, counts)) {
      return Refusal{"{0} cannot repeat an iteration", {Subject::Of(*phi)}};
    }
  }
  return std::nullopt;
}

// Makes the section run the last vector before the limit.
std::optional<Refusal> StepBack(const SectionCopy& section) {
  VPBuilder check = section.InCheck();
  VPIterateRecipe* iterate = section.loop->iterate();
  VPValue* reached = iterate->start();
  // More than a vector is left if a guard skipped an earlier section.
  VPValue* beyond_first = check.Sub(check.Sub(section.limit(), reached), check.Index(1));
  RunOnlyIf(section,
            check.And(check.Compare(Predicate::kUlt, beyond_first, section.loop->vf_times_uf()),
                      section.repeatable));
  iterate->SetOperand(0, check.Sub(section.limit(), section.loop->vf_times_uf()));
  HandOnIndex(section, section.limit());
  return SkipOverlap(section, reached, /*skips_earlier=*/true);
}

// The lengths of row that `loop` can have, and can run as one vector.
llvm::SmallVector<unsigned> RowLengths(const LoopAttributes& loop) {
  llvm::SmallVector<unsigned> lengths;
  for (const unsigned length : tuning::kRowLengths) {
    auto allows = [&](uint64_t most) { return most == 0 || length <= most; };
    if (allows(loop.max_lanes) && allows(loop.max_trips)) lengths.push_back(length);
  }
  return lengths;
}

// Whether no iteration is left to the scalar loop once the limit is reached.
bool EndsAtLimit(const Skeleton& skeleton) {
  const VPRecipe* branch = skeleton.tail()->terminator();
  return branch && branch->Is(Opcode::kBranch) &&
         Match(branch->operand(0), ICmp(Predicate::kEq, Any(), Exactly(skeleton.limit())));
}

// Makes the section run the whole loop if that has `length` iterations.
void RunRow(const Section& section, unsigned length, ElementCount widest) {
  VPBuilder check = section.InCheck();
  RunOnlyIf(section, check.Compare(Predicate::kEq, section.limit(), check.Index(length)));
  section.check->terminator()->set_note(kRowTest);
  section.loop->iterate()->SetOperand(0, check.Index(0));
  section.loop->iterate()->SetOperand(1, check.Index(length));
  const unsigned vf = std::min(length, llvm::bit_floor(widest.getFixedValue()));
  Configure(section, ElementCount::getFixed(vf), length / vf, /*folded=*/false);
}

// Makes the section run the loop if its store feeds its load just `count` iterations later.
void RunChannels(const Section& section, const Feedback& feedback, unsigned count) {
  VPBuilder check = section.InCheck();
  auto walk_of = [](const VPMemoryRecipe* access) {
    return cast<VPInductionRecipe>(access->address()->def());
  };
  auto start_of = [&](const VPMemoryRecipe* access) {
    return check.Cast(Opcode::kPtrToInt, walk_of(access)->start(), check.plan().index_type());
  };
  const VPInductionRecipe& stored = *walk_of(feedback.store);
  const int64_t bytes = count * AsInteger(stored.step())->getSExtValue();
  VPValue* gap = check.Sub(start_of(feedback.store), start_of(feedback.load));
  RunOnlyIf(section, check.Freeze(check.Compare(Predicate::kEq, gap, check.Index(bytes))));
  VPValue* start =
      VPBuilder::AtEnd(section.loop->preheader()).Gep(stored.start(), check.Index(-bytes));
  feedback.load->SetAddress(
      VPBuilder::Before(feedback.load).Induction(start, stored.step(), stored.index()));
  // The guards ask for more distance than is needed, to spare the loads a wait that these have not.
  VPValue* lanes = section.loop->vf_times_uf();
  for (VPRecipe* recipe : RecipesIn(*section.check)) {
    if (recipe->num_results() == 1 && Match(recipe->result(), UMax(Exactly(lanes), Any())))
      recipe->ReplaceWith(lanes);
  }
  Configure(section, ElementCount::getFixed(count), 1, /*folded=*/false);
  RequireIterations(section);
}

// The access that gains most from alignment: the widest consecutive store, or else load.
const VPMemoryRecipe* AccessToAlign(const VPRegionBlock& loop) {
  const VPMemoryRecipe* best = nullptr;
  auto rank = [](const VPMemoryRecipe* memory) {
    return std::pair(memory->MayWrite(), memory->element_bytes());
  };
  for (const VPRecipe& recipe : *loop.entry()) {
    const auto* memory = dyn_cast<VPMemoryRecipe>(&recipe);
    const auto* address = memory ? DefinedBy<VPInductionRecipe>(memory->address()) : nullptr;
    if (!address || loop.Defines(address->start()) || !AsInteger(address->step()) ||
        AsInteger(address->step())->abs() != memory->element_bytes()) {
      continue;
    }
    if (!best || rank(memory) > rank(best)) best = memory;
  }
  return best;
}

// Makes the section cover the iterations before `access` reaches a multiple of a vector's size.
std::optional<Refusal> Peel(const SectionCopy& section, const VPMemoryRecipe& access,
                            ElementCount vf, unsigned vector_bits) {
  VPBuilder check = section.InCheck();
  const int64_t bytes = access.element_bytes();
  const int64_t boundary = std::min<int64_t>(vf.getFixedValue() * bytes, vector_bits / 8);
  const auto& walk = *cast<VPInductionRecipe>(access.address()->def());
  // The address may be poison if the access has a mask.
  VPValue* address =
      check.Freeze(check.Cast(Opcode::kPtrToInt, walk.start(), check.plan().index_type()));
  VPValue* ahead = AsInteger(walk.step())->isNegative() ? check.Add(address, check.Index(bytes))
                                                        : check.Sub(check.Index(0), address);
  VPValue* gap = check.Binary(Opcode::kAnd, ahead, check.Index(boundary - 1));
  VPValue* count = check.Binary(Opcode::kLShr, gap, check.Index(llvm::Log2_64(bytes)));
  VPValue* is_long = check.Compare(Predicate::kUge, section.limit(),
                                   check.Index(tuning::kVectorsToPeel * vf.getFixedValue()));
  RunOnlyIf(section, check.And(is_long, check.Compare(Predicate::kNe, count, check.Index(0))));

  const bool repeats =
      section.repeatable && llvm::all_of(section.loop->LoopPhis(), [](const VPLoopPhiRecipe* phi) {
        return phi->role() == Role::kReduction;
      });
  section.loop->iterate()->SetOperand(1, repeats ? section.loop->vf_times_uf() : count);
  Configure(section, vf, 1, !repeats);
  if (!repeats) return std::nullopt;
  RunOnlyIf(section, section.repeatable);
  HandOnIndex(section, count);
  return SkipOverlap(section, count, /*skips_earlier=*/false);
}

}  // namespace

PassResult SetWidth(VPlan& plan, const PassContext& context) {
  const std::optional<Skeleton> skeleton = Skeleton::Of(plan);
  if (!skeleton || skeleton->loop->loop().widened)
    return Refusal{"the plan has no vector loop to widen"};
  const Candidate& candidate = context.candidate;
  const ElementCount lanes = candidate.vf.multiplyCoefficientBy(candidate.uf);
  const bool steps_back = candidate.tail == Tail::kOverlap;
  const bool has_epilogue = candidate.tail == Tail::kEpilogue ||
                            candidate.tail == Tail::kFoldedEpilogue ||
                            (steps_back && candidate.epilogue_vf != lanes);
  const uint64_t max_lanes = skeleton->loop->loop().max_lanes;
  if (max_lanes != 0 &&
      std::max(lanes.getKnownMinValue(),
               has_epilogue ? candidate.epilogue_vf.getKnownMinValue() : 0) > max_lanes) {
    return Refusal{"a dependence allows no more than " + std::to_string(max_lanes) + " lanes"};
  }
  for (const VPRecipe* recipe : RecipesIn(*skeleton->loop)) {
    const bool is_scalable =
        lanes.isScalable() || (has_epilogue && candidate.epilogue_vf.isScalable());
    if (is_scalable && recipe->Get<Access>(Attr::kAccess) == Access::kTable)
      return Refusal{"{0} has no form for scalable vectors", {Subject::Of(*recipe)}};
  }
  const bool has_sections =
      has_epilogue || steps_back || candidate.peel || candidate.rows || candidate.channels;
  if (has_sections && !HandsOnState(*skeleton))
    return Refusal{"the vector loop does not hand on its state to another"};
  if (steps_back && !skeleton->HandedOn(skeleton->loop->canonical_iv())) {
    return Refusal{"the vector loop may leave its iterations to be done again"};
  }
  if ((steps_back || candidate.peel) && !CanStartAnywhere(*skeleton->loop)) {
    return Refusal{"its vectors must start at a multiple of their length"};
  }
  if (candidate.rows && (candidate.peel || candidate.vf.isScalable() || skeleton->HasEarlyExit() ||
                         !EndsAtLimit(*skeleton))) {
    return Refusal{"one vector cannot run a whole row of it"};
  }
  if (candidate.channels && (candidate.peel || !Feedback::Of(*skeleton)))
    return Refusal{"no pixel needs just the pixel before it"};
  const VPMemoryRecipe* aligned =
      candidate.peel && candidate.vf.isFixed() ? AccessToAlign(*skeleton->loop) : nullptr;
  if (candidate.peel && (!aligned || candidate.vf.getFixedValue() * aligned->element_bytes() <
                                         tuning::kMinAlignedBytes))
    return Refusal{"no access gains from alignment"};
  const SectionCopy first{*skeleton, steps_back || aligned ? WhenRepeatable(*skeleton) : nullptr};
  if (steps_back && !first.repeatable) return Refusal{"an iteration may not run twice"};

  VPValue* limit = first.limit();
  SectionCopy main = first;
  auto split_off = [&](const std::string& name, Duty duty) {
    Reassign(main, name, duty);
    return std::exchange(main, AppendSection(main, "main", Duty::kMain));
  };
  if (aligned) split_off("peel", Duty::kPeel);
  llvm::SmallVector<std::pair<Section, unsigned>> rows;
  if (candidate.rows) {
    for (const unsigned length : RowLengths(first.loop->loop()))
      rows.emplace_back(split_off("row" + std::to_string(length), Duty::kRow), length);
  }
  for (const unsigned count : tuning::kChannelCounts) {
    if (!candidate.channels || (max_lanes != 0 && count > max_lanes)) continue;
    const Feedback feedback = *Feedback::Of(main);
    RunChannels(split_off("channels" + std::to_string(count), Duty::kChannels), feedback, count);
  }
  const SectionCopy epilogue =
      has_epilogue ? AppendSection(main, "epilogue", Duty::kEpilogue) : main;
  const SectionCopy last = steps_back ? AppendSection(epilogue, "last", Duty::kLast) : epilogue;
  if (aligned) {
    const unsigned vector_bits = context.target.machine().vector_bits;
    if (auto refusal = Peel(first, *aligned, candidate.vf, vector_bits)) return *refusal;
  }
  Configure(main, candidate.vf, candidate.uf, candidate.tail == Tail::kFold);
  if (has_sections) RequireIterations(main);
  if (has_epilogue) {
    Configure(epilogue, candidate.epilogue_vf, 1, candidate.tail == Tail::kFoldedEpilogue);
    RequireIterations(epilogue);
  }
  if (steps_back) {
    Configure(last, candidate.epilogue_vf, 1, false);
    if (std::optional<Refusal> refusal = StepBack(last)) return *refusal;
    // A row that is shorter than this vector enters too, and its own section may pass it by.
    if (!rows.empty())
      RunOnlyIf(last, last.InCheck().Compare(Predicate::kUge, limit, last.loop->vf_times_uf()));
  }
  VPBuilder entry = VPBuilder::AtEnd(plan.entry());
  entry.set_origin(main.loop->loop().origin);
  VPValue* enters = entry.Compare(Predicate::kUge, limit, Minimum(last));
  for (const auto& [row, length] : rows) {
    RunRow(row, length, candidate.vf);
    enters = entry.Binary(Opcode::kOr, enters,
                          entry.Compare(Predicate::kEq, limit, entry.Index(length)));
  }
  plan.entry()->terminator()->SetOperand(0, enters);
  return PassResult::Changed();
}

}  // namespace vplan
