// The deepest fall from a running peak: a reduction of a maximum scan.
// tier: idiom
// capability: scans
#include "kernel.h"

KERNEL int32_t drawdown(const int32_t* prices, int n) {
  int32_t peak = 0, deepest = 0;
  for (int i = 0; i < n; i++) {
    peak = prices[i] > peak ? prices[i] : peak;
    if (peak - prices[i] > deepest) deepest = peak - prices[i];
  }
  return deepest;
}

static int32_t* prices;

PREPARE(n) {
  prices = NEW(int32_t, n);
  int32_t price = 1000000;
  for (size_t i = 0; i < n; i++) prices[i] = price += random_in(-50, 51);
}

RUN(n) { return drawdown(prices, n); }
