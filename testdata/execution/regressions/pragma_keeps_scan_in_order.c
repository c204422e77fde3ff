// A pragma let a floating-point scan through memory be reordered.
// target: v3
// options: force-vf=16,force-uf=2,tail=folded-epilogue,verify-each
// flags: -fno-math-errno
#include "inputs.h"

KERNEL uint64_t loop(float* restrict a0, float* restrict a1, uint64_t n, int32_t k3) {
  uint64_t result = 0;
  uint64_t i = 0;
  #pragma clang loop vectorize(enable)
  for (i = 0; i < n; i++) {
    a0[(int)i * k3 + 5] = (a0[(int)i * k3] + a1[i + 8]);
  }
  return result;
}

static struct {
  float* a0;
  float* a1;
  uint64_t n;
  int32_t m;
  int32_t w;
  int32_t k3;
} in;

PREPARE(n) {
  in.n = n, in.m = random_in(0, 9);
  if (one_in(6)) in.n = in.m, in.m = n;
  in.w = one_in(8) ? random_in(0, in.n) : in.n + random_in(0, 3);
  in.k3 = one_in(3) ? random_in(-1, 3) : 1;
  size_t span = in.n + 12;
  in.a0 = REALS(float, (4) * span + 610) + 1 * span + 160;
  in.a1 = REALS(float, (1) * span + 610) + 160;
}

UNOPTIMIZED RUN(n) {
  return loop(in.a0, in.a1, in.n, in.k3);
}
