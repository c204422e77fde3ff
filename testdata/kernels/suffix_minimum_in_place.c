// A backward minimum scan, carried through memory.
// tier: idiom
// capability: scans
#include "kernel.h"

KERNEL void suffix_minimum(int16_t* deadlines, ptrdiff_t n) {
  for (ptrdiff_t i = n - 2; i >= 0; i--)
    deadlines[i] = deadlines[i + 1] < deadlines[i] ? deadlines[i + 1] : deadlines[i];
}

static int16_t* deadlines;

PREPARE(n) {
  deadlines = NEW(int16_t, n);
  for (size_t i = 0; i < n; i++) deadlines[i] = i % 30000 + random_in(-20, 20);
}

RUN(n) {
  suffix_minimum(deadlines, n);
  return 0;
}
