// Fills a dynamic time warping table column by column.
// tier: trap
// capability: nests
// not outer: a cell needs the cell below it in the previous column
#include "kernel.h"

KERNEL void warp(float* restrict table, const float* query, const float* series, size_t rows,
                 size_t columns) {
  for (size_t c = 1; c < columns; c++)
    for (size_t r = 1; r + 1 < rows; r++) {
      float left = table[r * columns + c - 1], below = table[(r + 1) * columns + c - 1],
            above = table[(r - 1) * columns + c];
      float best = left < below ? left : below;
      table[r * columns + c] = fabsf(query[r] - series[c]) + (above < best ? above : best);
    }
}

static float *table, *query, *series;
static size_t rows;

PREPARE(n) {
  rows = is_timed(n) ? 10 : random_in(0, 12);
  table = NEW(float, rows* n);
  query = NEW(float, rows);
  series = NEW(float, n);
  for (size_t i = 0; i < rows * n; i++) table[i] = random_in(0, 999);
  for (size_t r = 0; r < rows; r++) query[r] = random_in(0, 99);
  for (size_t c = 0; c < n; c++) series[c] = random_in(0, 99);
}

RUN(n) {
  warp(table, query, series, rows, n);
  return 0;
}
