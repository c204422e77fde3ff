// A load of a divided index is cloned to after the loop, where it is a plain load.
// target: v2
// options: verify-each
// flags: -O2 -fno-math-errno -mllvm -unroll-runtime=false
#include "inputs.h"

KERNEL uint64_t loop(const uint64_t* restrict a0, uint64_t n) {
  uint64_t result = 0; uint64_t i = 0; uint64_t v1 = 1; uint32_t v2 = 1; int32_t v3 = 0;
  uint32_t v4 = 0;
  for (i = 0; i < n; i++) {
    v3 = a0[(i >> 1)] < v1;
    v1 = v1 < a0[(i >> 1)] ? v1 : a0[(i >> 1)];
    v4 = v1;
    v2 = v3 ? v4 : v2;
  }
  KEEP(result, v2);
  return result;
}

static struct inputs { uint64_t* a0; uint64_t n; } in;
PREPARE(n) {
  in.n = n;
  size_t span = in.n + 12;
  in.a0 = INTEGERS_IN(uint64_t, span + 610, 0, 1000) + 160;
}
UNOPTIMIZED RUN(n) { return loop(in.a0, in.n); }
