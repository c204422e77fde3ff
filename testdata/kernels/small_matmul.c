// A pointwise convolution as a textbook i-j-k matrix product with few rows.
// tier: outer
#include "kernel.h"

KERNEL void matmul(float* restrict c, const float* restrict a, const float* restrict b, size_t rows,
                   size_t depth, size_t columns) {
  for (size_t i = 0; i < rows; i++)
    for (size_t j = 0; j < columns; j++) {
      float sum = 0;
      for (size_t k = 0; k < depth; k++) sum += a[i * depth + k] * b[k * columns + j];
      c[i * columns + j] = sum;
    }
}

static float *a, *b, *c;
static size_t rows, depth;

PREPARE(n) {
  rows = is_timed(n) ? 4 : random_in(1, 5);
  depth = is_timed(n) ? 16 : random_in(0, 18);
  a = NEW(float, rows* depth);
  b = NEW(float, depth* n);
  c = NEW(float, rows* n);
  for (size_t i = 0; i < rows * depth; i++) a[i] = random_in(-999, 999) / 333.0f;
  for (size_t i = 0; i < depth * n; i++) b[i] = random_in(-999, 999) / 333.0f;
}

RUN(n) {
  matmul(c, a, b, rows, depth, n);
  return 0;
}
