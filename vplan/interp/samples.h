// Finds inputs on which a plan is defined.

#ifndef VPLAN_INTERP_SAMPLES_H_
#define VPLAN_INTERP_SAMPLES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vplan/interp/interpreter.h"

namespace vplan {

// Inputs that keep all the facts of a plan, and what the plan does with them. Each object is as
// small as it can be, so that any stray access faults.
struct Sample {
  Inputs inputs;
  Outcome outcome;
  uint64_t trips = 0;  // Iterations of the outermost loops.
  // No floating-point choice that LLVM leaves open, such as the order of a sum, changes the result.
  bool exact = true;
  bool overlaps = false;  // Two pointers were made to share an object.
};

struct SampleSet {
  std::vector<Sample> samples;
  std::string last_failure;  // Why the last input that was dropped did not count.
};

// Samples that try a vector loop of `lanes` lanes: trip counts around that number, disjoint and
// overlapping pointers, tame values and edge values. They depend on the plan's text and the
// arguments alone.
SampleSet GenerateSamples(const VPlan& plan, unsigned lanes, unsigned vscale = 1,
                          uint64_t seed = 0);

// A few samples of at least `trips` iterations, where the plan allows so many.
SampleSet GenerateLongSamples(const VPlan& plan, unsigned trips);

// One sample for people to read: small numbers, disjoint objects, and about `trips` iterations.
std::optional<Sample> GenerateSimpleSample(const VPlan& plan, uint64_t trips, unsigned vscale = 1);

// The live-ins and the objects with their first bytes, a line for each.
std::string DescribeInputs(const VPlan& plan, const Inputs& inputs);

}  // namespace vplan

#endif  // VPLAN_INTERP_SAMPLES_H_
