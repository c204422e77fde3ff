// A limit that was lowered to the length of a row is not the end of the loop.
// target: v3
// options: verify-each
#include "inputs.h"

KERNEL void clamped(uint8_t* out, const uint8_t* in, long pitch, int last, int w, int h) {
  for (int y = 0; y < h; y++, out += pitch, in += pitch)
    for (int x = 0; x < w; x++) out[x] = in[x < last ? x : last] + 1;
}

KERNEL void with_next(uint8_t* out, const uint8_t* in, long pitch, int w, int h) {
  for (int y = 0; y < h; y++, out += pitch, in += pitch) {
    for (int x = 0; x < w; x++) {
      uint8_t value = in[x];
      if (value & 1) value += in[x + 1];
      out[x] = value;
    }
  }
}

enum { kPitch = 32, kRows = 4, kSize = kPitch * kRows };
static uint8_t *first, *second, *in;

PREPARE(n) {
  first = INTEGERS(uint8_t, kSize), second = INTEGERS(uint8_t, kSize);
  in = INTEGERS(uint8_t, kSize);
}

UNOPTIMIZED RUN(n) {
  clamped(first, in, kPitch, 4 << n % 3, n % 23, kRows);
  with_next(second, in, kPitch, n % 23, kRows);
  return 0;
}
