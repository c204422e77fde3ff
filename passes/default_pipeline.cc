#include "passes/assume_unit_strides.h"
#include "passes/build_skeleton.h"
#include "passes/choose_accesses.h"
#include "passes/classify_recurrences.h"
#include "passes/collect_guards.h"
#include "passes/count_exits.h"
#include "passes/create_replicate_regions.h"
#include "passes/cse.h"
#include "passes/divide_in_floats.h"
#include "passes/find_counters.h"
#include "passes/find_divided_accesses.h"
#include "passes/find_inductions.h"
#include "passes/fold_tail.h"
#include "passes/form_lane_masks.h"
#include "passes/form_partial_sums.h"
#include "passes/forward_stores.h"
#include "passes/group_accesses.h"
#include "passes/hoist.h"
#include "passes/keep_bins_in_registers.h"
#include "passes/linearize_addresses.h"
#include "passes/lower_blends.h"
#include "passes/make_child_loops_uniform.h"
#include "passes/materialize.h"
#include "passes/merge_accesses.h"
#include "passes/merge_blocks.h"
#include "passes/merge_replicate_regions.h"
#include "passes/narrow_widths.h"
#include "passes/pipeline.h"
#include "passes/predicate.h"
#include "passes/promote_invariant_stores.h"
#include "passes/read_ahead.h"
#include "passes/remove_dead_recipes.h"
#include "passes/remove_redundant_canonical_ivs.h"
#include "passes/remove_redundant_induction_casts.h"
#include "passes/reshape_search.h"
#include "passes/reuse_previous_loads.h"
#include "passes/schedule.h"
#include "passes/serialize_updates.h"
#include "passes/set_width.h"
#include "passes/simplify.h"
#include "passes/sink_scalar_operands.h"
#include "passes/skip_idle_work.h"
#include "passes/skip_short_loops.h"
#include "passes/split_exits.h"
#include "passes/unmask_lookahead.h"
#include "passes/unroll.h"
#include "passes/widen.h"
#include "passes/widen_records.h"

namespace vplan {

Pipeline DefaultPipeline() {
  using enum Stage;
  constexpr bool kRequired = true;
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
      {"build-skeleton", kPrepare, BuildSkeleton,
       "Puts a copy of the loop, which will be vectorized, in front of it", kRequired},
      {"predicate", kPrepare, PredicateLoops, "Turns branches into masks and phis into blends",
       kRequired},
      {"lower-blends", kPrepare, LowerBlends, "Turns blends into selects", kRequired},
      simplify(kPrepare),
      {"split-exits", kPrepare, SplitExits,
       "Tests each reason to leave by itself, and drops the masks that it causes", kRequired},
      {"find-inductions", kPrepare, FindInductions,
       "Replaces counters and moving pointers by functions of the index", kRequired},
      {"count-exits", kPrepare, CountExits, "Turns an exit that compares counters into a limit"},
      {"make-child-loops-uniform", kPrepare, MakeChildLoopsUniform,
       "Runs each inner loop for all lanes together, under a mask", kRequired},
      {"remove-redundant-induction-casts", kPrepare, RemoveRedundantInductionCasts,
       "Drops casts of an induction under a guard that it does not wrap"},
      {"linearize-addresses", kPrepare, LinearizeAddresses,
       "Rewrites addresses as a start and a stride", kRequired},
      {"reuse-previous-loads", kPrepare, ReusePreviousLoads,
       "Reuses the value that the previous iteration loaded"},
      {"assume-unit-strides", kPrepare, AssumeUnitStrides,
       "Guards that a run-time stride is one element"},
      cse(kPrepare),
      {"reshape-search", kPrepare, ReshapeSearch,
       "Leaves a search with one test per iteration, and nothing to carry"},
      {"find-counters", kPrepare, FindCounters,
       "Finds the accesses that a conditional counter addresses"},
      {"find-divided-accesses", kPrepare, FindDividedAccesses,
       "Finds bitmaps, and other arrays with an element for several iterations"},
      {"keep-bins-in-registers", kPrepare, KeepBinsInRegisters,
       "Turns a histogram of few bins into a reduction for each"},
      {"serialize-updates", kPrepare, SerializeUpdates,
       "Runs updates whose indices may repeat one lane after the other"},
      {"collect-guards", kPrepare, CollectGuards,
       "Adds run-time tests for accesses that may overlap", kRequired},
      {"merge-accesses", kPrepare, MergeAccesses, "Leaves one load and one store for each address"},
      {"unmask-lookahead", kPrepare, UnmaskLookahead,
       "Drops the mask of a load that a later iteration performs anyway"},
      {"forward-stores", kPrepare, ForwardStores,
       "Carries a stored value in a register to the iteration that loads it"},
      {"promote-invariant-stores", kPrepare, PromoteInvariantStores,
       "Keeps a variable at an invariant address in a register"},
      simplify(kPrepare),
      {"classify-recurrences", kPrepare, ClassifyRecurrences,
       "Finds what kind of recurrence each loop phi is", kRequired},
      {"schedule", kPrepare, Schedule, "Orders the body so that lanes can run in lockstep",
       kRequired},
      {"read-ahead", kPrepare, ReadAhead, "Lets the loads that decide an exit run past it",
       kRequired},
      {"group-accesses", kPrepare, GroupAccesses,
       "Brings together accesses to the fields of one record"},
      {"narrow-widths", kPrepare, NarrowWidths,
       "Computes in fewer bits where that gives the same result"},
      simplify(kPrepare),
      cse(kPrepare),

      {"set-width", kCandidate, SetWidth, "Applies the candidate's VF, UF and epilogue", kRequired},
      {"fold-tail", kCandidate, FoldTail, "Masks the lanes past the last iteration", kRequired},
      {"choose-accesses", kCandidate, ChooseAccesses,
       "Picks the cheapest form of each load, store and call", kRequired},
      {"widen", kCandidate, Widen, "Turns scalar recipes into wide, uniform or replicated ones",
       kRequired},
      simplify(kCandidate),
      {"remove-redundant-canonical-ivs", kCandidate, RemoveRedundantCanonicalIvs,
       "Reuses a widened induction in place of a second one"},
      {"form-lane-masks", kCandidate, FormLaneMasks,
       "Computes the tail's mask from the index and the limit"},
      {"form-partial-sums", kCandidate, FormPartialSums,
       "Uses the target's dot products and sums of differences"},
      {"divide-in-floats", kCandidate, DivideInFloats,
       "Divides integers in floating point, where that is exact and faster"},
      {"skip-idle-work", kCandidate, SkipIdleWork,
       "Branches around costly work when no lane needs it"},
      {"unroll", kCandidate, Unroll, "Splits each vector into UF parts", kRequired},
      {"widen-records", kCandidate, WidenRecords,
       "Works on whole records where all fields are computed alike"},
      hoist(kCandidate),
      cse(kCandidate),
      remove_dead_recipes(kCandidate),
      {"create-replicate-regions", kCandidate, CreateReplicateRegions,
       "Puts each masked scalar operation behind a branch per lane"},
      {"sink-scalar-operands", kCandidate, SinkScalarOperands,
       "Moves scalar work into the predicated block that needs it"},
      {"merge-replicate-regions", kCandidate, MergeReplicateRegions,
       "Fuses neighbouring replicate regions with one mask"},
      {"skip-short-loops", kFinish, SkipShortLoops,
       "Sends trip counts below the break-even point to the scalar loop"},

      {"materialize", kFinish, Materialize, "Turns symbolic values and inductions into recipes",
       kRequired},
      simplify(kFinish),
      hoist(kFinish),
      cse(kFinish),
      remove_dead_recipes(kFinish),
      {"merge-blocks", kFinish, MergeBlocks,
       "Joins straight-line blocks and folds constant branches"},
      simplify(kFinish),
  };
}

}  // namespace vplan
