// Splits keys into two outputs without a branch, as in a quicksort step.
// tier: idiom
// capability: conditional counters
#include "kernel.h"

KERNEL size_t partition(int64_t* restrict low, int64_t* restrict high, const int64_t* keys,
                        int64_t pivot, size_t n) {
  size_t lows = 0, highs = 0;
  for (size_t i = 0; i < n; i++) {
    int below = keys[i] < pivot;
    low[lows] = high[highs] = keys[i];
    lows += below;
    highs += !below;
  }
  return lows;
}

static int64_t *low, *high, *keys;

PREPARE(n) {
  low = NEW(int64_t, n);
  high = NEW(int64_t, n);
  keys = NEW(int64_t, n);
  for (size_t i = 0; i < n; i++) keys[i] = random_bits();
}

RUN(n) { return partition(low, high, keys, 0, n); }
