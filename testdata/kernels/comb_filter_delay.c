// A feedback comb filter whose delay, the dependence distance, is known only at run time.
// tier: idiom
#include "kernel.h"

KERNEL void comb(float* out, const float* in, float feedback, int delay, int n) {
  for (int i = 0; i < n; i++) out[i] = in[i] + feedback * out[i - delay];
}

static float *in, *history;
static int delay;

PREPARE(n) {
  delay = is_timed(n) ? 48 : random_in(1, 70);
  in = NEW(float, n);
  history = NEW(float, delay + n);
  for (size_t i = 0; i < n; i++) in[i] = random_in(-32768, 32767) / 32768.0f;
  for (int i = 0; i < delay; i++) history[i] = random_in(-32768, 32767) / 32768.0f;
}

RUN(n) {
  comb(history + delay, in, 0.7f, delay, n);
  return 0;
}
