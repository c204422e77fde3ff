// A leapfrog step for particles in any number of dimensions, usually three.
// The inner loop is too short for a vector, but the two loops together walk memory in order.
#include "kernel.h"

KERNEL void leapfrog(float* position, float* velocity, const float* acceleration, float dt,
                     int particles, int dimensions) {
  for (int p = 0; p < particles; p++)
    for (int d = 0; d < dimensions; d++) {
      velocity[p * dimensions + d] += dt * acceleration[p * dimensions + d];
      position[p * dimensions + d] += dt * velocity[p * dimensions + d];
    }
}

static float *position, *velocity, *acceleration;
static int dimensions;

PREPARE(n) {
  dimensions = n == 4099 || n == 27 ? 3 : random_in(0, 6);
  position = NEW(float, n* dimensions);
  velocity = NEW(float, n* dimensions);
  acceleration = NEW(float, n* dimensions);
  for (size_t i = 0; i < n * dimensions; i++) {
    position[i] = random_in(-999, 999) / 33.0f;
    velocity[i] = random_in(-999, 999) / 333.0f;
    acceleration[i] = random_in(-999, 999) / 777.0f;
  }
}

RUN(n) {
  leapfrog(position, velocity, acceleration, 0.01f, n, dimensions);
  return 0;
}
