// A median filter over the interior of a row.
// tier: core
#include "kernel.h"

KERNEL void despeckle(uint8_t* restrict out, const uint8_t* in, size_t n) {
  for (size_t i = 1; i + 1 < n; i++) {
    uint8_t x = in[i - 1], y = in[i], z = in[i + 1];
    out[i] = x > y ? (y > z ? y : x > z ? z : x) : (x > z ? x : y > z ? z : y);
  }
}

static uint8_t* out;
static uint8_t* in;

PREPARE(n) {
  out = NEW(uint8_t, n);
  in = NEW(uint8_t, n);
  for (size_t i = 0; i < n; i++) in[i] = random_bits();
}

RUN(n) { despeckle(out, in, n); return 0; }
