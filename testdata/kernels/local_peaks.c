// Counts samples above both neighbours. The second is read only if the first is lower.
// tier: core
#include "kernel.h"

KERNEL int count(const int16_t* samples, int n) {
  int peaks = 0;
  for (int i = 1; i < n - 1; i++) peaks += samples[i] > samples[i - 1] && samples[i] > samples[i + 1];
  return peaks;
}

static int16_t* samples;

PREPARE(n) {
  samples = NEW(int16_t, n);
  for (size_t i = 0; i < n; i++) samples[i] = random_in(-99, 99);
}

RUN(n) { return count(samples, n); }
