// Drops repeated neighbours, stops at a sentinel, and sums what it keeps.
// tier: idiom
// capability: conditional counters
#include "kernel.h"

KERNEL uint64_t unique(int16_t* restrict out, const int16_t* in, size_t n) {
  size_t kept = 0;
  uint32_t sum = 0;
  int16_t previous = -1;
  for (size_t i = 0; i < n && in[i] >= 0; i++) {
    if (in[i] != previous) {
      out[kept++] = in[i];
      sum += in[i];
    }
    previous = in[i];
  }
  return (uint64_t)kept << 32 | sum;
}

static int16_t *out, *in;

PREPARE(n) {
  out = NEW(int16_t, n);
  in = NEW(int16_t, n);
  for (size_t i = 0; i < n; i++) in[i] = random_in(0, 2) * 1000;
  if (n % 2) in[n - 1 - random_in(0, n / 16)] = -1;
}

RUN(n) { return unique(out, in, n); }
