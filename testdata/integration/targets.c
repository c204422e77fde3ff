// Each target gets its own vectors, memory forms and tails, with no option to ask for them.
// DEFINE: %{compile} = %clang -O2 -ffreestanding -fno-slp-vectorize -fpass-plugin=%plugin -S %s -o -
// RUN: %{compile} --target=x86_64-linux-gnu -march=x86-64 | FileCheck %s --check-prefixes=CHECK,SSE2
// RUN: %{compile} --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: %{compile} --target=x86_64-linux-gnu -march=znver5 | FileCheck %s --check-prefixes=CHECK,AVX512
// RUN: %{compile} --target=aarch64-linux-gnu | FileCheck %s --check-prefixes=CHECK,NEON
// RUN: %{compile} --target=aarch64-linux-gnu -march=armv9-a+sve2 | FileCheck %s --check-prefixes=CHECK,SVE
// RUN: %{compile} --target=riscv64-linux-gnu -march=rv64gcv | FileCheck %s --check-prefixes=CHECK,RVV
// RUN: %{compile} --target=riscv64-linux-gnu -march=rv64gc | not grep vset
// RUN: %{compile} --target=i686-linux-gnu -msse2 -Rpass-missed=vplan 2>&1 | grep '64-bit pointers'

// CHECK-LABEL: saxpy:
// SSE2: mulps
// AVX2: vfmadd{{.*}}ymm
// AVX512: vfmadd{{.*}}zmm
// NEON: fmla v{{[0-9]+}}.4s
// SVE: {{fmla|fmad}} z{{[0-9]+}}.s
// RVV: {{vfmacc|vfmadd}}.vf
void saxpy(float* y, const float* x, float a, long n) {
  for (long i = 0; i < n; i++) y[i] += a * x[i];
}

// CHECK-LABEL: copy_positive:
// AVX2: vpmaskmovd
// AVX512: {%k
// SVE: st1w { z{{[0-9]+}}.s }, p
// RVV: vsetvli {{.*}}, zero, e32
// RVV: vse32.v {{.*}}, v0.t
void copy_positive(int* restrict out, const int* in, long n) {
  for (long i = 0; i < n; i++)
    if (in[i] > 0) out[i] = in[i];
}

// CHECK-LABEL: gray:
// NEON: ld3 { v
// SVE: {{ld3b . z|ld3 . v}}
// RVV: vlseg3e8.v
void gray(unsigned char* restrict out, const unsigned char* rgb, long n) {
  for (long i = 0; i < n; i++) out[i] = (rgb[3 * i] + 2 * rgb[3 * i + 1] + rgb[3 * i + 2]) / 4;
}

// CHECK-LABEL: dot:
// SSE2: pmaddwd
// AVX2: vpmaddwd
// SVE: sdot z
// RVV: {{vwmacc|vwmul}}
int dot(const signed char* a, const signed char* b, long n) {
  int sum = 0;
  for (long i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}
