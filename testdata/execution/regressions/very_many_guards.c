// The SLP vectorizer makes invalid IR of a conjunction of so many guards.
// target: haswell
// options: force-outer,verify-each
// flags: -O3 -fno-math-errno -mllvm -unroll-runtime=false
#include "inputs.h"

KERNEL uint64_t loop(float* a0, float* a1, float* a2, float* a3, float* a4, int32_t* a5, float* a6, float* a7, float* a8, float* a10, float* a11, const int32_t* a12, int32_t n, int32_t m, int32_t w, float k4, int32_t k5, float k6, int32_t k7, float k8, float k9) {
  int32_t i = 0; float v1 = 0; uint64_t v2 = 0; float v3 = k9; uint64_t v4 = 0;
  for (i = 0; i != n; i++) {
    v1 = 1.0f;
    a3[i] = 1.0f;
    if ((a0[2 * i] > k4)) {
      a4[(long)i * k5] = (a1[(long)n - (long)i] + (a3[i] > a1[(long)n - (long)i] ? a3[i] : a1[(long)n - (long)i]));
    } else {
      switch (a5[i] & 7) {
        case 7:
        case 3:
        v1 = ((a1[(long)n - (long)i] <= 100.0f) ? a2[i] : a2[i]);
        break;
        case 4:
        a6[(int)i + k7] += ((a0[2 * i] / (float)i) <= (a0[2 * i + 1] - k6) ? (a0[2 * i] / (float)i) : (a0[2 * i + 1] - k6));
        v1 = (a0[2 * i] * a3[i]);
        break;
        case 2:
        v1 = a2[i];
        break;
        default:
        break;
      }
    }
    a7[i] = v1;
    if (((a12[5 * i + 2] & 3) != 0)) {
      v3 = k9;
      for (v2 = 0; v2 < m; v2++) {
        for (v4 = 0; v4 < 12; v4++) {
          a10[(v4 + 1) * w + i + 0] = (a10[v4 * w + i] * a0[2 * i + 1]);
        }
        a8[i * m + v2] = ((fmaxf((a0[2 * i + 1] - k8), 3.25f) + 0) + v1);
        v3 += ((v1 - a2[i]) * a0[2 * i]);
      }
      a11[3 * i] = v3;
    }
  }
  return 0;
}

static struct inputs { float* a0; float* a1; float* a2; float* a3; float* a4; int32_t* a5; float* a6; float* a7; float* a8; float* a10; float* a11; int32_t* a12; int32_t n; int32_t m; int32_t w; float k4; int32_t k5; float k6; int32_t k7; float k8; float k9; } in;
PREPARE(n) {
  in.n = n, in.m = random_in(0, 9);
  if (one_in(6)) in.n = in.m, in.m = n;
  in.w = one_in(8) ? random_in(0, in.n) : in.n + random_in(0, 3);
  in.k4 = random_real(); in.k5 = one_in(3) ? random_in(-1, 3) : 1; in.k6 = random_real();
  in.k7 = random_distance(); in.k8 = random_real(); in.k9 = random_real();
  size_t span = in.n + 12;
  in.a0 = REALS(float, (in.m + 20) * span + 610) + 1 * span + 160;
  in.a1 = REALS(float, 2 * span + 610) + 1 * span + 160;
  if (one_in(4)) in.a1 = (float*)in.a0 + random_distance();
  in.a2 = REALS(float, span + 610) + 160;
  if (one_in(4)) in.a2 = (float*)in.a0 + random_distance();
  in.a3 = REALS(float, span + 610) + 160;
  if (one_in(4)) in.a3 = (float*)in.a0 + random_distance();
  in.a4 = REALS(float, 4 * span + 610) + 1 * span + 160;
  if (one_in(4)) in.a4 = (float*)in.a0 + random_distance();
  in.a5 = INTEGERS(int32_t, span + 610) + 160;
  in.a6 = REALS(float, span + 610) + 160;
  if (one_in(4)) in.a6 = (float*)in.a0 + random_distance();
  in.a7 = REALS(float, span + 610) + 160;
  if (one_in(4)) in.a7 = (float*)in.a0 + random_distance();
  in.a8 = REALS(float, (in.m + 17) * span + 610) + 160;
  if (one_in(4)) in.a8 = (float*)in.a0 + random_distance();
  in.a10 = REALS(float, (in.m + 17) * span + 610) + 160;
  if (one_in(4)) in.a10 = (float*)in.a0 + random_distance();
  in.a11 = REALS(float, 3 * span + 610) + 160;
  if (one_in(4)) in.a11 = (float*)in.a0 + random_distance();
  in.a12 = INTEGERS_IN(int32_t, 5 * span + 610, -1000, 1000) + 160;
}
UNOPTIMIZED RUN(n) { return loop(in.a0, in.a1, in.a2, in.a3, in.a4, in.a5, in.a6, in.a7, in.a8, in.a10, in.a11, in.a12, in.n, in.m, in.w, in.k4, in.k5, in.k6, in.k7, in.k8, in.k9); }
