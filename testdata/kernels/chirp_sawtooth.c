// A sawtooth whose frequency rises: a second-order induction.
// tier: idiom
// capability: closed forms
#include "kernel.h"

KERNEL uint32_t chirp(int16_t* out, uint32_t phase, uint32_t frequency, uint32_t sweep, int n) {
  for (int i = 0; i < n; i++) {
    out[i] = phase >> 16;
    phase += frequency;
    frequency += sweep;
  }
  return phase ^ frequency;
}

static int16_t* out;

PREPARE(n) { out = NEW(int16_t, n); }

RUN(n) { return chirp(out, 99, 4000000, 77777, n); }
