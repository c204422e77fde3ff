// Floating-point counters under fast-math, in a search and in a ramp that may start at a NaN.
// DEFINE: %{compile} = %clang -O2 -ffast-math -fpass-plugin=%plugin %s -o %t
// RUN: %{compile} -mllvm -vplan-options=verify-each && %t
// RUN: %{compile} -march=native -mllvm -vplan-options=check,force-vf=4,force-outer -Rpass=vplan 2>&1 \
// RUN:   | FileCheck %s && %t
// RUN: %{compile} --target=x86_64-linux-gnu -march=x86-64-v3 -c -mllvm -vplan-options=verify-each
// RUN: %{compile} --target=x86_64-linux-gnu -march=znver5 -c -mllvm -vplan-options=verify-each

__attribute__((noinline)) int first_drop(const float* samples, int n) {
  float tolerance = 1, last = samples[0];
  int i;
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (i = 1; i < n; ++i) {
    if (samples[i] + tolerance < last) break;
    last = samples[i];
    tolerance += 1;
  }
  return i;
}

void ramp(double* out, int n, double x, double step) {
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (int i = 0; i < n; ++i) {
    out[i] = x;
    x -= step;
  }
}

int main(void) {
  float samples[100] = {0};
  samples[70] = -500;
  return first_drop(samples, 100) != 70;
}
