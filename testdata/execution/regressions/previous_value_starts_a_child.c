// A value of the previous iteration started the child loop that computes its next one.
// target: v3
// options: force-vf=2,force-uf=2,portable,force-outer,verify-each
// flags: -fno-math-errno
#include "inputs.h"

KERNEL uint64_t loop(uint64_t* a1, uint64_t* a6, uint64_t n, int32_t m, int32_t w) {
  uint64_t result = 0;
  uint64_t i = 0;
  int32_t v2 = 0;
  uint64_t v3 = 0;
  uint32_t v4 = 0;
  uint64_t v6 = 16ul;
  for (i = 2; i + 1 < n; i++) {
    for (v2 = 0; v2 < m; v2++) {
      for (v4 = 0; v4 < 13; v4++) {
        v6 = v3;
      }
      a6[v2 * w + i] = v6;
      v3 = a1[2 * i];
    }
  }
  return result;
}

static struct {
  uint64_t* a1;
  uint64_t* a6;
  uint64_t n;
  int32_t m;
  int32_t w;
} in;

PREPARE(n) {
  in.n = n, in.m = random_in(0, 9);
  if (one_in(6)) in.n = in.m, in.m = n;
  in.w = one_in(8) ? random_in(0, in.n) : in.n + random_in(0, 3);
  size_t span = in.n + 12;
  in.a1 = INTEGERS(uint64_t, (2) * span + 610) + 160;
  in.a6 = INTEGERS(uint64_t, (1 + in.m + 16) * span + 610) + 160;
}

UNOPTIMIZED RUN(n) {
  return loop(in.a1, in.a6, in.n, in.m, in.w);
}
