#ifndef DRIVER_DISPATCH_OUTLINE_H_
#define DRIVER_DISPATCH_OUTLINE_H_

#include "driver/dispatch/excerpt.h"

namespace vplan {

// Why a nest cannot be an excerpt, beside what `WhyImmovable` finds in its blocks.
std::optional<Refusal> WhyNoExcerpt(const llvm::Loop& nest);

// A copy of this excerpt takes the values that the nest uses. It returns those that the nest leaves
// behind, and the number of the exit that it took. What the function knew of those values goes with
// them, so that the copy is vectorized as well as the nest would be.
//
// The nest must be simplified, and in LCSSA form.
std::unique_ptr<Excerpt> Outline(llvm::Loop& nest, llvm::FunctionAnalysisManager& analyses);

}  // namespace vplan

#endif  // DRIVER_DISPATCH_OUTLINE_H_
