#ifndef PASSES_SUPPORT_COUNTERS_H_
#define PASSES_SUPPORT_COUNTERS_H_

#include "vplan/ir/builder.h"

namespace vplan {

// A new phi of Role::kCounter, which steps at the end of the loop. `idiom` names what it serves.
VPLoopPhiRecipe* AddCounter(VPRegionBlock& loop, VPValue* start, VPValue* mask,
                            const VPRecipe& source, std::string idiom);

// A filter moves a record as a few words, each of which takes a vector and its shuffles.
inline constexpr int64_t kMaxRecordWords = 4;
inline int64_t WordBytesOf(int64_t record_bytes) { return llvm::MinAlign(record_bytes, 8); }

}  // namespace vplan

#endif  // PASSES_SUPPORT_COUNTERS_H_
