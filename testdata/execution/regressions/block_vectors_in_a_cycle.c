// Two vectors of a block each needed a lane of the other.
// target: neon
// options: force,verify-each
// flags: -O3 -fno-math-errno
#include "inputs.h"

KERNEL uint64_t loop(uint64_t* a0, uint64_t* a1, uint8_t* a2, uint64_t w) {
  uint64_t t = 0;
  for (uint64_t i = 0; i < 19; i++) {
    t = (uint64_t)a2[i];
    for (uint64_t k = 0; k < i; k++) t -= (uint64_t)a1[(i) * w + k] * a0[k];
    a0[i] = (uint64_t)t;
  }

  return 0;
}

static struct inputs { uint64_t* a0; uint64_t* a1; uint8_t* a2; uint64_t n; uint64_t m; uint64_t p; uint64_t w; uint64_t l; } in;
PREPARE(n) {
  if (n > 130) n = 130;
  in.n = n, in.m = random_in(0, 20), in.p = random_in(0, n > 70 ? 9 : 20);
  if (one_in(3)) in.n = in.m, in.m = n; else if (one_in(2)) in.n = in.p, in.p = n;
  in.l = (n > 20 ? n : 20) + 4;
  in.w = one_in(10) ? random_in(0, in.l) : in.l + random_in(0, 3);
  size_t span = in.n + 12;
  in.a0 = INTEGERS(uint64_t, 2 * 160 + 1000) + 160;
  in.a1 = INTEGERS(uint64_t, (in.l + 4) * (in.l + 4) + 1000) + 160;
  in.a2 = INTEGERS(uint8_t, 2 * (in.l + 4) + 1000) + 160;
}
UNOPTIMIZED RUN(n) { return loop(in.a0, in.a1, in.a2, in.w); }
