// A nest with many loops after unswitching. Their list outgrew its inline storage,
// and was read after it was freed.
// target: v3
// options: force-vf=8,force-uf=1,tail=folded-epilogue,verify-each,force-outer,force
// flags: -fno-math-errno
#include "inputs.h"

KERNEL uint64_t loop(const int32_t* restrict a0, float* restrict a2, float* restrict a5,
                     float* restrict a6, int64_t n, int32_t w, float k3, float k4, int32_t k5) {
  uint64_t result = 0;
  int64_t i = 0;
  int32_t v1 = 0;
  float v2 = 0.5f;
  uint32_t v3 = 0;
  float v4 = k3;
  for (i = 0; i < n; i++) {
    v2 = 1.0f;
    for (v1 = 0; v1 < a0[4 * i]; v1++) {
      if ((a2[-(long)i] >= k4)) {
        v4 = k3;
        for (v3 = 0; v3 < i % 8; v3++) {
          v4 += 1.0f;
        }
        a5[v1 * w + i] = v4;
      }
      v2 = ((v2 * v2) + a2[-(long)i]);
    }
    a6[(long)i * k5] = v2;
  }
  return result;
}

static struct {
  int32_t* a0;
  float* a2;
  float* a5;
  float* a6;
  int64_t n;
  int32_t m;
  int32_t w;
  float k3;
  float k4;
  int32_t k5;
} in;

PREPARE(n) {
  in.n = n, in.m = random_in(0, 9);
  if (one_in(6)) in.n = in.m, in.m = n;
  in.w = one_in(8) ? random_in(0, in.n) : in.n + random_in(0, 3);
  in.k3 = random_real();
  in.k4 = random_real();
  in.k5 = one_in(3) ? random_in(-1, 3) : 1;
  size_t span = in.n + 12;
  in.a0 = INTEGERS_IN(int32_t, (4) * span + 610, 0, 12) + 160;
  in.a2 = REALS(float, (2) * span + 610) + 1 * span + 160;
  in.a5 = REALS(float, (1 + in.m + 16) * span + 610) + 160;
  in.a6 = REALS(float, (4) * span + 610) + 1 * span + 160;
}

UNOPTIMIZED RUN(n) { return loop(in.a0, in.a2, in.a5, in.a6, in.n, in.w, in.k3, in.k4, in.k5); }
