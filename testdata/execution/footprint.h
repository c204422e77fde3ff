// Learns which bytes of each buffer the reference build touches, and fences off
// the rest. The reference is compiled with
// -fsanitize-coverage=func,trace-loads,trace-stores.

#ifndef VPLAN_TESTDATA_EXECUTION_FOOTPRINT_H_
#define VPLAN_TESTDATA_EXECUTION_FOOTPRINT_H_

#include <stdbool.h>
#include <stddef.h>

#include "buffers.h"

// Byte offsets in a buffer. Empty if begin >= end.
typedef struct {
  size_t begin, end;
} Extent;

typedef struct {
  Extent touched[kMaxBuffers];
  Extent written[kMaxBuffers];
  // Whether an access missed its buffer.
  bool strayed;
} Footprint;

// Which edge of a footprint lies on a page boundary.
typedef enum { kTouchedEnd, kTouchedBegin, kWrittenEnd, kWrittenBegin, kEdgeCount } Edge;

// Runs the prepared reference, and returns its result.
uint64_t trace_footprint(const Kernel* reference, size_t n, Footprint* footprint);

// Claims every byte of every buffer, for a reference whose accesses cannot all
// be traced, such as those of memcpy.
void widen_to_buffers(Footprint* footprint);

// Fills `page_starts` for prepare_kernel.
void align_edges(const Footprint* footprint, Edge edge, size_t* page_starts);

// Makes the pages outside the touched extents inaccessible, and those outside
// the written extents read-only.
void raise_fences(const Footprint* footprint);
void lower_fences(void);

#endif  // VPLAN_TESTDATA_EXECUTION_FOOTPRINT_H_
