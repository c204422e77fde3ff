// `-fveclib` turns math calls into glibc's vector functions.
// REQUIRES: x86_64
// DEFINE: %{compile} = %clang -O2 -fveclib=libmvec -fno-math-errno -fpass-plugin=%plugin %s
// RUN: %{compile} -march=x86-64 -S -o - | FileCheck %s --check-prefix=SSE \
// RUN:   --implicit-check-not='call{{.*}}_ZGVd'
// RUN: %{compile} -march=x86-64-v3 -S -o - | FileCheck %s --check-prefix=AVX
// RUN: %{compile} -march=znver5 -S -o - | FileCheck %s --check-prefix=AVX
// RUN: %{compile} -march=native -lmvec -lm -o %t && %t
// Sixteen lanes take four calls.
// RUN: %{compile} -mllvm -vplan-options=force-vf=16,tail=fold -lmvec -lm -o %t && %t

#include <math.h>

#define KERNEL __attribute__((noinline))

// SSE-LABEL: waves:
// SSE: call{{.*}} _ZGVbN4v_sinf
// AVX-LABEL: waves:
// AVX: call{{.*}} _ZGV{{dN8|eN16}}v_sinf
KERNEL void waves(float* out, const float* in, int n) {
  for (int i = 0; i < n; i++) out[i] = sinf(in[i]) + sqrtf(in[i]);
}

// SSE-LABEL: powers:
// SSE: call{{.*}} _ZGVbN2vv_pow
// AVX-LABEL: powers:
// AVX: call{{.*}} _ZGV{{dN4|eN8}}vv_pow
KERNEL void powers(double* out, const float* in, double exponent, int n) {
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++) out[i] = in[i] > 2 ? pow(in[i], exponent) : 0;
}

#pragma clang optimize off
int main(void) {
  float in[77], wave[77];
  double power[77];
  for (int i = 0; i < 77; i++) in[i] = i * 0.125f;
  waves(wave, in, 77);
  powers(power, in, 1.5, 77);
  for (int i = 0; i < 77; i++) {
    if (!(fabsf(wave[i] - (sinf(in[i]) + sqrtf(in[i]))) < 1e-5f)) return 1;
    if (!(fabs(power[i] - (in[i] > 2 ? pow(in[i], 1.5) : 0)) < 1e-12)) return 2;
  }
}
