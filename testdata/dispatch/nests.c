// A nest that is reshaped gets versions as a whole, each with a shape for its own registers.
// DEFINE: %{compile} = %clang --target=x86_64-linux-gnu -O3 -fpass-plugin=%plugin -mllvm -vplan-options=dispatch %s
// RUN: %{compile} -Rpass=vplan -S -o %t.s 2>&1 | grep -c 'reshaped nest (' | grep -x 3
// RUN: FileCheck %s --implicit-check-not=vfmadd < %t.s

// CHECK: multiply.x86_64_v3:
// CHECK: vmulps {{.*}}ymm
// CHECK: multiply.x86_64_v4:
// CHECK: vmulps {{.*}}zmm
void multiply(float* restrict c, const float* a, const float* b, long n) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) {
      float sum = 0;
      for (long k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  }
}
