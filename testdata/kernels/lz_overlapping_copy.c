// Copies an LZ77 match whose source overlaps its destination by a few bytes.
// tier: trap
#include "kernel.h"

KERNEL void copy_match(uint8_t* out, size_t distance, size_t length) {
  const uint8_t* from = out - distance;
  while (length--) *out++ = *from++;
}

static uint8_t* window;
static size_t distance;

PREPARE(n) {
  distance = is_timed(n) ? 3 : random_in(1, 70);
  window = NEW(uint8_t, distance + n);
  for (size_t i = 0; i < distance; i++) window[i] = random_bits();
}

RUN(n) {
  copy_match(window + distance, distance, n);
  return 0;
}
