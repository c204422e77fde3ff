// The passes, in order. order_rules.cc gives the reasons that `needs` and `results` leave unsaid.

#include "passes/cleanup/cse.h"
#include "passes/cleanup/hoist.h"
#include "passes/cleanup/merge_blocks.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/cleanup/simplify.h"
#include "passes/exits/count_exits.h"
#include "passes/exits/leave_before_loads.h"
#include "passes/exits/read_ahead.h"
#include "passes/exits/reshape_search.h"
#include "passes/exits/split_exits.h"
#include "passes/exits/widen_exits.h"
#include "passes/lower/carry_stored_vectors.h"
#include "passes/lower/clamp_conversions.h"
#include "passes/lower/create_replicate_regions.h"
#include "passes/lower/divide_in_floats.h"
#include "passes/lower/form_lane_masks.h"
#include "passes/lower/form_partial_sums.h"
#include "passes/lower/materialize.h"
#include "passes/lower/merge_replicate_regions.h"
#include "passes/lower/pack_fields.h"
#include "passes/lower/pair_products.h"
#include "passes/lower/sink_scalar_operands.h"
#include "passes/lower/skip_idle_work.h"
#include "passes/lower/widen_records.h"
#include "passes/memory/assume_invariants.h"
#include "passes/memory/collect_guards.h"
#include "passes/memory/find_divided_accesses.h"
#include "passes/memory/forward_stores.h"
#include "passes/memory/group_accesses.h"
#include "passes/memory/guard_assumptions.h"
#include "passes/memory/join_neighbours.h"
#include "passes/memory/keep_bins_in_registers.h"
#include "passes/memory/merge_accesses.h"
#include "passes/memory/promote_invariant_stores.h"
#include "passes/memory/reuse_previous_loads.h"
#include "passes/memory/schedule.h"
#include "passes/memory/serialize_updates.h"
#include "passes/memory/store_unchanged.h"
#include "passes/memory/unmask_lookahead.h"
#include "passes/nests/make_child_loops_uniform.h"
#include "passes/normalize/assume_plain_indices.h"
#include "passes/normalize/assume_unit_strides.h"
#include "passes/normalize/assume_usual_steps.h"
#include "passes/normalize/build_skeleton.h"
#include "passes/normalize/find_bit_cursors.h"
#include "passes/normalize/find_inductions.h"
#include "passes/normalize/form_clamps.h"
#include "passes/normalize/linearize_addresses.h"
#include "passes/normalize/lower_blends.h"
#include "passes/normalize/narrow_widths.h"
#include "passes/normalize/predicate.h"
#include "passes/normalize/remove_redundant_induction_casts.h"
#include "passes/normalize/unsign_divisions.h"
#include "passes/pipeline.h"
#include "passes/recurrences/classify_recurrences.h"
#include "passes/recurrences/defer_remainders.h"
#include "passes/recurrences/find_counters.h"
#include "passes/widen/choose_accesses.h"
#include "passes/widen/fold_tail.h"
#include "passes/widen/leave_after_rows.h"
#include "passes/widen/remove_redundant_canonical_ivs.h"
#include "passes/widen/set_width.h"
#include "passes/widen/skip_short_loops.h"
#include "passes/widen/unroll.h"
#include "passes/widen/widen.h"

namespace vplan {
namespace {

struct Contract {
  Properties needs = 0;
  Properties results = 0;
};

// Later passes rely on what a pass establishes, so a pass with results cannot be disabled.
Pass Row(std::string name, Stage stage, decltype(Pass::run) run, Contract contract,
         std::string summary) {
  return {std::move(name),       stage,          std::move(run),  std::move(summary),
          contract.results != 0, contract.needs, contract.results};
}

// A plan that is written by hand need not have a skeleton. Such a pass then leaves it alone.
decltype(Pass::run) OnSkeleton(PassResult (*run)(const Skeleton&, const PassContext&)) {
  return [run](VPlan& plan, const PassContext& context) {
    const std::optional<Skeleton> skeleton = Skeleton::Of(plan);
    return skeleton ? run(*skeleton, context) : PassResult::Unchanged();
  };
}

}  // namespace

Pipeline DefaultPipeline() {
  using enum Stage;
  auto simplify = [](Stage stage) {
    return Pass{"simplify", stage, Simplify, "Folds constants, identities and redundant masks"};
  };
  auto cse = [](Stage stage) {
    return Pass{"cse", stage, EliminateCommonRecipes, "Computes equal recipes once"};
  };
  auto hoist = [](Stage stage) {
    return Pass{"hoist", stage, Hoist, "Moves invariant recipes out of loops"};
  };
  auto remove_dead_recipes = [](Stage stage) {
    return Pass{"remove-dead-recipes", stage, RemoveDeadRecipes,
                "Removes recipes that nothing uses"};
  };
  return {
      // Once per loop.
      Row("build-skeleton", kPrepare, BuildSkeleton, {.results = property::kSkeleton},
          "Puts a copy of the loop, which will be vectorized, in front of it"),
      Row("predicate", kPrepare, PredicateLoops,
          {.needs = property::kSkeleton, .results = property::kMasks},
          "Turns branches into masks and phis into blends"),
      Row("lower-blends", kPrepare, LowerBlends,
          {.needs = property::kMasks, .results = property::kSelects}, "Turns blends into selects"),
      simplify(kPrepare),
      Row("form-clamps", kPrepare, FormClamps, {.needs = property::kSelects},
          "Makes a minimum and a maximum of a clamp that is spelled with tests or a table"),
      Row("assume-invariants", kPrepare, OnSkeleton(AssumeInvariants),
          {.needs = property::kSelects}, "Takes reloaded pointers and bounds out of the loop"),
      Row("split-exits", kPrepare, OnSkeleton(SplitExits),
          {.needs = property::kSelects, .results = property::kSplitExits},
          "Tests each reason to leave by itself, and drops the masks that it causes"),
      Row("find-bit-cursors", kPrepare, OnSkeleton(FindBitCursors),
          {.needs = property::kSplitExits},
          "Replaces a pointer to a word and a place in it by functions of the index"),
      Row("assume-usual-steps", kPrepare, OnSkeleton(AssumeUsualSteps),
          {.needs = property::kSplitExits},
          "Leaves the loop where a cursor takes a longer step than usual"),
      Row("find-inductions", kPrepare, OnSkeleton(FindInductions),
          {.needs = property::kSelects, .results = property::kInductions},
          "Replaces counters and moving pointers by functions of the index"),
      Row("assume-plain-indices", kPrepare, OnSkeleton(AssumePlainIndices),
          {.needs = property::kSplitExits | property::kInductions},
          "Leaves the loop where an index wraps around or is clamped"),
      Row("count-exits", kPrepare, OnSkeleton(CountExits),
          {.needs = property::kSplitExits | property::kInductions},
          "Turns an exit that compares counters into a limit"),
      Row("defer-remainders", kPrepare, OnSkeleton(DeferRemainders),
          {.needs = property::kSplitExits},
          "Takes the remainders of a checksum once, after the loop"),
      Row("make-child-loops-uniform", kPrepare, MakeChildLoopsUniform,
          {.needs = property::kInductions, .results = property::kUniformChildren},
          "Runs each inner loop for all lanes together, under a mask"),
      Row("remove-redundant-induction-casts", kPrepare, OnSkeleton(RemoveRedundantInductionCasts),
          {.needs = property::kInductions},
          "Drops casts of an induction under a guard that it does not wrap"),
      Row("unsign-divisions", kPrepare, OnSkeleton(UnsignDivisions),
          {.needs = property::kInductions},
          "Guards that an index which is divided is not negative"),
      Row("linearize-addresses", kPrepare, OnSkeleton(LinearizeAddresses),
          {.needs = property::kInductions | property::kUniformChildren,
           .results = property::kLinearAddresses},
          "Rewrites addresses as a start and a stride"),
      Row("assume-unit-strides", kPrepare, OnSkeleton(AssumeUnitStrides),
          {.needs = property::kLinearAddresses},
          "Guards that a run-time stride has its likely value"),
      cse(kPrepare),
      Row("find-counters", kPrepare, OnSkeleton(FindCounters),
          {.needs = property::kLinearAddresses},
          "Finds the accesses that a conditional counter addresses"),
      Row("guard-assumptions", kPrepare, OnSkeleton(GuardAssumptions),
          {.needs = property::kLinearAddresses, .results = property::kNoAssumptions},
          "Adds run-time tests that the loop leaves its reloaded values alone"),
      Row("reuse-previous-loads", kPrepare, OnSkeleton(ReusePreviousLoads),
          {.needs = property::kLinearAddresses},
          "Reuses the value that the previous iteration loaded"),
      Row("reshape-search", kPrepare, OnSkeleton(ReshapeSearch),
          {.needs = property::kSplitExits | property::kLinearAddresses},
          "Rewrites a search so that each iteration tests one element, and carries no value"),
      Row("find-divided-accesses", kPrepare, OnSkeleton(FindDividedAccesses),
          {.needs = property::kLinearAddresses},
          "Finds bitmaps, and other arrays with an element for several iterations"),
      Row("keep-bins-in-registers", kPrepare, OnSkeleton(KeepBinsInRegisters),
          {.needs = property::kLinearAddresses},
          "Turns a histogram of few bins into a reduction for each"),
      Row("serialize-updates", kPrepare, OnSkeleton(SerializeUpdates),
          {.needs = property::kLinearAddresses},
          "Runs updates whose indices may repeat one lane after the other"),
      Row("collect-guards", kPrepare, OnSkeleton(CollectGuards),
          {.needs = property::kLinearAddresses | property::kNoAssumptions,
           .results = property::kGuards},
          "Adds run-time tests for accesses that may overlap"),
      Row("merge-accesses", kPrepare, MergeAccesses, {.needs = property::kGuards},
          "Merges the loads, and the stores, that have one address"),
      Row("unmask-lookahead", kPrepare, OnSkeleton(UnmaskLookahead),
          {.needs = property::kLinearAddresses},
          "Drops the mask of a load that a later iteration performs anyway"),
      Row("leave-before-loads", kPrepare, OnSkeleton(LeaveBeforeLoads),
          {.needs = property::kSplitExits},
          "Leaves the loop where an exit would need a conditional load"),
      Row("forward-stores", kPrepare, ForwardStores, {.needs = property::kGuards},
          "Carries a stored value in a register to the iteration that loads it"),
      Row("promote-invariant-stores", kPrepare, OnSkeleton(PromoteInvariantStores),
          {.needs = property::kGuards}, "Keeps a variable at an invariant address in a register"),
      simplify(kPrepare),
      Row("classify-recurrences", kPrepare, ClassifyRecurrences,
          {.needs = property::kSelects | property::kInductions, .results = property::kRoles},
          "Finds what kind of recurrence each loop phi is"),
      Row("schedule", kPrepare, Schedule,
          {.needs = property::kSplitExits | property::kGuards | property::kRoles,
           .results = property::kOrder},
          "Orders the body so that lanes can run in lockstep"),
      Row("read-ahead", kPrepare, OnSkeleton(ReadAhead),
          {.needs = property::kOrder, .results = property::kSafeExits},
          "Lets the loads that decide an exit run past it"),
      Row("join-neighbours", kPrepare, JoinNeighbours,
          {.needs = property::kOrder | property::kSafeExits},
          "Makes one access of adjacent ones that would each go lane by lane"),
      Row("group-accesses", kPrepare, GroupAccesses, {.needs = property::kOrder},
          "Brings together accesses to the fields of one record"),
      Row("narrow-widths", kPrepare, NarrowWidths, {.needs = property::kRoles},
          "Computes in fewer bits where that gives the same result"),
      simplify(kPrepare),
      cse(kPrepare),

      // Once per candidate.
      Row("set-width", kCandidate, SetWidth,
          {.needs = property::kOrder | property::kSafeExits, .results = property::kWidth},
          "Applies the candidate's VF, UF and epilogue"),
      Row("fold-tail", kCandidate, FoldTail,
          {.needs = property::kWidth, .results = property::kTailMask},
          "Masks the lanes past the last iteration"),
      Row("choose-accesses", kCandidate, ChooseAccesses,
          {.needs = property::kTailMask, .results = property::kAccessForms},
          "Picks the cheapest form of each load, store and call"),
      Row("widen", kCandidate, Widen,
          {.needs = property::kAccessForms, .results = property::kVectors},
          "Turns scalar recipes into wide, uniform or replicated ones"),
      Row("widen-exits", kCandidate, WidenExits, {.needs = property::kVectors},
          "Joins the exit tests, and carries them across page boundaries"),
      simplify(kCandidate),
      Row("remove-redundant-canonical-ivs", kCandidate, RemoveRedundantCanonicalIvs,
          {.needs = property::kVectors}, "Reuses a widened induction in place of a second one"),
      Row("form-lane-masks", kCandidate, FormLaneMasks, {.needs = property::kVectors},
          "Computes the tail's mask from the index and the limit"),
      Row("form-partial-sums", kCandidate, FormPartialSums, {.needs = property::kVectors},
          "Uses the target's dot products and sums of differences"),
      Row("divide-in-floats", kCandidate, DivideInFloats, {.needs = property::kVectors},
          "Divides integers in floating point, where that is exact and faster"),
      Row("clamp-conversions", kCandidate, ClampConversions, {.needs = property::kVectors},
          "Spells out saturating conversions that the target lacks"),
      Row("skip-idle-work", kCandidate, SkipIdleWork, {.needs = property::kVectors},
          "Branches around costly work when no lane needs it"),
      Row("unroll", kCandidate, Unroll, {.needs = property::kVectors, .results = property::kParts},
          "Splits each vector into UF parts"),
      Row("carry-stored-vectors", kCandidate, CarryStoredVectors, {.needs = property::kParts},
          "Keeps a stored vector in a register for the iteration that loads it"),
      Row("widen-records", kCandidate, WidenRecords, {.needs = property::kParts},
          "Works on whole records where all fields are computed alike"),
      Row("pack-fields", kCandidate, PackFields, {.needs = property::kParts},
          "Puts the fields of a record together in the wide lanes that computed them"),
      Row("pair-products", kCandidate, PairProducts, {.needs = property::kParts},
          "Multiplies and adds pairs of 16-bit terms in one step"),
      hoist(kCandidate),
      cse(kCandidate),
      remove_dead_recipes(kCandidate),
      Row("create-replicate-regions", kCandidate, CreateReplicateRegions,
          {.needs = property::kParts},
          "Puts each masked scalar operation behind a branch per lane"),
      Row("sink-scalar-operands", kCandidate, SinkScalarOperands, {.needs = property::kParts},
          "Moves scalar work into the predicated block that needs it"),
      Row("merge-replicate-regions", kCandidate, MergeReplicateRegions, {.needs = property::kParts},
          "Fuses neighbouring replicate regions with one mask"),

      // On the chosen candidate.
      Row("skip-short-loops", kFinish, SkipShortLoops, {.needs = property::kWidth},
          "Sends trip counts below the break-even point to the scalar loop"),
      Row("leave-after-rows", kFinish, LeaveAfterRows, {.needs = property::kParts},
          "Leads a row that ran as one vector straight to the exit"),
      Row("materialize", kFinish, Materialize,
          {.needs = property::kParts, .results = property::kMaterialized},
          "Turns symbolic values and inductions into recipes"),
      simplify(kFinish),
      hoist(kFinish),
      cse(kFinish),
      remove_dead_recipes(kFinish),
      Row("merge-blocks", kFinish, MergeBlocks, {.needs = property::kMaterialized},
          "Joins straight-line blocks and folds constant branches"),
      simplify(kFinish),
  };
}

Pass StoreUnchangedPass() {
  return {"store-unchanged", Stage::kPrepare, StoreUnchanged,
          "With allow-store-races: stores the old value where a store's mask is off"};
}

}  // namespace vplan
