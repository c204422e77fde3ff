// A linear-prediction synthesis filter.
// tier: trap
// capability: nests
// not outer: each output feeds the inner loop of the next
#include "kernel.h"

KERNEL void synthesize(float* restrict out, const float* residual, const float* poles, int order,
                       int n) {
  for (int t = 0; t < n; t++) {
    float sum = residual[t];
    for (int k = 0; k < order; k++) sum -= poles[k] * out[t - 1 - k];
    out[t] = sum;
  }
}

static float *out, *residual, *poles;
static int order;

PREPARE(n) {
  order = is_timed(n) ? 10 : random_in(0, 12);
  out = NEW(float, order + n) + order;
  residual = NEW(float, n);
  poles = NEW(float, order);
  for (size_t i = 0; i < n; i++) residual[i] = random_in(-99, 99);
  for (int k = 0; k < order; k++) poles[k] = random_in(-70, 70) / 1000.0f;
}

RUN(n) {
  synthesize(out, residual, poles, order, n);
  return 0;
}
