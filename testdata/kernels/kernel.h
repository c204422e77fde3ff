// The interface between a kernel file and the programs that check and time it.
// docs/testing.md describes the format.

#ifndef VPLAN_TESTDATA_KERNELS_KERNEL_H_
#define VPLAN_TESTDATA_KERNELS_KERNEL_H_

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// KERNEL marks the function under test, which must not learn its arguments.
#ifdef __clang__
#define KERNEL __attribute__((noinline))
#define UNOPTIMIZED __attribute__((noinline, optnone))
#define UNTRACED __attribute__((no_sanitize("coverage")))
#else
#define KERNEL __attribute__((noipa))
#define UNOPTIMIZED __attribute__((noipa, optimize("O0")))
#define UNTRACED
#endif

// Creates the inputs for size n, which may be 0. It is called many times, and
// may depend only on n and the random numbers below.
#define PREPARE(n) UNOPTIMIZED UNTRACED void prepare(size_t n)

// Calls the kernel. The result and every buffer are compared, so neither may
// hold an address. Repeating it must repeat the same amount of work.
#define RUN(n) uint64_t run(size_t n)

// A zeroed array that lives until the next PREPARE.
#define NEW(type, count) ((type*)new_buffer(sizeof(type) * (count), _Alignof(type)))
void* new_buffer(size_t bytes, size_t alignment);

uint64_t random_bits(void);

// Both bounds are included.
int64_t random_in(int64_t low, int64_t high);

// Whether the benchmark uses this size. A kernel with a second dimension fixes
// it at these sizes and varies it at the others.
static inline int is_timed(size_t n) { return n == 27 || n >= 4099; }

// Lets RUN return a floating-point value exactly.
static inline uint64_t bits_of(double value) {
  union {
    double real;
    uint64_t bits;
  } both = {value};
  return both.bits;
}

#endif  // VPLAN_TESTDATA_KERNELS_KERNEL_H_
