// Rings and borders: the index is a plain counter for a stretch of iterations.
//
// DEFINE: %{run} = %vplan-opt %s --check --options=verify-each,force-vf=8
// DEFINE: %{check} = -- --target=x86_64-linux-gnu -march=x86-64-v3 2>&1 | FileCheck %s
// RUN: %{run},force-uf=2,tail=epilogue %{check}
// RUN: %{run},force-uf=1,tail=scalar %{check}

// A gather or a scatter would serve too, but slowly.
// RUN: %{run} --emit=plan -- --target=x86_64-linux-gnu -march=x86-64-v3 \
// RUN:   | FileCheck %s --check-prefix=PLAN --implicit-check-not=gather --implicit-check-not=scatter
// PLAN: WIDEN store

void masked(float* ring, const float* in, unsigned head, unsigned mask, unsigned n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}in stretches
  for (unsigned i = 0; i < n; i++) ring[(head + i) & mask] = in[i];
}

void remainder_of(short* ring, const short* in, int head, int size, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}side exit
  for (int i = 0; i < n; i++) ring[(head + i) % size] += in[i];
}

int reset(short* ring, const short* in, int at, int size, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}in stretches
  for (int i = 0; i < n; i++) {
    ring[at] += in[i];
    if (++at == size) at = 0;
  }
  return at;
}

void borders(float* restrict out, const float* in, int width) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}in stretches
  for (int x = 0; x < width; x++) out[x] = in[x ? x - 1 : 0] + in[x + 1 < width ? x + 1 : width - 1];
}

void window(int* restrict out, const int* in, int width, int radius) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}outer loop{{.*}}in stretches
  for (int x = 0; x < width; x++) {
    int sum = 0;
    for (int j = -radius; j <= radius; j++) sum += in[x + j < 0 ? 0 : x + j < width ? x + j : width - 1];
    out[x] = sum;
  }
}

// CHECK: loops checked, 0 not checked
