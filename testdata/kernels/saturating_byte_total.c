// Adds packet sizes into a counter that sticks at its maximum.
// tier: idiom
// capability: closed forms
#include "kernel.h"

KERNEL uint32_t count_bytes(uint32_t total, const uint16_t* sizes, size_t n) {
  for (size_t i = 0; i < n; i++) {
    uint32_t sum = total + sizes[i];
    total = sum < total ? UINT32_MAX : sum;
  }
  return total;
}

static uint16_t* sizes;
static uint32_t start;

PREPARE(n) {
  sizes = NEW(uint16_t, n);
  start = n % 2 ? 5 : UINT32_MAX - 700 * n;
  for (size_t i = 0; i < n; i++) sizes[i] = random_in(0, 1500);
}

RUN(n) { return count_bytes(start, sizes, n); }
