// Counts edge crossings for each point, with a division under a condition.
// tier: outer
// capability: nests
#include "kernel.h"

KERNEL void classify(uint8_t* restrict inside, const float* x, const float* y, const float* vx,
                     const float* vy, int corners, int n) {
  for (int p = 0; p < n; p++) {
    int odd = 0;
    for (int k = 0, previous = corners - 1; k < corners; previous = k++) {
      if ((vy[k] > y[p]) == (vy[previous] > y[p])) continue;
      float cross = (vx[previous] - vx[k]) * (y[p] - vy[k]) / (vy[previous] - vy[k]) + vx[k];
      odd ^= x[p] < cross;
    }
    inside[p] = odd;
  }
}

static uint8_t* inside;
static float *x, *y, *vx, *vy;
static int corners;

PREPARE(n) {
  corners = is_timed(n) ? 9 : random_in(0, 12);
  inside = NEW(uint8_t, n);
  x = NEW(float, n);
  y = NEW(float, n);
  vx = NEW(float, corners);
  vy = NEW(float, corners);
  for (size_t i = 0; i < n; i++) x[i] = random_in(0, 99), y[i] = random_in(0, 99);
  for (int k = 0; k < corners; k++) vx[k] = random_in(0, 99), vy[k] = random_in(0, 99);
}

RUN(n) {
  classify(inside, x, y, vx, vy, corners, n);
  return 0;
}
