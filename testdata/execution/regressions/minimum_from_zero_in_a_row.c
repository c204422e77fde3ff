// A row that runs as one vector showed LLVM a minimum with a constant zero, whose sign it gets wrong.
// target: neon
// options: verify-each
// flags: -O3 -fno-math-errno
#include "inputs.h"

KERNEL uint64_t loop(float* a0, float* a1, float* a2, float* a3, uint64_t n, uint64_t m, uint64_t p, uint64_t w) {
  uint64_t result = 0; float t = 0;
  for (uint64_t i = 0; i < n; i++) {
    for (uint64_t j = i + 1; j < m; j++) {
      t = 0;
      for (uint64_t k = i + 1; k < p; k++) {
        t = ((float)a1[(i) * w + k] - a2[i]) * (float)a3[(j) * w + k] < t ? ((float)a1[(i) * w + k] - a2[i]) * (float)a3[(j) * w + k] : t;
      }
      a0[(i) * w + j] = t;
    }
  }
  KEEP_REAL(result, t);

  return result;
}

static struct inputs { float* a0; float* a1; float* a2; float* a3; uint64_t n; uint64_t m; uint64_t p; uint64_t w; uint64_t l; } in;
PREPARE(n) {
  if (n > 130) n = 130;
  in.n = n, in.m = random_in(0, 20), in.p = random_in(0, n > 70 ? 9 : 20);
  if (one_in(3)) in.n = in.m, in.m = n; else if (one_in(2)) in.n = in.p, in.p = n;
  in.l = (n > 20 ? n : 20) + 4;
  in.w = one_in(10) ? random_in(0, in.l) : in.l + random_in(0, 3);
  size_t span = in.n + 12;
  in.a0 = REALS(float, (in.l + 4) * (in.l + 4) + 1000) + 160;
  in.a1 = REALS(float, (in.l + 4) * (in.l + 4) + 1000) + 160;
  in.a2 = REALS(float, 2 * (in.l + 4) + 1000) + 160;
  in.a3 = REALS(float, (in.l + 4) * (in.l + 4) + 1000) + 160;
}
UNOPTIMIZED RUN(n) { return loop(in.a0, in.a1, in.a2, in.a3, in.n, in.m, in.p, in.w); }
