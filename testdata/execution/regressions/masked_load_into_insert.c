// A masked load is selected beside a shuffle, which the backend turns into a masked `vinsert`.
// target: icelake-server-512
// options: force-vf=4,verify-each
// flags: -O2 -fno-math-errno -mllvm -unroll-runtime=false
#include "inputs.h"

KERNEL uint64_t loop(int32_t* restrict a0, int32_t* a1, int32_t* a2, int32_t* restrict a4, uint64_t n) {
  uint64_t i = 0;
  for (i = 0; i <= n; i++) {
    a0[3 * i + 1] = 1;
    a4[i] = ((a1[3 * i + 1] < 1) ? a2[i] : a0[3 * i + 2]);
  }
  return 0;
}

static struct inputs { int32_t* a0; int32_t* a1; int32_t* a2; int32_t* a4; uint64_t n; } in;
PREPARE(n) {
  in.n = n;
  size_t span = in.n + 12;
  in.a0 = INTEGERS(int32_t, 3 * span + 610) + 160;
  in.a1 = INTEGERS(int32_t, 3 * span + 610) + 160;
  in.a2 = INTEGERS(int32_t, span + 610) + 160;
  in.a4 = INTEGERS(int32_t, span + 610) + 160;
}
UNOPTIMIZED RUN(n) { return loop(in.a0, in.a1, in.a2, in.a4, in.n); }
