// Partial pivoting: the row and signed value of the largest magnitude.
// tier: idiom
// capability: selection
#include "kernel.h"

KERNEL long pivot(double* restrict value, const double* column, long n) {
  long row = 0;
  double largest = -1, chosen = 0;
  for (long r = 0; r < n; r++) {
    double size = fabs(column[r]);
    if (size > largest) largest = size, chosen = column[r], row = r;
  }
  *value = chosen;
  return row;
}

static double *value, *column;

PREPARE(n) {
  value = NEW(double, 1);
  column = NEW(double, n);
  for (size_t i = 0; i < n; i++)
    column[i] = random_in(0, 30) ? random_in(-40, 40) * (n % 5 ? 0.5 : 0.0) : NAN;
}

RUN(n) { return pivot(value, column, n); }
