// The last value of a loop with a folded tail and two parts, each narrower than
// an SVE register. Clang 22 returns the wrong lane.
// target: sve2
// options: force-vf=2,force-uf=2,tail=fold
#include "inputs.h"

KERNEL int32_t reverse(int32_t* restrict out, const int32_t* end, uint32_t n) {
  int32_t last = -1;
  for (uint32_t i = 0; i < n; i++) {
    out[i] = end[-(long)i];
    last = out[i] >> 20;
  }
  return last;
}

static int32_t *out, *in;

PREPARE(n) {
  out = NEW(int32_t, n);
  in = INTEGERS_IN(int32_t, n + 1, INT32_MIN, INT32_MAX);
}

RUN(n) { return reverse(out, in + n, n); }
