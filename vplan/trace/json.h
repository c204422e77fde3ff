// Traces to and from JSON, as docs/trace.md describes it.

#ifndef VPLAN_TRACE_JSON_H_
#define VPLAN_TRACE_JSON_H_

#include <string>

#include "absl/status/statusor.h"
#include "llvm/ADT/StringRef.h"
#include "vplan/trace/trace.h"

namespace vplan::trace {

// The version that is written, and the newest that is read.
inline constexpr unsigned kTraceVersion = 1;
inline constexpr size_t kMaxTraceBytes = size_t{512} << 20;

std::string WriteJson(const Trace& trace);

// Every index in the result is in range, and the blocks of each plan nest.
// Errors start with `file_name`.
absl::StatusOr<Trace> ReadJson(llvm::StringRef text, llvm::StringRef file_name);

}  // namespace vplan::trace

#endif  // VPLAN_TRACE_JSON_H_
