// Costly work for a rare case, which vector code must not do every time.
// tier: trap
// flags: -fno-math-errno
#include "kernel.h"

KERNEL void soften(float* restrict out, const float* in, float limit, size_t n) {
  for (size_t i = 0; i < n; i++)
    if (in[i] > limit) out[i] = limit + sqrtf(in[i] - limit) / (1 + sqrtf(in[i] / limit));
}

static float* out;
static float* in;

PREPARE(n) {
  out = NEW(float, n);
  in = NEW(float, n);
  for (size_t i = 0; i < n; i++) in[i] = random_in(0, is_timed(n) ? 999 : 1020);
}

RUN(n) { soften(out, in, 996, n); return 0; }
