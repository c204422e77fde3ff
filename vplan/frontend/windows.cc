#include "vplan/frontend/windows.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionPatternMatch.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace vplan {
namespace {

using llvm::dyn_cast;
using llvm::isa;
using llvm::SCEV;
namespace pm = llvm::PatternMatch;
namespace sm = llvm::SCEVPatternMatch;

constexpr unsigned kMaxTaps = 32;
constexpr const char* kMark = "vplan.window";

// How many borders `step` may stand for. One signed test alone tends to cut off a triangle.
int BordersAt(const llvm::Instruction& step) {
  if (isa<llvm::MinMaxIntrinsic>(step) || pm::match(&step, pm::m_Intrinsic<llvm::Intrinsic::abs>()))
    return 2;
  const auto* test = dyn_cast<llvm::ICmpInst>(&step);
  if (!test || test->isEquality()) return 0;
  return test->isUnsigned() ? 2 : 1;
}

bool Slides(const llvm::Loop& outer, const llvm::Loop& window, llvm::ScalarEvolution& evolution) {
  if (!window.getLoopLatch() || evolution.getSmallConstantTripCount(&window) > kMaxTaps)
    return false;
  const SCEV* count = evolution.getBackedgeTakenCount(&window);
  if (isa<llvm::SCEVCouldNotCompute>(count) || evolution.containsAddRecurrence(count)) return false;
  auto is_sum = [&](llvm::Value* value) {
    const SCEV* start = nullptr;
    return value->getType()->isIntegerTy() &&
           sm::match(evolution.getSCEV(value),
                     sm::m_scev_AffineAddRec(sm::m_SCEV(start), sm::m_SCEVConstant(),
                                             sm::m_SpecificLoop(&window))) &&
           llvm::SCEVExprContains(start, [&](const SCEV* part) {
             const auto* counter = dyn_cast<llvm::SCEVAddRecExpr>(part);
             return counter && counter->getLoop() == &outer;
           });
  };
  int borders = 0;
  for (llvm::BasicBlock* block : window.blocks()) {
    for (llvm::Instruction& step : *block) {
      if (BordersAt(step) > 0 && &step != window.getLatchCmpInst() &&
          llvm::any_of(step.operand_values(), is_sum))
        borders += BordersAt(step);
    }
  }
  return borders >= 2;
}

}  // namespace

bool IsWindow(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  if (llvm::getBooleanLoopAttribute(&loop, kMark)) return true;
  for (const llvm::Loop* outer = loop.getParentLoop(); outer; outer = outer->getParentLoop()) {
    if (Slides(*outer, loop, evolution)) return true;
  }
  return false;
}

bool SlidesWindow(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  const auto nest = loop.getLoopsInPreorder();
  return llvm::any_of(llvm::drop_begin(nest),
                      [&](const llvm::Loop* inner) { return Slides(loop, *inner, evolution); });
}

void MarkWindows(llvm::Loop& nest, llvm::ScalarEvolution& evolution) {
  for (llvm::Loop* loop : nest.getLoopsInPreorder()) {
    if (IsWindow(*loop, evolution)) llvm::addStringMetadataToLoop(loop, kMark, 1);
  }
}

}  // namespace vplan
