// Packs float comparisons into bytes, most significant bit first.
// tier: idiom
// capability: closed forms
#include "kernel.h"

KERNEL void threshold(uint8_t* restrict bits, const float* gray, float level, unsigned n) {
  for (unsigned x = 0; x < n; x++)
    if (gray[x] >= level) bits[x >> 3] |= 0x80 >> (x & 7);
}

static uint8_t* bits;
static float* gray;

PREPARE(n) {
  bits = NEW(uint8_t, (n + 7) / 8);
  gray = NEW(float, n);
  for (size_t i = 0; i < n; i++) gray[i] = random_in(0, 255) / 255.0f;
}

RUN(n) {
  threshold(bits, gray, 0.5f, n);
  return 0;
}
