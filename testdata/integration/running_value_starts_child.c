// An inner loop starts from a scan or a serial value of the loop around it.
// DEFINE: %{compile} = %clang -O2 -fpass-plugin=%plugin %s -o %t
// RUN: %{compile} -mllvm -vplan-options=verify-each && %t
// RUN: %{compile} -march=native -mllvm -vplan-options=check,force-vf=4,force-outer -Rpass=vplan 2>&1 \
// RUN:   | FileCheck %s && %t
// RUN: %{compile} --target=x86_64-linux-gnu -march=x86-64-v3 -c -mllvm -vplan-options=verify-each
// RUN: %{compile} --target=x86_64-linux-gnu -march=znver5 -c -mllvm -vplan-options=verify-each

__attribute__((noinline)) void settle(float* restrict out, const float* gain, int n, float dx) {
  float x = 0;
  // CHECK: vectorized loop
  for (int i = 0; i < n; ++i) {
    float z = x;
    for (int k = 0; k < 200; ++k) z = z * gain[k] + 1;
    out[i] = z;
    x += dx;
  }
}

// A hash from each value of a running sum.
__attribute__((noinline)) void stretch(unsigned* restrict out, const unsigned* key, int n) {
  unsigned seed = 1;
  for (int i = 0; i < n; ++i) {
    unsigned h = seed;
    for (int k = 0; k < 100; ++k) h = (h ^ (h >> 7)) * key[k];
    out[i] = h;
    seed += key[i];
  }
}

int main(void) {
  float gain[200], settled[100];
  unsigned key[200], hashed[100];
  for (int k = 0; k < 200; ++k) gain[k] = key[k] = 1;
  settle(settled, gain, 100, 0.5f);
  stretch(hashed, key, 100);
  for (int i = 0; i < 100; ++i) {
    if (settled[i] != 200 + 0.5f * i || hashed[i] != i + 1U) return 1;
  }
  return 0;
}
