// Upwind advection that keeps every time level, ported from Fortran with its loop order unchanged.
// The inner loop walks down a column; both loops carry a dependence, and they may be swapped.
#include "kernel.h"

enum { kMaxCells = 256 };

KERNEL void advect(float u[][kMaxCells], const float source[][kMaxCells], float courant, int steps,
                   int cells) {
  for (int x = 1; x < cells; x++)
    for (int t = 1; t < steps; t++)
      u[t][x] = u[t - 1][x] - courant * (u[t - 1][x] - u[t - 1][x - 1]) + source[t][x];
}

static float *u, *source;
static int steps, cells;

PREPARE(n) {
  cells = n <= 70 ? n : kMaxCells - (4099 - n) / 23;
  steps = cells * 3 / 4 + 1;
  u = NEW(float, steps* kMaxCells);
  source = NEW(float, steps* kMaxCells);
  for (int i = 0; i < steps * kMaxCells; i++) {
    u[i] = random_in(100, 999) / 77.0f;
    source[i] = random_in(0, 99) / 777.0f;
  }
}

RUN(n) {
  advect((void*)u, (void*)source, 0.3f, steps, cells);
  return 0;
}
