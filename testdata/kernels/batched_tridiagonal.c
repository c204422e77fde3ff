// Solves interleaved tridiagonal systems with two sibling sweeps.
// tier: outer
// capability: nests
#include "kernel.h"

KERNEL void solve(float* restrict x, float* restrict scratch, const float* diagonal,
                  const float* right, long size, long systems) {
  for (long s = 0; s < systems; s++) {
    float upper = 0, value = 0;
    for (long k = 0; k < size; k++) {
      long at = k * systems + s;
      scratch[at] = upper = 1 / (diagonal[at] - upper);
      x[at] = value = (right[at] - value) * upper;
    }
    for (long k = size - 2; k >= 0; k--) {
      long at = k * systems + s;
      x[at] = value = x[at] - scratch[at] * value;
    }
  }
}

static float *x, *scratch, *diagonal, *right;
static long size;

PREPARE(n) {
  size = is_timed(n) ? 8 : random_in(0, 10);
  x = NEW(float, size* n);
  scratch = NEW(float, size* n);
  diagonal = NEW(float, size* n);
  right = NEW(float, size* n);
  for (size_t i = 0; i < size * n; i++) {
    diagonal[i] = random_in(3, 9);
    right[i] = random_in(-99, 99);
  }
}

RUN(n) {
  solve(x, scratch, diagonal, right, size, n);
  return 0;
}
