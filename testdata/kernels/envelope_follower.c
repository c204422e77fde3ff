// A one-pole smoother between a costly magnitude and a costly gain.
// tier: idiom
// capability: partial
// flags: -fno-math-errno
#include "kernel.h"

KERNEL float follow(float* restrict gain, const float* re, const float* im, float envelope, int n) {
  for (int i = 0; i < n; i++) {
    envelope = 0.9f * envelope + sqrtf(re[i] * re[i] + im[i] * im[i]);
    gain[i] = 1 / sqrtf(1 + envelope);
  }
  return envelope;
}

static float *gain, *re, *im;

PREPARE(n) {
  gain = NEW(float, n);
  re = NEW(float, n);
  im = NEW(float, n);
  for (size_t i = 0; i < n; i++) {
    re[i] = random_in(-999, 999) / 99.0f;
    im[i] = random_in(-999, 999) / 99.0f;
  }
}

RUN(n) { return bits_of(follow(gain, re, im, 0, n)); }
