// An exit depends on a load that is shared by two iterations, and that also looks like a look-up.
// target: sve2
// options: verify-each
// flags: -O3 -fno-math-errno
#include "inputs.h"

KERNEL uint64_t loop(uint8_t* restrict a0) {
  uint64_t result = 0; int64_t i = 0;
  for (i = 0; i < 100; i++) {
    if ((a0[(i + 2) / 2] & 31) == 21) break;
  }
  KEEP(result, i);
  return result;
}

static struct inputs { uint8_t* a0; int64_t n; } in;
PREPARE(n) {
  in.n = n;
  size_t span = in.n + 260;
  in.a0 = INTEGERS(uint8_t, span + 610) + 160;
}
UNOPTIMIZED RUN(n) { return loop(in.a0); }
