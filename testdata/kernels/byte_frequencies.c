// Counts each byte value, the first step of an entropy coder.
// tier: idiom
// capability: histograms
#include "kernel.h"

KERNEL void count(uint32_t* restrict frequencies, const uint8_t* first, const uint8_t* last) {
  while (first != last) ++frequencies[*first++];
}

static uint32_t* frequencies;
static uint8_t* bytes;

PREPARE(n) {
  frequencies = NEW(uint32_t, 256);
  bytes = NEW(uint8_t, n);
  for (size_t i = 0; i < n; i++) bytes[i] = random_in(0, 255) >> random_in(0, 6);
}

RUN(n) {
  count(frequencies, bytes, bytes + n);
  return 0;
}
