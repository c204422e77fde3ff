// Indices that are divided.
//
// DEFINE: %{run} = %vplan-opt %s --check --options=verify-each,force-vf=8
// DEFINE: %{check} = -- --target=x86_64-linux-gnu -march=x86-64-v3 2>&1 | FileCheck %s
// RUN: %{run},force-uf=2,tail=epilogue %{check}
// RUN: %{run},force-uf=1,tail=scalar %{check}

// RUN: %{run} --emit=plan --function=stretch -- --target=x86_64-linux-gnu -march=x86-64-v3 \
// RUN:   | FileCheck %s --check-prefix=PLAN --implicit-check-not=gather
// PLAN: WIDEN {{.*}} = permute

// This is how libstdc++ indexes a `vector<bool>`.
long count(const unsigned long* words, unsigned long n) {
  long found = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop {{.*}}is not negative
  for (unsigned long i = 0; i < n; i++) {
    const unsigned long* word = words + (long)i / 64;
    long bit = (long)i % 64;
    if (bit < 0) bit += 64, word--;
    found += *word >> bit & 1;
  }
  return found;
}

void from_phase(short* out, const short* in, int phase, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop {{.*}}is not negative
  for (int i = 0; i < n; i++) out[i] = in[(i + phase) / 3];
}

void stretch(float* out, const float* in, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop
  for (int i = 0; i < n; i++) out[i] = 2 * in[i / 3];
}

void stretch_bytes(char* restrict out, const char* in, unsigned long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop
  for (unsigned long i = 0; i < n; i++) out[i] = in[(i + 2) / 5];
}

// CHECK: {{^}}4 loops checked, 0 not checked
