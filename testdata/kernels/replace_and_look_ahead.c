// Overwrites a level, then reads the old next one: an anti-dependence.
// tier: idiom
// capability: dependences
#include "kernel.h"

KERNEL void update(double* restrict level, double* restrict slope, const double* inflow, size_t n) {
  for (size_t i = 0; i < n; i++) {
    level[i] = 0.5 * inflow[i] + 1;
    slope[i] = level[i + 1] - level[i];
  }
}

static double *level, *slope, *inflow;

PREPARE(n) {
  level = NEW(double, n + 1);
  slope = NEW(double, n);
  inflow = NEW(double, n);
  for (size_t i = 0; i < n; i++) {
    level[i + 1] = random_in(0, 999) / 7.0;
    inflow[i] = random_in(0, 999) / 9.0;
  }
}

RUN(n) {
  update(level, slope, inflow, n);
  return 0;
}
