// A box blur whose window sum gains one pixel and loses one.
// tier: idiom
// capability: scans
#include "kernel.h"

KERNEL void blur(uint8_t* restrict out, const uint8_t* in, int width, int scale, int n) {
  int sum = 0;
  for (int k = 0; k < width; k++) sum += in[k];
  for (int x = 0; x < n; x++) {
    out[x] = sum * scale >> 16;
    sum += in[x + width] - in[x];
  }
}

static uint8_t *out, *in;
static int width;

PREPARE(n) {
  width = is_timed(n) ? 9 : random_in(1, 20);
  out = NEW(uint8_t, n);
  in = NEW(uint8_t, n + width);
  for (size_t i = 0; i < n + width; i++) in[i] = random_bits();
}

RUN(n) {
  blur(out, in, width, 65536 / width, n);
  return 0;
}
