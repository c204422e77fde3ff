// A float FIR filter with a run-time tap count; nothing says the buffers are distinct.
// tier: outer
#include "kernel.h"

KERNEL void fir(float* out, const float* in, const float* taps, int tap_count, int n) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < tap_count; k++) sum += taps[k] * in[i + k];
    out[i] = sum;
  }
}

static float *in, *out, *taps;
static int tap_count;

PREPARE(n) {
  tap_count = is_timed(n) ? 31 : random_in(1, 40);
  in = NEW(float, n + tap_count - 1);
  taps = NEW(float, tap_count);
  out = NEW(float, n);
  for (size_t i = 0; i < n + tap_count - 1; i++) in[i] = random_in(-32768, 32767) / 32768.0f;
  for (int k = 0; k < tap_count; k++) taps[k] = random_in(-100, 100) / 999.0f;
}

RUN(n) {
  fir(out, in, taps, tap_count, n);
  return 0;
}
