// Undoes an XOR coding of two interleaved channels: a scan at distance two.
// tier: idiom
// capability: scans
#include "kernel.h"

KERNEL void decode(uint32_t* restrict out, const uint32_t* restrict coded, size_t n) {
  for (size_t i = 0; i < n; i++) out[i + 2] = out[i] ^ coded[i];
}

static uint32_t *out, *coded;

PREPARE(n) {
  out = NEW(uint32_t, n + 2);
  coded = NEW(uint32_t, n);
  out[0] = random_bits();
  out[1] = random_bits();
  for (size_t i = 0; i < n; i++) coded[i] = random_bits();
}

RUN(n) {
  decode(out, coded, n);
  return 0;
}
