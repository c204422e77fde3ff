// LLVM 22 dropped the move of a reversed mask to its register, where the mask was also read as an
// integer and a gather then used it up. The gather read lanes that were off.
// target: native
// options: force-vf=8,force-uf=3,tail=epilogue,verify-each,force
// flags: -fno-math-errno
#include "inputs.h"

KERNEL uint64_t loop(float* a0, float* a1, uint32_t* restrict a2, uint64_t n, float k2, int32_t k3,
                     int32_t k4, int32_t k5, float k6) {
  uint64_t result = 0;
  uint64_t i = 0;
  uint32_t v1 = 0u;
  int32_t v2 = k3;
  for (i = n; i-- > 0; (void)0) {
    if ((a0[i] >= k2)) {
      if ((a1[i] < a1[i])) v2 = i;
      if ((k4 != 0)) {
        a0[i] = (float)v1;
      }
    } else {
      a2[(int)i * k5] =
          (uint32_t)((((v1 != a2[(int)i * k5]) ? (float)v1 : (-0.3f)) + k6) >= 0 &&
                             (((v1 != a2[(int)i * k5]) ? (float)v1 : (-0.3f)) + k6) <= 1000000
                         ? (uint32_t)(((v1 != a2[(int)i * k5]) ? (float)v1 : (-0.3f)) + k6)
                         : 0);
    }
  }
  KEEP(result, v1);
  KEEP(result, v2);
  return result;
}

static struct {
  float* a0;
  float* a1;
  uint32_t* a2;
  uint64_t n;
  float k2;
  int32_t k3;
  int32_t k4;
  int32_t k5;
  float k6;
} in;

PREPARE(n) {
  in.n = n;
  in.k2 = random_real();
  in.k3 = random_integer(4);
  in.k4 = random_in(0, 1);
  in.k5 = one_in(3) ? random_in(-1, 3) : 1;
  in.k6 = random_real();
  size_t span = in.n + 12;
  in.a0 = REALS(float, (1) * span + 610) + 160;
  in.a1 = REALS(float, (1) * span + 610) + 160;
  if (one_in(4)) in.a1 = (float*)in.a0 + random_distance();
  in.a2 = INTEGERS(uint32_t, (4) * span + 610) + 1 * span + 160;
}

UNOPTIMIZED RUN(n) { return loop(in.a0, in.a1, in.a2, in.n, in.k2, in.k3, in.k4, in.k5, in.k6); }
