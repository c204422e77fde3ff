// Gravitational pull of a few heavy bodies on many test particles, summed in order.
// tier: outer
// flags: -fno-math-errno
#include "kernel.h"

typedef struct {
  float x, y, z, mass;
} Body;

KERNEL void accelerate(float* restrict ax, float* restrict ay, float* restrict az, const float* x,
                       const float* y, const float* z, const Body* bodies, int body_count, int n) {
  for (int i = 0; i < n; i++) {
    float sx = 0, sy = 0, sz = 0;
    for (int j = 0; j < body_count; j++) {
      float dx = bodies[j].x - x[i], dy = bodies[j].y - y[i], dz = bodies[j].z - z[i];
      float r2 = dx * dx + dy * dy + dz * dz + 0.01f;
      float pull = bodies[j].mass / (r2 * sqrtf(r2));
      sx += pull * dx;
      sy += pull * dy;
      sz += pull * dz;
    }
    ax[i] = sx;
    ay[i] = sy;
    az[i] = sz;
  }
}

static float *ax, *ay, *az, *x, *y, *z;
static Body* bodies;
static int body_count;

PREPARE(n) {
  body_count = is_timed(n) ? 10 : random_in(0, 20);
  ax = NEW(float, n);
  ay = NEW(float, n);
  az = NEW(float, n);
  x = NEW(float, n);
  y = NEW(float, n);
  z = NEW(float, n);
  bodies = NEW(Body, body_count);
  for (size_t i = 0; i < n; i++)
    x[i] = random_in(-99, 99), y[i] = random_in(-99, 99), z[i] = random_in(-99, 99);
  for (Body* b = bodies; b < bodies + body_count; b++) {
    b->x = random_in(-99, 99), b->y = random_in(-99, 99), b->z = random_in(-99, 99);
    b->mass = random_in(1, 1000);
  }
}

RUN(n) {
  accelerate(ax, ay, az, x, y, z, bodies, body_count, n);
  return 0;
}
