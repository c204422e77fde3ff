// Transposes a float matrix. In either loop order one side is strided; a square tile has neither.
#include "kernel.h"

KERNEL void transpose(float* restrict out, const float* restrict in, int rows, int columns) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) out[c * rows + r] = in[r * columns + c];
}

static float *in, *out;
static int rows, columns;

PREPARE(n) {
  columns = n <= 70 ? n : 70 + n / 45;
  rows = columns * 3 / 4 + 1;
  in = NEW(float, rows* columns);
  out = NEW(float, rows* columns);
  for (int i = 0; i < rows * columns; i++) in[i] = random_in(-99999, 99999) / 333.0f;
}

RUN(n) {
  transpose(out, in, rows, columns);
  return 0;
}
