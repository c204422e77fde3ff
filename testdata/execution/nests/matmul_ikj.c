// A float matrix product in the cache-friendly i-k-j order, without restrict.
// The inner loop vectorizes as it is, but loads and stores c once per product.
#include "kernel.h"

KERNEL void matmul(float* c, const float* a, const float* b, int rows, int depth, int columns) {
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < columns; j++) c[i * columns + j] = 0;
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < columns; j++) c[i * columns + j] += a[i * depth + k] * b[k * columns + j];
  }
}

static float *a, *b, *c;
static int rows, depth, columns;

PREPARE(n) {
  columns = n <= 70 ? n : 70 + n / 70;
  rows = columns * 3 / 4 + 1;
  depth = columns * 2 / 3;
  a = NEW(float, rows* depth);
  b = NEW(float, depth* columns);
  c = NEW(float, rows* columns);
  for (int i = 0; i < rows * depth; i++) a[i] = random_in(-999, 999) / 333.0f;
  for (int i = 0; i < depth * columns; i++) b[i] = random_in(-999, 999) / 333.0f;
  for (int i = 0; i < rows * columns; i++) c[i] = -1;
}

RUN(n) {
  matmul(c, a, b, rows, depth, columns);
  return 0;
}
