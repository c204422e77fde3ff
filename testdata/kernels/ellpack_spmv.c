// A sparse product in column-major ELLPACK form; a negative column ends a row.
// tier: outer
// capability: nests
#include "kernel.h"

KERNEL void multiply(double* restrict y, const double* values, const int32_t* columns,
                     const double* x, int width, int rows) {
  for (int row = 0; row < rows; row++) {
    double sum = 0;
    for (int k = 0; k < width && columns[k * rows + row] >= 0; k++)
      sum += values[k * rows + row] * x[columns[k * rows + row]];
    y[row] = sum;
  }
}

static double *y, *values, *x;
static int32_t* columns;
static int width;

PREPARE(n) {
  width = is_timed(n) ? 8 : random_in(0, 9);
  y = NEW(double, n);
  x = NEW(double, n);
  values = NEW(double, width* n);
  columns = NEW(int32_t, width* n);
  for (size_t i = 0; i < n; i++) x[i] = random_in(-99, 99) / 7.0;
  for (size_t i = 0; i < width * n; i++) {
    values[i] = random_in(-99, 99) / 3.0;
    columns[i] = random_in(0, 11) ? random_in(0, n - 1) : -1;
  }
}

RUN(n) {
  multiply(y, values, columns, x, width, n);
  return 0;
}
