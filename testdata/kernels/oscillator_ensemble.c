// Integrates independent Duffing oscillators for a number of steps.
// tier: outer
// capability: nests
#include "kernel.h"

KERNEL void integrate(double* restrict position, double* restrict velocity, const double* start,
                      double dt, int steps, size_t n) {
  for (size_t i = 0; i < n; i++) {
    double q = start[i], v = 0;
    for (int step = 0; step < steps; step++) {
      v -= dt * (q + 0.3 * q * q * q + 0.05 * v);
      q += dt * v;
    }
    position[i] = q;
    velocity[i] = v;
  }
}

static double *position, *velocity, *start;
static int steps;

PREPARE(n) {
  steps = is_timed(n) ? 20 : random_in(0, 20);
  position = NEW(double, n);
  velocity = NEW(double, n);
  start = NEW(double, n);
  for (size_t i = 0; i < n; i++) start[i] = random_in(-200, 200) / 100.0;
}

RUN(n) {
  integrate(position, velocity, start, 0.01, steps, n);
  return 0;
}
