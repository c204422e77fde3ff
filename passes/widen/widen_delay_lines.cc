// A delay line such as `x2 = x1; x1 = x0` is carried as whole vectors of its input. Each of its
// variables is one splice of two of those, and needs no register of its own.

#include <functional>

#include "passes/support/rewriting.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/knots.h"

namespace vplan {
namespace {

using DelayLine = llvm::SmallVector<VPLoopPhiRecipe*>;

bool IsPrevious(const VPRecipe* recipe) {
  return recipe && isa<VPLoopPhiRecipe>(recipe) &&
         recipe->Get<Role>(Attr::kRole) == Role::kPrevious;
}

// `first`, a phi that takes its value, one that takes that one's, and so on.
DelayLine LineFrom(VPLoopPhiRecipe& first) {
  DelayLine line = {&first};
  for (size_t i = 0; i < line.size(); ++i) {
    const auto users = line[i]->result()->users();
    const auto follower = llvm::find_if(users, [&](const VPRecipe* user) {
      return IsPrevious(user) && user->parent() == first.parent();
    });
    if (follower != users.end()) line.push_back(cast<VPLoopPhiRecipe>(*follower));
  }
  return line;
}

// `taps` are delayed by 1, 2 and so on from what `newer` gives. Gives the vector before that.
VPValue* WidenTaps(llvm::ArrayRef<VPLoopPhiRecipe*> taps, const std::function<VPValue*()>& newer,
                   Widener& widener) {
  const size_t lanes = widener.lanes().getFixedValue();
  const VPType type = widener.VectorType(taps.front()->result());
  llvm::SmallVector<VPValue*> starts(lanes - taps.size(), widener.plan().GetPoison(type.scalar));
  for (const VPLoopPhiRecipe* tap : llvm::reverse(taps)) starts.push_back(tap->start());
  VPLoopPhiRecipe* older =
      PhiLike(*taps.front(), widener.InPreheader().Value(Opcode::kBuild, starts, type));
  widener.Finally([older, newer] { older->SetNext(newer()); });

  for (size_t delay = 1; delay <= taps.size(); ++delay) {
    VPLoopPhiRecipe* tap = taps[delay - 1];
    widener.Skip(tap);
    widener.OnDemand(tap->result(), [=, &widener] {
      if (delay == lanes) return widener.Define(tap->result(), older->result());
      VPValue* next = newer();
      VPBuilder builder = VPBuilder::After(widener.loop().Defines(next) ? next->def() : older);
      widener.Define(tap->result(),
                     builder.From(*tap).Value(Opcode::kSplice, {older->result(), next}, type,
                                              {{Attr::kCarried, delay}}));
    });
    ReplaceResumes(*tap, [&](VPBuilder& after) {
      return after.Extract(ResumeOf(older->result(), after), after.Index(lanes - delay));
    });
  }
  return older->result();
}

}  // namespace

void WidenDelayLines(Widener& widener) {
  const VPRegionBlock& loop = widener.loop();
  // After a folded loop, the lane of each last value is not known beforehand.
  if (widener.lanes().isScalable() || loop.loop().folded) return;
  const size_t lanes = widener.lanes().getFixedValue();
  for (VPLoopPhiRecipe* first : loop.LoopPhis()) {
    if (!IsPrevious(first) || IsPrevious(first->next()->def())) continue;
    const DelayLine line = LineFrom(*first);
    // A scan deals with the delays in its own cycle.
    if (line.size() < 2 || !Knot(*first).recipes().empty()) continue;
    std::function<VPValue*()> newer = [first, &widener] { return widener.Vector(first->next()); };
    for (size_t done = 0; done < line.size(); done += lanes) {
      VPValue* older =
          WidenTaps(llvm::ArrayRef(line).drop_front(done).take_front(lanes), newer, widener);
      newer = [older] { return older; };
    }
  }
}

}  // namespace vplan
