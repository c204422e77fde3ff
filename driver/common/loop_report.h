// What became of a loop, as plain data that outlives the IR.

#ifndef DRIVER_COMMON_LOOP_REPORT_H_
#define DRIVER_COMMON_LOOP_REPORT_H_

#include <optional>
#include <string>
#include <vector>

#include "passes/pass.h"

namespace vplan {

// A place in the source: that of a loop, or of a call that was inlined.
struct SourcePlace {
  std::string function;  // Without its scopes.
  std::string path;      // Absolute, if the compiler knew its directory.
  unsigned line = 0;
  unsigned column = 0;
  unsigned function_line = 0;
};

// Where a loop lies in a library's header, `file`, `line` and `column` are those of the user's
// call.
struct LoopPosition {
  std::string function;  // As the IR spells it.
  std::string file;      // Empty without debug locations, and the line is then 0.
  unsigned line = 0;
  unsigned column = 0;
  std::string header;  // The name of its first block, if that has one.
  unsigned depth = 1;  // 1 if no loop is around it.
  bool outer = false;  // It holds other loops.
  // The loop itself, and then each call that brought it into `function`. Empty without debug
  // locations.
  std::vector<SourcePlace> places;
  unsigned lead = 0;       // Which of them `file`, `line` and `column` give.
  unsigned last_line = 0;  // Of the loop itself.
  bool block = false;      // It is no loop, but straight code or loops that are unrolled.

  // "file.c:12:5", or else "function:%header".
  std::string Describe() const;
  // "in accumulate (stl_numeric.h:141:7)", with each call on the way there; empty unless the loop
  // lies in a library.
  std::string DescribeInlining() const;
};

struct LoopReport {
  enum class Verdict : uint8_t {
    kVectorized,
    kDeclined,
    kOtherLevel,  // A loop inside it or around it is vectorized instead.
    kFailed,      // The verifier or the checker found a bug in a pass. The loop
                  // stays scalar.
  };

  LoopPosition position;
  Verdict verdict = Verdict::kDeclined;

  // Of a vectorized loop.
  Candidate candidate;
  double gain = 0;  // The estimated speed against the scalar loop; 0 if it was
                    // not priced.
  std::vector<std::string> idioms;
  std::string level_reason;  // Why an outer loop was preferred to those inside it.
  // With the option `check`: whether some input ran the vector body, and else
  // why none did.
  bool checked = false;
  std::string why_unchecked;

  // Of any other.
  std::string cause;
  std::string general_cause;  // Without names, positions and figures, so that
                              // causes can be counted.
  Cure cure = Cure::kNone;
  std::string reproducer;  // A .vplan file, if the checker failed.

  std::vector<std::string> guards;  // Of a vectorized loop: what it tests before it runs.

  // With the option `dispatch`: the level, such as "x86-64-v3", if this is a loop's version for a
  // richer processor; and of a loop that has no such version, why not.
  std::string version;
  std::string why_no_version;

  // What the model expects an iteration to take, as scalar code and as chosen; 0 if not priced.
  double scalar_cycles = 0;
  double cycles = 0;

  bool vectorized() const { return verdict == Verdict::kVectorized; }
  // The remark: "vectorized loop (VF 8, UF 2, ...)" or "loop not vectorized:
  // CAUSE".
  std::string Describe() const;
  // For a failed loop: that the program is still right, and how to report the bug.
  std::string DescribeFailure() const;
  // "VF 8, UF 2, ...", of a vectorized loop.
  std::string DescribeChoice() const;
};

// "folded tail".
llvm::StringRef DescribeTail(Tail tail);
// "8" or "vscale x 4".
std::string DescribeLanes(llvm::ElementCount lanes);

// "3.4x".
std::string DescribeGain(double gain);

}  // namespace vplan

#endif  // DRIVER_COMMON_LOOP_REPORT_H_
