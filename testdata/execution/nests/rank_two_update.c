// Adds x*y' + y*x' to the lower triangle of a row-major matrix, column by column as in a textbook.
// The nest is triangular and imperfect, and its row length is known only at run time.
#include "kernel.h"

KERNEL void rank_two_update(double* restrict a, int lda, const double* x, const double* y,
                            double alpha, int n) {
  for (int j = 0; j < n; j++) {
    double xj = alpha * x[j], yj = alpha * y[j];
    for (int i = j; i < n; i++) a[i * lda + j] += x[i] * yj + y[i] * xj;
  }
}

static double *a, *x, *y;
static int order, lda;

PREPARE(n) {
  order = n <= 70 ? n : 70 + n / 22;
  lda = order + n % 3;
  a = NEW(double, order* lda);
  x = NEW(double, order);
  y = NEW(double, order);
  for (int i = 0; i < order * lda; i++) a[i] = random_in(-999, 999) / 333.0;
  for (int i = 0; i < order; i++) {
    x[i] = random_in(-999, 999) / 333.0;
    y[i] = random_in(-999, 999) / 333.0;
  }
}

RUN(n) {
  rank_two_update(a, lda, x, y, 0.01, order);
  return 0;
}
