// One ADI step of diffusion: the Thomas algorithm down each column, then along each row.
// Every line is a serial recurrence with a special first cell; different lines are independent.
#include "kernel.h"

KERNEL void adi_step(float* restrict next, float* restrict half, float* restrict upper,
                     const float* u, const float* rate, int ny, int nx) {
  for (int x = 0; x < nx; x++) {
    for (int y = 0; y < ny; y++) {
      int at = y * nx + x;
      float r = rate[at], pivot = 1 + 2 * r, rhs = u[at];
      if (y > 0) pivot -= r * upper[at - nx], rhs += r * half[at - nx];
      upper[at] = r / pivot;
      half[at] = rhs / pivot;
    }
    for (int y = ny - 2; y >= 0; y--)
      half[y * nx + x] += upper[y * nx + x] * half[(y + 1) * nx + x];
  }
  for (int y = 0; y < ny; y++) {
    for (int x = 0; x < nx; x++) {
      int at = y * nx + x;
      float r = rate[at], pivot = 1 + 2 * r, rhs = half[at];
      if (x > 0) pivot -= r * upper[at - 1], rhs += r * next[at - 1];
      upper[at] = r / pivot;
      next[at] = rhs / pivot;
    }
    for (int x = nx - 2; x >= 0; x--) next[y * nx + x] += upper[y * nx + x] * next[y * nx + x + 1];
  }
}

static float *next, *half, *upper, *u, *rate;
static int ny, nx;

PREPARE(n) {
  nx = n <= 70 ? n : 70 + n / 80;
  ny = nx * 3 / 4 + 1;
  next = NEW(float, ny* nx), half = NEW(float, ny* nx), upper = NEW(float, ny* nx);
  u = NEW(float, ny* nx), rate = NEW(float, ny* nx);
  for (int i = 0; i < ny * nx; i++) {
    u[i] = random_in(27000, 37000) / 100.0f;
    rate[i] = random_in(100, 999) / 333.0f;
  }
}

RUN(n) {
  adi_step(next, half, upper, u, rate, ny, nx);
  return 0;
}
