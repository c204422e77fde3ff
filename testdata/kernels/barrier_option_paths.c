// Walks price paths until they hit a barrier, and counts the survivors.
// tier: outer
// capability: nests
#include "kernel.h"

KERNEL int simulate(float* restrict payoffs, const float* returns, float barrier, size_t steps,
                    size_t paths) {
  int alive = 0;
  for (size_t path = 0; path < paths; path++) {
    float spot = 100;
    size_t step = 0;
    for (; step < steps; step++) {
      spot *= 1 + returns[step * paths + path];
      if (spot < barrier) break;
    }
    alive += step == steps;
    payoffs[path] = step == steps && spot > 100 ? spot - 100 : 0;
  }
  return alive;
}

static float *payoffs, *returns;
static size_t steps;

PREPARE(n) {
  steps = is_timed(n) ? 16 : random_in(0, 20);
  payoffs = NEW(float, n);
  returns = NEW(float, steps* n);
  for (size_t i = 0; i < steps * n; i++) returns[i] = random_in(-500, 500) / 10000.0f;
}

RUN(n) { return simulate(payoffs, returns, 88, steps, n); }
