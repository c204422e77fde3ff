// What all passes share.

#ifndef PASSES_PASS_H_
#define PASSES_PASS_H_

#include <optional>
#include <string>

#include "vplan/ir/plan.h"
#include "vplan/ir/refusal.h"
#include "vplan/target/target.h"

namespace vplan {

// What runs the iterations that do not fill the main vector loop.
enum class Tail : uint8_t {
  kScalar,          // The scalar loop.
  kEpilogue,        // A narrower vector loop, then the scalar loop.
  kFold,            // The main loop, under a mask.
  kFoldedEpilogue,  // A vector loop under a mask.
  kOverlap,         // A narrower vector loop, then one vector that steps back to end at the limit.
};

// One way to vectorize a loop.
struct Candidate {
  llvm::ElementCount vf = llvm::ElementCount::getFixed(4);
  unsigned uf = 1;
  Tail tail = Tail::kScalar;
  llvm::ElementCount epilogue_vf = llvm::ElementCount::getFixed(2);
  bool peel = false;       // A first vector brings long loops to an aligned address.
  unsigned min_trips = 0;  // Fewer iterations go to the scalar loop.
  bool rows = false;       // A row of 4, 8 or 16 iterations runs as one vector.
  bool channels = false;   // So does a pixel of 3 or 4 elements that needs the pixel before it.

  bool operator==(const Candidate&) const = default;
};

struct PassContext {
  const Target& target;
  Candidate candidate;     // Passes before `set-width` serve all candidates, and must not read it.
  bool read_ahead = true;  // Early-exit loops may read past the exit, within a page.
  WorkBudget* budget = nullptr;  // Shared by all the passes and candidates of a loop.
};

class [[nodiscard]] PassResult {
 public:
  static PassResult Changed(bool changed = true) { return PassResult(changed); }
  static PassResult Unchanged() { return PassResult(false); }
  // After a refusal the plan is only good for showing.
  // NOLINTNEXTLINE(google-explicit-constructor)
  PassResult(Refusal refusal) : refusal_(std::move(refusal)) {}

  bool changed() const { return changed_; }
  const std::optional<Refusal>& refusal() const { return refusal_; }

 private:
  explicit PassResult(bool changed) : changed_(changed) {}

  bool changed_ = false;
  std::optional<Refusal> refusal_;
};

}  // namespace vplan

#endif  // PASSES_PASS_H_
