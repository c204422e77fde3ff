// Assigns each feature value to a quantile bin by binary search.
// tier: outer
#include "kernel.h"

KERNEL void bucketize(int* restrict bins, const float* values, const float* edges, int edge_count,
                      size_t n) {
  for (size_t i = 0; i < n; i++) {
    int low = 0, high = edge_count;
    while (low < high) {
      int middle = (low + high) / 2;
      if (edges[middle] <= values[i])
        low = middle + 1;
      else
        high = middle;
    }
    bins[i] = low;
  }
}

static float *values, *edges;
static int *bins, edge_count;

PREPARE(n) {
  edge_count = is_timed(n) ? 1000 : random_in(0, 200);
  values = NEW(float, n);
  edges = NEW(float, edge_count);
  bins = NEW(int, n);
  float edge = 0;
  for (int i = 0; i < edge_count; i++) edges[i] = edge += random_in(1, 9);
  for (size_t i = 0; i < n; i++) values[i] = random_in(-10, (int)edge + 10);
}

RUN(n) {
  bucketize(bins, values, edges, edge_count, n);
  return 0;
}
