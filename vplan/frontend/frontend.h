// Copies an LLVM loop into a plan. Nothing here changes the IR.

#ifndef VPLAN_FRONTEND_FRONTEND_H_
#define VPLAN_FRONTEND_FRONTEND_H_

#include <memory>
#include <variant>

#include "vplan/frontend/source_loop.h"
#include "vplan/ir/plan.h"
#include "vplan/ir/refusal.h"

namespace llvm {
class Function;
class Loop;
template <typename Unit, typename... Arguments>
class AnalysisManager;
}  // namespace llvm

namespace vplan {

// Larger nests are refused.
inline constexpr unsigned kMaxInstructions = 50'000;
inline constexpr unsigned kMaxNestDepth = 8;

// What a loop's metadata asks for.
struct LoopPragmas {
  bool disabled = false;  // By `vectorize(disable)`, or `vectorize_width(1)` with no interleaving.
  bool vectorized = false;  // It is the work of a vectorizer.
  Hints hints;              // Without those that come from the function.
};

LoopPragmas ReadPragmas(const llvm::Loop& loop);

// A property of a loop: it has so many more rivals than its function shows.
inline constexpr char kRivalsProperty[] = "vplan.loop.rivals";

struct ImportOptions {
  // Use the variants that `declare simd` promises. Plain clang emits no bodies for them.
  bool declare_simd = false;
};

struct ImportedLoop {
  std::unique_ptr<VPlan> plan;
  SourceLoop source;
};

// Imports `loop` with the loops inside it, whatever its pragmas say, in time linear in its size.
// Every loop of the function must be in LCSSA form; a nest that is not in simplified form is
// refused.
std::variant<ImportedLoop, Refusal> ImportLoop(llvm::Loop& loop,
                                               llvm::AnalysisManager<llvm::Function>& analyses,
                                               const ImportOptions& options = {});

}  // namespace vplan

#endif  // VPLAN_FRONTEND_FRONTEND_H_
