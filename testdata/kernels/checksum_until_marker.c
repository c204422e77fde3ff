// Sums words up to an end marker or an invalid word; each exit has its own
// result.
// tier: idiom
// capability: early exits
#include "kernel.h"

KERNEL int64_t checksum(const uint32_t* words, uint32_t marker, size_t n) {
  uint32_t sum = 0;
  for (size_t i = 0; i < n; i++) {
    if (words[i] >> 31) return -(int64_t)i - 1;
    sum += words[i];
    if (words[i] == marker) break;
  }
  return sum;
}

static uint32_t* words;

PREPARE(n) {
  words = NEW(uint32_t, n);
  for (size_t i = 0; i < n; i++) words[i] = random_in(8, INT32_MAX);
  if (n % 3) words[n - 1 - random_in(0, n / 16)] = n % 3 == 1 ? 7 : UINT32_MAX;
}

RUN(n) { return checksum(words, 7, n); }
