// The memory and the random numbers that a kernel's PREPARE draws on.

#ifndef VPLAN_TESTDATA_EXECUTION_BUFFERS_H_
#define VPLAN_TESTDATA_EXECUTION_BUFFERS_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { kPageBytes = 4096, kMaxBuffers = 48, kFiller = 0xC5 };

typedef struct {
  unsigned char* data;
  size_t bytes;
  size_t alignment;
  // The whole pages around `data`. What is not data holds kFiller, and the page
  // on either side belongs to no other buffer.
  unsigned char* pages;
  size_t page_bytes;
  // 4 or 8 if the elements are floating-point and any NaN equals any other.
  size_t real_bytes;
  // Whether -0.0 equals 0.0 too.
  bool zeros_alike;
} Buffer;

// Buffer k lives in slot k.
typedef struct {
  unsigned char* slots;
  int slot_shift;
  Buffer buffers[kMaxBuffers];
  size_t count;
} Arena;

extern Arena arena;

// One build of a kernel.
typedef struct {
  void (*prepare)(size_t n);
  uint64_t (*run)(size_t n);
} Kernel;

_Noreturn void die(const char* message);

// Each buffer may then be nearly 2 to the `slot_shift` bytes long.
void create_arena(int slot_shift);

// Null if the shared library has no such symbol.
void* find_symbol(const char* library, const char* stem, const char* suffix);

// Finds prepare`suffix` and run`suffix` in a shared library.
Kernel load_kernel(const char* library, const char* suffix);

// Drops all buffers and runs the kernel's PREPARE. A page starts at byte
// `page_starts[k]` of buffer k, which must suit its alignment. With no
// `page_starts` the buffers lie as malloc might place them. The contents
// depend only on `n`.
void prepare_kernel(const Kernel* kernel, size_t n, const size_t* page_starts);

#endif  // VPLAN_TESTDATA_EXECUTION_BUFFERS_H_
