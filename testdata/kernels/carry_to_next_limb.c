// Stores a carry that the next iteration loads, though no carry depends on
// another.
// tier: idiom
// capability: dependences
#include "kernel.h"

KERNEL void scale(uint32_t* restrict limbs, uint32_t* restrict carries, const uint32_t* in,
                  uint32_t factor, size_t n) {
  for (size_t i = 0; i < n; i++) {
    uint64_t product = (uint64_t)in[i] * factor;
    carries[i + 1] = product >> 32;
    limbs[i] = (uint32_t)product + carries[i];
  }
}

static uint32_t *limbs, *carries, *in;

PREPARE(n) {
  limbs = NEW(uint32_t, n);
  carries = NEW(uint32_t, n + 1);
  in = NEW(uint32_t, n);
  carries[0] = 17;
  for (size_t i = 0; i < n; i++) in[i] = random_bits();
}

RUN(n) {
  scale(limbs, carries, in, 1000000007, n);
  return 0;
}
