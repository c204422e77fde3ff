// Turns a dense row into the values and columns of a sparse one.
// tier: idiom
// capability: conditional counters
#include "kernel.h"

KERNEL int sparsify(float* restrict values, uint16_t* restrict columns, const float* dense, int n) {
  int count = 0;
  for (int column = 0; column < n; column++) {
    if (dense[column] == 0) continue;
    values[count] = dense[column];
    columns[count] = column;
    count++;
  }
  return count;
}

static float *values, *dense;
static uint16_t* columns;

PREPARE(n) {
  values = NEW(float, n);
  columns = NEW(uint16_t, n);
  dense = NEW(float, n);
  for (size_t i = 0; i < n; i++) dense[i] = random_in(0, 2) ? 0 : random_in(1, 99) / 3.0f;
}

RUN(n) { return sparsify(values, columns, dense, n); }
