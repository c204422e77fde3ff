// A value that is used after the loop lies behind an exit that a pass has added.
// target: sandybridge
// options: verify-each
// flags: -O3 -fno-math-errno -mllvm -unroll-runtime=false
#include "inputs.h"

KERNEL uint64_t loop(uint8_t* restrict a0, int32_t n, uint32_t k1) {
  uint64_t result = 0; int32_t i = 0; uint32_t v1 = k1 % 100u;
  for (i = 0; i < n; i++) {
    v1 = (v1 + 1) & 127u;
    a0[v1] ^= 1;
  }
  KEEP(result, v1);
  return result;
}

static struct inputs { uint8_t* a0; int32_t n; uint32_t k1; } in;
PREPARE(n) {
  in.n = n;
  in.k1 = random_in(0, 300);
  size_t span = in.n + 12;
  in.a0 = INTEGERS(uint8_t, span + 610) + 160;
}
UNOPTIMIZED RUN(n) { return loop(in.a0, in.n, in.k1); }
