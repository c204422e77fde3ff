// Feedback at a distance that no vector length divides, so loads straddle recent stores.
// tier: trap
#include "kernel.h"

KERNEL void echo(float* out, const float* restrict in, size_t n) {
  for (size_t i = 5; i < n; i++) out[i] = out[i - 5] * 0.5f + in[i];
}

static float* out;
static float* in;

PREPARE(n) {
  out = NEW(float, n);
  in = NEW(float, n);
  for (size_t i = 0; i < n; i++) in[i] = random_in(1, 99);
}

RUN(n) { echo(out, in, n); return 0; }
