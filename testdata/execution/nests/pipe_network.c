// Pressures in a branching network whose pipes are numbered from the source outward. The friction
// loss is most of the work and is independent; only the last statement needs an earlier pipe.
#include "kernel.h"

KERNEL void pressures(float* restrict pressure, float* restrict loss, const int* upstream,
                      const float* flow, const float* diameter, const float* length,
                      const float* celsius, int pipes) {
  for (int p = 1; p < pipes; p++) {
    float d = diameter[p], t = celsius[p];
    float viscosity = 1.79e-3f / (1 + t * (0.0337f + t * 0.00022f));
    float density = 999.85f + t * (0.061f + t * (-0.0083f + t * 0.000045f));
    float speed = flow[p] / (0.7854f * d * d);
    float reynolds = density * speed * d / viscosity;
    float friction = 0.018f + 64 / reynolds;
    loss[p] = friction * length[p] * density * speed * speed / (2 * d);
    pressure[p] = pressure[upstream[p]] - loss[p];
  }
}

static float *pressure, *loss, *flow, *diameter, *length, *celsius;
static int* upstream;

PREPARE(n) {
  pressure = NEW(float, n), loss = NEW(float, n), flow = NEW(float, n);
  diameter = NEW(float, n), length = NEW(float, n), celsius = NEW(float, n);
  upstream = NEW(int, n);
  for (size_t p = 0; p < n; p++) {
    pressure[p] = 6e5f;
    upstream[p] = p ? random_in(p > 30 ? p - 30 : 0, p - 1) : 0;
    flow[p] = random_in(1, 99) / 9999.0f;
    diameter[p] = random_in(100, 400) / 1000.0f;
    length[p] = random_in(5, 200);
    celsius[p] = random_in(40, 250) / 10.0f;
  }
}

RUN(n) {
  pressures(pressure, loss, upstream, flow, diameter, length, celsius, n);
  return 0;
}
