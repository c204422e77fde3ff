// Narrowing took a cast off a serial cycle, so it ran before the cycle had its lanes.
// target: v3
// options: verify-each
// flags: -fno-math-errno
#include "inputs.h"

KERNEL uint64_t loop(int8_t* a1, int32_t n, int8_t k1, double k3) {
  uint64_t result = 0;
  int32_t i = 0;
  int8_t v1 = 0;
  int8_t v2 = k1;
  double v4 = k3;
  for (i = n; i-- > 0; (void)0) {
    v1 = (int8_t)(uint32_t)__builtin_popcount((uint32_t)a1[3 * i]);
    v4 = v1 <= v2 ? 1.0 : v4;
    v2 = v1 <= v2 ? v1 : v2;
  }
  KEEP_REAL(result, v4);
  return result;
}

static struct {
  int8_t* a1;
  int32_t n;
  int8_t k1;
  double k3;
} in;

PREPARE(n) {
  in.n = n;
  in.k1 = random_integer(1);
  in.k3 = random_real();
  size_t span = in.n + 12;
  in.a1 = INTEGERS(int8_t, (3) * span + 610) + 160;
}

UNOPTIMIZED RUN(n) {
  return loop(in.a1, in.n, in.k1, in.k3);
}
