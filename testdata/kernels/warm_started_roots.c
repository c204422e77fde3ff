// Newton's square root, started from the previous element's answer.
// tier: trap
// capability: nests
// not outer: the inner loop starts from the result of the one before
#include "kernel.h"

KERNEL void roots(double* restrict out, const double* squares, int n) {
  double x = 1;
  for (int i = 0; i < n; i++) {
    for (int step = 0; step < 20 && fabs(x * x - squares[i]) > 1e-3; step++)
      x = 0.5 * (x + squares[i] / x);
    out[i] = x;
  }
}

static double *out, *squares;

PREPARE(n) {
  out = NEW(double, n);
  squares = NEW(double, n);
  for (size_t i = 0; i < n; i++) squares[i] = random_in(400, 500);
}

RUN(n) {
  roots(out, squares, n);
  return 0;
}
