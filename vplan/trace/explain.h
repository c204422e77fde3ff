// Tells what happened to a loop, and why, in the terms of its source.

#ifndef VPLAN_TRACE_EXPLAIN_H_
#define VPLAN_TRACE_EXPLAIN_H_

#include <string>
#include <vector>

#include "vplan/trace/trace.h"

namespace vplan::trace {

struct Reason {
  Mention mention;
  unsigned sink = 0;  // The recipe at the other end, if it is a dependence.
};

struct Section {
  std::string title;
  std::vector<Reason> items;
};

// "a.c:12:5", or less where less is known.
std::string PositionOf(const Trace& trace, const Loop& loop);
// "Vectorized: ..." or "Not vectorized: ...".
std::string Verdict(const Loop& loop);
// "VF 8, UF 2, scalar tail".
std::string NameOf(const Candidate& candidate);
// Why a candidate with a lower total than the chosen one lost. Empty if there is none.
std::string WhyChosen(const Loop& loop);

// The sections that have something to say: errors, measurements, what is at fault, the cure,
// guards, the most expensive recipes and dependences.
std::vector<Section> Reasons(const Trace& trace, const Loop& loop);

// Those and the candidates, as indented lines.
std::string ExplainLoop(const Trace& trace, const Loop& loop);

// That for each loop, below its position and its verdict.
std::string Explain(const Trace& trace);

}  // namespace vplan::trace

#endif  // VPLAN_TRACE_EXPLAIN_H_
