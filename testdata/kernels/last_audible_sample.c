// Searches backwards for the last sample above a noise floor; NaN is not above
// it.
// tier: idiom
// capability: early exits
#include "kernel.h"

KERNEL int last_audible(const float* samples, float noise, int n) {
  for (int i = n - 1; i >= 0; i--)
    if (fabsf(samples[i]) > noise) return i;
  return -1;
}

static float* samples;

PREPARE(n) {
  samples = NEW(float, n);
  for (size_t i = 0; i < n; i++) samples[i] = random_in(0, 99) ? random_in(-9, 9) / 100.0f : NAN;
  if (n % 4) samples[random_in(0, n / 16)] = -0.5f;
}

RUN(n) { return last_audible(samples, 0.09f, n); }
