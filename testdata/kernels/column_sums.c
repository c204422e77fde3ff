// Sums each column of a row-major float matrix, the bias gradient of a batch.
// tier: outer
#include "kernel.h"

KERNEL void column_sums(float* restrict sums, const float* restrict matrix, int rows, int columns) {
  for (int c = 0; c < columns; c++) {
    float sum = 0;
    for (int r = 0; r < rows; r++) sum += matrix[r * columns + c];
    sums[c] = sum;
  }
}

static float *matrix, *sums;
static int rows;

PREPARE(n) {
  rows = is_timed(n) ? 24 : random_in(0, 24);
  matrix = NEW(float, rows* n);
  sums = NEW(float, n);
  for (size_t i = 0; i < rows * n; i++) matrix[i] = random_in(-9999, 9999) / 777.0f;
}

RUN(n) {
  column_sums(sums, matrix, rows, n);
  return 0;
}
