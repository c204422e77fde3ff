// Reads the format of docs/plan-text.md. Errors read "FILE:LINE:COLUMN: what is
// wrong".

#ifndef VPLAN_TEXT_PARSER_H_
#define VPLAN_TEXT_PARSER_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "vplan/ir/plan.h"

namespace vplan {

// Text beyond these limits is refused.
inline constexpr size_t kMaxPlanTextBytes = size_t{256} << 20;
inline constexpr unsigned kMaxPlanRecipes = 1 << 20;  // And as many blocks.
inline constexpr unsigned kMaxRegionDepth = 64;
inline constexpr unsigned kMaxTextLanes = 1 << 16;
inline constexpr unsigned kMaxTextIntegerBits = 1 << 12;

// A file: the version line, then any number of plans. Each has passed the
// verifier.
absl::StatusOr<std::vector<std::unique_ptr<VPlan>>> ParsePlanFile(llvm::StringRef text,
                                                                  llvm::StringRef file_name,
                                                                  llvm::LLVMContext& context);

// Exactly one plan, which has passed the verifier. The version line is
// optional.
absl::StatusOr<std::unique_ptr<VPlan>> ParsePlan(llvm::StringRef text, llvm::LLVMContext& context);

}  // namespace vplan

#endif  // VPLAN_TEXT_PARSER_H_
