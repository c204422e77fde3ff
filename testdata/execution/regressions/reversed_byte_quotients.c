// With AVX2, LLVM 22 makes zero of a product whose factor is a shuffle of fewer than 16 bytes that
// were divided by a constant.
// target: v3
// options: force-vf=8,force-uf=1
#include "inputs.h"

#define DIVIDE(name, type, expression)                                                   \
  KERNEL void name(type* restrict out, const type* down, const type* up, size_t n) {     \
    for (size_t i = 0; i < n; i++) {                                                     \
      const type x = down[n - 1 - i];                                                    \
      out[i] = (type)(expression) * up[i];                                               \
    }                                                                                    \
  }

DIVIDE(signed_remainder, int8_t, x % 3)
DIVIDE(signed_quotient, int8_t, x / -7)
DIVIDE(remainder_of_large, int8_t, x % 127)
DIVIDE(unsigned_remainder, uint8_t, x % 10)
DIVIDE(unsigned_quotient, uint8_t, x / 7)

static int8_t *out, *down, *up;

PREPARE(n) {
  out = INTEGERS(int8_t, 5 * n);
  down = INTEGERS(int8_t, n);
  up = INTEGERS(int8_t, n);
}

RUN(n) {
  signed_remainder(out, down, up, n);
  signed_quotient(out + n, down, up, n);
  remainder_of_large(out + 2 * n, down, up, n);
  unsigned_remainder((uint8_t*)out + 3 * n, (uint8_t*)down, (uint8_t*)up, n);
  unsigned_quotient((uint8_t*)out + 4 * n, (uint8_t*)down, (uint8_t*)up, n);
  return 0;
}
