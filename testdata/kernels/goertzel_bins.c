// The power at each frequency, by a second-order recurrence over shared
// samples.
// tier: outer
// capability: nests
#include "kernel.h"

KERNEL void goertzel(float* power, const float* coefficients, const float* samples, int length,
                     int bins) {
  for (int bin = 0; bin < bins; bin++) {
    float c = coefficients[bin], s1 = 0, s2 = 0;
    for (int t = 0; t < length; t++) {
      float s = samples[t] + c * s1 - s2;
      s2 = s1;
      s1 = s;
    }
    power[bin] = s1 * s1 + s2 * s2 - c * s1 * s2;
  }
}

static float *power, *coefficients, *samples;
static int length;

PREPARE(n) {
  length = is_timed(n) ? 32 : random_in(0, 40);
  power = NEW(float, n);
  coefficients = NEW(float, n);
  samples = NEW(float, length);
  for (size_t i = 0; i < n; i++) coefficients[i] = random_in(-1999, 1999) / 1000.0f;
  for (int t = 0; t < length; t++) samples[t] = random_in(-99, 99);
}

RUN(n) {
  goertzel(power, coefficients, samples, length, n);
  return 0;
}
