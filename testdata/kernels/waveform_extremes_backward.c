// Positions of the minimum and the maximum in one backward pass.
// tier: idiom
// capability: selection
#include "kernel.h"

KERNEL uint64_t extremes(const int16_t* wave, int n) {
  int16_t low = INT16_MAX, high = INT16_MIN;
  int low_at = -1, high_at = -1;
  for (int i = n; i--;) {
    if (wave[i] < low) low = wave[i], low_at = i;
    if (wave[i] > high) high = wave[i], high_at = i;
  }
  return (uint64_t)low_at << 32 | (uint32_t)high_at;
}

static int16_t* wave;

PREPARE(n) {
  wave = NEW(int16_t, n);
  for (size_t i = 0; i < n; i++) wave[i] = random_in(-64, 63) * 512;
}

RUN(n) { return extremes(wave, n); }
