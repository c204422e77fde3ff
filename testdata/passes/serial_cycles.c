// Cycles that stay scalar and in order, inside a vector loop.
//
// DEFINE: %{run} = %vplan-opt %s --check --options=verify-each,force-vf=8
// DEFINE: %{check} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off 2>&1 | FileCheck %s
// RUN: %{run},force-uf=2,tail=epilogue %{check}
// RUN: %{run},force-uf=1,tail=fold %{check}

float filter(float* restrict b, const float* a, float level, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}serial cycle
  for (int i = 0; i < n; i++) b[i] = level = 0.5f * level + 1 / a[i];
  return level;
}

unsigned mix(const unsigned* a, unsigned h, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}serial cycle
  for (int i = 0; i < n; i++) h = (h << 5 | h >> 27) + (a[i] ^ a[i] >> 15) * 0x2C1B3C6D;
  return h;
}

float pair(float* restrict b, const float* a, float x, float v, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}serial cycle
  for (int i = 0; i < n; i++) {
    v += 1 / a[i] - x;
    b[i] = x;
    x += v;
  }
  return v;
}

void two_back(float* restrict b, const float* a, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}forwarded store, serial cycle
  for (long i = 2; i < n; i++) b[i] = b[i - 1] - b[i - 2] + 1 / a[i];
}

// There is no work around this one.
unsigned alone(const unsigned* a, unsigned h, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}not vectorized: {{.*}}previous iteration
  for (int i = 0; i < n; i++) h = (h ^ a[i]) * 16777619;
  return h;
}

// CHECK: loops checked, 0 not checked
