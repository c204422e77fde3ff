#include "passes/order_rules.h"

#include "llvm/Support/FormatVariadic.h"

namespace vplan {
namespace {

// clang-format off
constexpr OrderRule kOrderRules[] = {
    {"assume-invariants", "split-exits", "it needs each access under its whole mask"},
    {"assume-invariants", "find-inductions", "a cursor in memory is an induction only once it is a phi"},
    {"find-bit-cursors", "assume-usual-steps", "the step to the next word is no rare one"},
    {"assume-usual-steps", "find-inductions", "it makes inductions of cursors"},
    {"assume-plain-indices", "count-exits", "its exits are best turned into a limit"},
    {"find-counters", "guard-assumptions", "only a marked counter gives its accesses a range"},
    {"guard-assumptions", "reuse-previous-loads", "it must see each access in the loop"},
    {"guard-assumptions", "reshape-search", "it must see each access in the loop"},
    {"guard-assumptions", "keep-bins-in-registers", "it must see each access in the loop"},
    {"remove-redundant-induction-casts", "linearize-addresses", "an address is strided only once its index has no cast"},
    {"assume-unit-strides", "collect-guards", "a known stride gives a cheaper overlap test"},
    {"count-exits", "read-ahead", "a loop whose exits are all counted need not read ahead"},
    {"reshape-search", "classify-recurrences", "it removes the phis that a search would carry"},
    {"find-counters", "serialize-updates", "accesses through a counter never collide"},
    {"find-divided-accesses", "serialize-updates", "a word of a bitmap is updated once, not per lane"},
    {"keep-bins-in-registers", "serialize-updates", "a few bins are faster as reductions"},
    {"find-counters", "collect-guards", "only a marked counter gives its accesses a range"},
    {"serialize-updates", "collect-guards", "accesses that run in order need no test against each other"},
    {"forward-stores", "classify-recurrences", "it adds phis, which need a role"},
    {"promote-invariant-stores", "classify-recurrences", "it adds phis, which need a role"},
    {"reuse-previous-loads", "classify-recurrences", "it adds phis, which need a role"},
    {"merge-accesses", "schedule", "it moves accesses"},
    {"unsign-divisions", "find-divided-accesses", "it knows only shifts"},
    {"unmask-lookahead", "leave-before-loads", "a load that loses its mask needs no side exit"},
    {"leave-before-loads", "schedule", "it adds exits, which must move before the stores"},
    {"unmask-lookahead", "read-ahead", "a load with a mask cannot read ahead"},
    {"read-ahead", "group-accesses", "a load that reads ahead joins no group"},
    {"join-neighbours", "group-accesses", "it would take members out of their groups"},
    {"widen-records", "pack-fields", "whole records need no packing"},
    {"group-accesses", "narrow-widths", "a field that fills its record is best left wide"},
    {"group-accesses", "choose-accesses", "only the members of a group can be interleaved"},
    {"widen-exits", "skip-idle-work", "it needs the exit tests in one block"},
    {"widen-exits", "unroll", "it needs each stream as one load"},
    {"form-partial-sums", "unroll", "it needs each sum as one phi"},
    {"form-lane-masks", "unroll", "it needs the tail's mask as one comparison"},
    {"skip-idle-work", "unroll", "one branch then serves all parts"},
    {"create-replicate-regions", "sink-scalar-operands", "it makes the blocks to sink into"},
    {"sink-scalar-operands", "merge-replicate-regions", "work between two regions can keep them apart"},
    {"skip-short-loops", "materialize", "it needs the entry's test as `set-width` left it"},
};
// clang-format on

}  // namespace

llvm::ArrayRef<OrderRule> OrderRules() { return kOrderRules; }

std::vector<std::string> FindOrderViolations(const Pipeline& pipeline) {
  std::vector<std::string> violations;
  Properties established = 0;
  Stage stage = Stage::kPrepare;
  for (const Pass& pass : pipeline) {
    if (pass.needs & ~established)
      violations.push_back("'" + pass.name + "' runs before what it needs");
    if (pass.stage < stage)
      violations.push_back("'" + pass.name + "' runs after its stage is over");
    established |= pass.results;
    stage = std::max(stage, pass.stage);
  }
  for (const OrderRule& rule : kOrderRules) {
    auto find = [&](llvm::StringRef name) {
      return llvm::find_if(pipeline, [&](const Pass& pass) { return pass.name == name; });
    };
    if (find(rule.first) != pipeline.end() && find(rule.second) < find(rule.first)) {
      violations.push_back(
          llvm::formatv("'{0}' must run before '{1}': {2}", rule.first, rule.second, rule.reason));
    }
  }
  return violations;
}

}  // namespace vplan
