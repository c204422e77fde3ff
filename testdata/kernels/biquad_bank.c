// Runs one band-pass biquad per channel over a block of interleaved frames.
// tier: outer
#include "kernel.h"

KERNEL void filter_bank(float* restrict out, const float* restrict in, const float* restrict b0,
                        const float* restrict a1, const float* restrict a2, size_t frames,
                        size_t channels) {
  for (size_t c = 0; c < channels; c++) {
    float s1 = 0, s2 = 0;
    for (size_t t = 0; t < frames; t++) {
      float x = b0[c] * in[t * channels + c];
      float y = x + s1;
      s1 = s2 - a1[c] * y;
      s2 = -x - a2[c] * y;
      out[t * channels + c] = y;
    }
  }
}

static float *in, *out, *b0, *a1, *a2;
static size_t frames;

PREPARE(n) {
  frames = is_timed(n) ? 12 : random_in(0, 12);
  in = NEW(float, frames* n);
  out = NEW(float, frames* n);
  b0 = NEW(float, n);
  a1 = NEW(float, n);
  a2 = NEW(float, n);
  for (size_t i = 0; i < frames * n; i++) in[i] = random_in(-32768, 32767) / 32768.0f;
  for (size_t c = 0; c < n; c++) {
    b0[c] = random_in(50, 200) / 1000.0f;
    a1[c] = random_in(-1500, 1500) / 1000.0f;
    a2[c] = 1 - 2 * b0[c];
  }
}

RUN(n) {
  filter_bank(out, in, b0, a1, a2, frames, n);
  return 0;
}
