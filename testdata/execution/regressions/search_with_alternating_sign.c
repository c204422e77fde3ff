// A search runs past its limit, and the sign that it hands on must not follow that index.
// target: v2
// options: verify-each
// flags: -O3 -fno-math-errno -mllvm -unroll-runtime=false
#include "inputs.h"

KERNEL uint64_t loop(uint32_t n, int32_t k1) {
  uint64_t result = 0; uint8_t i = 0; float v1 = 0.5f;
  for (i = k1; i != (uint8_t)(k1 + n); i++) {
    if (v1 > 1.0f) break;
    v1 = -v1;
  }
  KEEP_REAL(result, v1);
  return result;
}

static struct inputs { uint32_t n; int32_t k1; } in;
PREPARE(n) {
  in.n = n;
  in.k1 = random_in(0, 255);
}
UNOPTIMIZED RUN(n) { return loop(in.n, in.k1); }
