// Forward substitution; the divisions do not depend on the serial unknown.
// tier: idiom
// capability: partial
#include "kernel.h"

KERNEL void solve(double* restrict x, const double* lower, const double* diagonal,
                  const double* right, long n) {
  for (long i = 1; i <= n; i++) x[i] = right[i] / diagonal[i] - lower[i] / diagonal[i] * x[i - 1];
}

static double *x, *lower, *diagonal, *right;

PREPARE(n) {
  x = NEW(double, n + 1);
  lower = NEW(double, n + 1);
  diagonal = NEW(double, n + 1);
  right = NEW(double, n + 1);
  for (size_t i = 0; i <= n; i++) {
    lower[i] = random_in(-9, 9);
    diagonal[i] = random_in(10, 30);
    right[i] = random_in(1, 999);
  }
}

RUN(n) {
  solve(x, lower, diagonal, right, n);
  return 0;
}
