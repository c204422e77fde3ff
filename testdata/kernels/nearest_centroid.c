// The assignment step of k-means: an inner argmin, and an outer count of
// changes.
// tier: outer
// capability: nests
#include "kernel.h"

KERNEL int assign(int32_t* restrict labels, const int32_t* previous, const float* x, const float* y,
                  const float* centres, int k, int n) {
  int changed = 0;
  for (int p = 0; p < n; p++) {
    int label = 0;
    float nearest = INFINITY;
    for (int c = 0; c < k; c++) {
      float dx = x[p] - centres[2 * c], dy = y[p] - centres[2 * c + 1];
      float distance = dx * dx + dy * dy;
      if (distance < nearest) nearest = distance, label = c;
    }
    changed += label != previous[p];
    labels[p] = label;
  }
  return changed;
}

static int32_t *labels, *previous;
static float *x, *y, *centres;
static int k;

PREPARE(n) {
  k = is_timed(n) ? 12 : random_in(0, 16);
  labels = NEW(int32_t, n);
  previous = NEW(int32_t, n);
  x = NEW(float, n);
  y = NEW(float, n);
  centres = NEW(float, 2 * k);
  for (size_t i = 0; i < n; i++) {
    x[i] = random_in(0, 20);
    y[i] = random_in(0, 20);
    previous[i] = random_in(0, 3);
  }
  for (int c = 0; c < 2 * k; c++) centres[c] = random_in(0, 20);
}

RUN(n) { return assign(labels, previous, x, y, centres, k, n); }
