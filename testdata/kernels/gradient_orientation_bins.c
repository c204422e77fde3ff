// Adds float magnitudes to nine bins; each bin's additions must stay in order.
// tier: idiom
// capability: histograms
// flags: -fno-math-errno
#include "kernel.h"

KERNEL void vote(float* restrict bins, const float* dx, const float* dy, const int32_t* sectors,
                 int n) {
  for (int i = 0; i < n; i++) bins[sectors[i]] += sqrtf(dx[i] * dx[i] + dy[i] * dy[i]);
}

static float *bins, *dx, *dy;
static int32_t* sectors;

PREPARE(n) {
  bins = NEW(float, 9);
  dx = NEW(float, n);
  dy = NEW(float, n);
  sectors = NEW(int32_t, n);
  for (size_t i = 0; i < n; i++) {
    dx[i] = random_in(-255, 255);
    dy[i] = random_in(-255, 255);
    sectors[i] = random_in(0, 8);
  }
}

RUN(n) {
  vote(bins, dx, dy, sectors, n);
  return 0;
}
