#include "footprint.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

// Null unless a trace is running.
static Footprint* tracing;

static void extend(Extent* extent, size_t begin, size_t end) {
  if (begin < extent->begin) extent->begin = begin;
  if (end > extent->end) extent->end = end;
}

static inline void record(const void* address, size_t bytes, bool is_store) {
  size_t slot =
      ((uintptr_t)address - (uintptr_t)arena.slots) >> arena.slot_shift;
  if (slot >= arena.count || !tracing) return;
  const Buffer* buffer = &arena.buffers[slot];
  size_t at = (uintptr_t)address - (uintptr_t)buffer->data;
  if (at >= buffer->bytes || at + bytes > buffer->bytes) {
    tracing->strayed = true;
    return;
  }
  extend(&tracing->touched[slot], at, at + bytes);
  if (is_store) extend(&tracing->written[slot], at, at + bytes);
}

#define DEFINE_TRACERS(bytes)                              \
  void __sanitizer_cov_load##bytes(const void* address) {  \
    record(address, bytes, false);                         \
  }                                                        \
  void __sanitizer_cov_store##bytes(const void* address) { \
    record(address, bytes, true);                          \
  }
DEFINE_TRACERS(1)
DEFINE_TRACERS(2)
DEFINE_TRACERS(4)
DEFINE_TRACERS(8)
DEFINE_TRACERS(16)

uint64_t trace_footprint(const Kernel* reference, size_t n,
                         Footprint* footprint) {
  for (size_t k = 0; k < arena.count; k++) {
    footprint->touched[k] = footprint->written[k] = (Extent){SIZE_MAX, 0};
  }
  footprint->strayed = false;
  tracing = footprint;
  uint64_t result = reference->run(n);
  tracing = NULL;
  return result;
}

void widen_to_buffers(Footprint* footprint) {
  for (size_t k = 0; k < arena.count; k++) {
    Extent whole = {0, arena.buffers[k].bytes};
    footprint->touched[k] = footprint->written[k] = whole;
  }
}

static bool is_empty(Extent extent) { return extent.begin >= extent.end; }

void align_edges(const Footprint* footprint, Edge edge, size_t* page_starts) {
  bool at_end = edge == kTouchedEnd || edge == kWrittenEnd;
  bool of_stores = edge == kWrittenEnd || edge == kWrittenBegin;
  for (size_t k = 0; k < arena.count; k++) {
    size_t alignment = arena.buffers[k].alignment;
    Extent extent = footprint->touched[k];
    if (of_stores && !is_empty(footprint->written[k])) {
      extent = footprint->written[k];
    } else if (of_stores && !is_empty(extent)) {
      // A page boundary in mid-stream, at another place in each buffer.
      extent.begin = extent.end =
          extent.begin + (extent.end - extent.begin) / (k + 2);
    }
    size_t offset = at_end ? extent.end + alignment - 1 : extent.begin;
    page_starts[k] = offset & -alignment;
  }
}

static void protect(uintptr_t begin, uintptr_t end, int access) {
  // Unlike Linux, qemu rejects an empty range.
  if (begin == end) return;
  begin &= -(uintptr_t)kPageBytes;
  if (mprotect((void*)begin, end - begin, access)) die("mprotect failed");
}

static void allow(const Buffer* buffer, Extent extent, int access) {
  uintptr_t data = (uintptr_t)buffer->data;
  if (!is_empty(extent))
    protect(data + extent.begin, data + extent.end, access);
}

void raise_fences(const Footprint* footprint) {
  uintptr_t slots = (uintptr_t)arena.slots;
  protect(slots, slots + (arena.count << arena.slot_shift), PROT_NONE);
  for (size_t k = 0; k < arena.count; k++) {
    const Buffer* buffer = &arena.buffers[k];
    Extent touched = footprint->touched[k], written = footprint->written[k];
    if (touched.begin != written.begin || touched.end != written.end) {
      allow(buffer, touched, PROT_READ);
    }
    allow(buffer, written, PROT_READ | PROT_WRITE);
    ASAN_POISON_MEMORY_REGION(buffer->pages, buffer->page_bytes);
    ASAN_UNPOISON_MEMORY_REGION(buffer->data, buffer->bytes);
  }
}

void lower_fences(void) {
  uintptr_t slots = (uintptr_t)arena.slots;
  protect(slots, slots + (arena.count << arena.slot_shift),
          PROT_READ | PROT_WRITE);
  for (size_t k = 0; k < arena.count; k++) {
    ASAN_UNPOISON_MEMORY_REGION(arena.buffers[k].pages,
                                arena.buffers[k].page_bytes);
  }
}
