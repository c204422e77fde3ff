// Replaces each escape code of a packed column with the next exception.
// tier: idiom
// capability: conditional counters
#include "kernel.h"

KERNEL const uint32_t* unpack(uint32_t* restrict out, const uint8_t* codes,
                              const uint32_t* exceptions, uint32_t base, int n) {
  for (int i = 0; i < n; i++) {
    uint32_t value = base + codes[i];
    if (codes[i] == 255) value = *exceptions++;
    out[i] = value;
  }
  return exceptions;
}

static uint32_t *out, *exceptions;
static uint8_t* codes;

PREPARE(n) {
  out = NEW(uint32_t, n);
  codes = NEW(uint8_t, n);
  exceptions = NEW(uint32_t, n);
  for (size_t i = 0; i < n; i++) {
    codes[i] = random_in(0, 4) ? random_in(0, 254) : 255;
    exceptions[i] = random_bits();
  }
}

RUN(n) { return unpack(out, codes, exceptions, 1000, n) - exceptions; }
