// A record of what the vectorizer did to the loops of one translation unit.
// docs/trace.md describes each field. It is plain data, and needs no LLVM
// context.

#ifndef VPLAN_TRACE_TRACE_H_
#define VPLAN_TRACE_TRACE_H_

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace vplan::trace {

// Each number counts from 1, and is 0 if unknown.
struct Place {
  unsigned line = 0;
  unsigned column = 0;
  unsigned ir = 0;  // A line of the function's input IR.

  auto operator<=>(const Place&) const = default;
};

// A recipe as it stands in one or more steps.
struct Recipe {
  unsigned id = 0;
  unsigned from = 0;  // The id of the recipe from which it was made, or 0.
  std::string opcode;
  std::string text;
  Place place;
  std::vector<std::string> defines;
  std::vector<std::string> uses;  // Without constants and masks.
  std::vector<std::string> masks;

  auto operator<=>(const Recipe&) const = default;
};

struct Block {
  enum class Kind : uint8_t { kBasic, kLoop, kReplicate };

  Kind kind = Kind::kBasic;
  std::string name;
  std::string heading;
  unsigned depth = 0;      // The number of regions around it.
  bool remainder = false;  // It is the scalar remainder loop, or lies in it.
  Place place;
  std::vector<std::string> predecessors;  // If there are several.
  std::vector<std::string> successors;
  std::vector<std::string> labels;  // When each successor is taken, if there is a choice.
  std::vector<unsigned> recipes;    // Indices into Loop::recipes.

  auto operator<=>(const Block&) const = default;
};

struct LiveIn {
  std::string name;
  std::string type;

  auto operator<=>(const LiveIn&) const = default;
};

struct Declarations {
  std::string text;
  std::vector<LiveIn> live_ins;

  auto operator<=>(const Declarations&) const = default;
};

struct Plan {
  unsigned declarations = 0;     // An index into Loop::declarations.
  std::vector<unsigned> blocks;  // Indices into Loop::blocks. A region comes
                                 // before what it holds.

  auto operator<=>(const Plan&) const = default;
};

struct Step {
  std::string pass;
  unsigned plan = 0;  // An index into Loop::plans.
  std::string error;  // What the verifier or the checker found wrong with the plan.
};

struct RecipeCost {
  unsigned recipe = 0;
  double cycles = 0;
};

// In cycles per iteration of the source loop.
struct Cost {
  double total = 0;
  double throughput = 0;
  double latency = 0;
  double penalties = 0;
  std::vector<RecipeCost> recipes;
  double bulk = 0;  // The factor by which the size of its code counts against it; 0 if unknown.

  // The main loop alone. `total` adds what guards, tails and short runs cost.
  double iteration() const { return std::max(throughput, latency) + penalties; }
  // What the planner compares.
  double score() const { return total * std::max(bulk, 1.0); }
};

struct Candidate {
  std::string vf;
  unsigned uf = 0;
  std::string tail;
  bool peel = false;
  std::string refusal;  // If so, it has no cost.
  Cost cost;
  bool rows = false;
  bool channels = false;
};

// A recipe in the terms of the source.
struct Mention {
  unsigned recipe = 0;
  Place place;
  std::string text;
};

struct Dependence {
  Mention source;
  Mention sink;
  std::optional<unsigned> distance;
};

// What a run of the program showed of a loop.
struct Measured {
  double share = 0;   // Of the program's time.
  double cycles = 0;  // Per iteration; 0 if unknown.
  std::vector<std::string> facts;
  std::vector<std::string> fixes;  // Each with its promise and its diff.
};

// One way to run a nest.
struct Shape {
  std::string name;
  std::string text;
  double gain = 0;    // Estimated, over the nest as written.
  std::string error;  // What the checker found wrong with it.
};

// The choice of a shape for the nest that a loop belongs to.
struct Nest {
  std::vector<Shape> shapes;  // The first is the nest as written. None if there was no choice.
  unsigned chosen = 0;
  std::vector<std::string> guard;  // The tests before the chosen shape.
  bool checked = false;            // The checker has run the shapes.
  bool replaces_loop = false;      // The loop runs only if the guard fails.

  bool empty() const { return shapes.empty(); }
  const Shape* Broken() const {
    const auto found =
        std::ranges::find_if(shapes, [](const Shape& shape) { return !shape.error.empty(); });
    return found == shapes.end() ? nullptr : &*found;
  }
};

struct Loop {
  unsigned function = 0;  // An index into Trace::functions.
  unsigned source = 0;    // An index into Trace::sources.
  Place place;
  std::string cpu;

  bool vectorized = false;
  bool other_level = false;       // A loop inside it or around it is vectorized instead.
  std::string decision;           // "VF 8, UF 2", or why the loop stays scalar.
  std::vector<Mention> subjects;  // What is at fault.
  std::string cure;
  Cost scalar;
  std::vector<Candidate> candidates;
  std::optional<unsigned> best;  // The candidate whose steps these are.
  std::vector<Mention> guards;
  std::vector<Dependence> dependences;

  // The first is the import. There are none if that failed.
  std::vector<Step> steps;
  std::vector<Plan> plans;
  std::vector<Declarations> declarations;
  std::vector<Block> blocks;
  std::vector<Recipe> recipes;

  Measured measured;
  std::string inlined;  // The function in which its line stands, if that was inlined.
  Nest nest;

  const Plan& PlanAt(size_t step) const { return plans[steps[step].plan]; }
  bool Changes(size_t step) const { return step == 0 || steps[step].plan != steps[step - 1].plan; }
  // How many times faster than the scalar loop it is expected to be, or 0 if it
  // has no cost.
  double GainOf(const Candidate& candidate) const {
    return candidate.cost.total > 0 ? scalar.total / candidate.cost.total : 0;
  }
};

// LLVM IR or assembly, with the source line and column of each of its lines.
struct Listing {
  std::string text;
  std::vector<unsigned> lines;
  std::vector<unsigned> columns;
};

struct Function {
  std::string name;
  Listing input;
  Listing output;  // Empty if no loop of it was vectorized.
  std::string symbol;
  Listing assembly;        // Both are empty unless the trace was made from a file or a project.
  Listing clang_assembly;  // With LLVM's own vectorizer.
};

struct Source {
  std::string path;
  std::string text;  // Empty if the file could not be read.
};

struct PassSummary {
  std::string name;
  std::string summary;
  bool required = false;
};

struct Trace {
  std::string input;
  std::vector<PassSummary> passes;
  std::vector<Source> sources;
  std::vector<Function> functions;
  std::vector<Loop> loops;
};

}  // namespace vplan::trace

#endif  // VPLAN_TRACE_TRACE_H_
