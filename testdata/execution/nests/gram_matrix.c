// The lower triangle of A times its transpose (syrk), one dot product of two rows at a time.
// Only the summed index is contiguous, so lanes need a transposed copy of some rows.
#include "kernel.h"

KERNEL void gram(double* restrict g, const double* restrict a, size_t rows, size_t length) {
  for (size_t i = 0; i < rows; i++)
    for (size_t j = 0; j <= i; j++) {
      double dot = 0;
      for (size_t k = 0; k < length; k++) dot += a[i * length + k] * a[j * length + k];
      g[i * rows + j] = dot;
    }
}

static double *a, *g;
static size_t rows, length;

PREPARE(n) {
  rows = n <= 70 ? n : 70 + n / 80;
  length = rows * 3 / 4;
  a = NEW(double, rows* length);
  g = NEW(double, rows* rows);
  for (size_t i = 0; i < rows * length; i++) a[i] = random_in(-999, 999) / 333.0;
  for (size_t i = 0; i < rows * rows; i++) g[i] = -1;
}

RUN(n) {
  gram(g, a, rows, length);
  return 0;
}
