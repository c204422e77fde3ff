// The condition of a counter turns out to be constant only once a store is forwarded.
// target: skylake-avx512
// options: verify-each
// flags: -O3 -fno-math-errno -mllvm -unroll-runtime=false
#include "inputs.h"

KERNEL uint64_t loop(int32_t* a0, int32_t* a1, int32_t* a2, int32_t* a3, double* a5, double* a6, int32_t k1) {
  int32_t i = 0; uint32_t v1 = k1; int64_t v2 = 0;
  for (i = 0; i < 64; i++) {
    a0[i] = (int32_t)((uint32_t)a2[i] - (uint32_t)a2[i]);
    a1[i] = 1;
    if (((int32_t)(((uint64_t)a0[i] * (uint64_t)a3[i]) >> 32) < 100)) a5[v1++] = 1.0; else a6[v2++] = 1.0;
  }
  return 0;
}

static struct inputs { int32_t* a0; int32_t* a1; int32_t* a2; int32_t* a3; double* a5; double* a6; int32_t n; int32_t k1; } in;
PREPARE(n) {
  in.n = n;
  in.k1 = random_in(0, 5);
  size_t span = in.n + 260;
  in.a0 = INTEGERS(int32_t, span + 610) + 160;
  in.a1 = INTEGERS(int32_t, 2 * span + 610) + 1 * span + 160;
  in.a2 = INTEGERS(int32_t, span + 610) + 160;
  in.a3 = INTEGERS(int32_t, span + 610) + 160;
  in.a5 = REALS(double, span + 610) + 160;
  in.a6 = REALS(double, span + 610) + 160;
}
UNOPTIMIZED RUN(n) { return loop(in.a0, in.a1, in.a2, in.a3, in.a5, in.a6, in.k1); }
