// Walks each sample down a tree whose leaves lie at different depths.
// tier: outer
// capability: nests
#include "kernel.h"

KERNEL void predict(int32_t* restrict leaves, const float* features, const float* thresholds,
                    const int32_t* children, int n) {
  for (int i = 0; i < n; i++) {
    int32_t node = 0;
    while (children[node]) node = children[node] + (features[i] > thresholds[node]);
    leaves[i] = node;
  }
}

static int32_t *leaves, *children;
static float *features, *thresholds;

PREPARE(n) {
  enum { kNodes = 127 };
  leaves = NEW(int32_t, n);
  features = NEW(float, n);
  children = NEW(int32_t, kNodes);
  thresholds = NEW(float, kNodes);
  for (size_t i = 0; i < n; i++) features[i] = random_in(0, 999);
  for (int node = 0; node < kNodes / 2; node++) {
    children[node] = node < 7 || random_in(0, 5) ? 2 * node + 1 : 0;
    thresholds[node] = random_in(200, 800);
  }
}

RUN(n) {
  predict(leaves, features, thresholds, children, n);
  return 0;
}
