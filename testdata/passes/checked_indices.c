// An index that the loop tests against a size gives its look-up a range, for the test of overlap.
//
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// RUN: %vplan-opt %s --check --options=force %{flags} | FileCheck %s

_Noreturn void fail(void);

void asserted(float* out, const float* table, unsigned long size, const int* at, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}the bounds of an index are in order
  for (long i = 0; i < n; i++) {
    if (at[i] >= size) fail();
    out[i] = 2 / table[at[i]];
  }
}

void defaulted(float* out, const float* table, unsigned size, const unsigned* at, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}the bounds of an index are in order
  for (long i = 0; i < n; i++) out[i] = size > at[i] ? 2 / table[at[i]] : 0;
}

void beyond(float* out, const float* table, unsigned size, const unsigned* at, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}not vectorized: {{.*}}no test before the loop can bound
  for (long i = 0; i < n; i++) out[i] = size <= at[i] ? 2 / table[at[i]] : 0;
}

#define CLAMPED(name, ...)                                                           \
  void name(float* out, const float* table, int low, int size, const int* at, long n) { \
    for (long i = 0; i < n; i++) {                                                   \
      const int k = at[i];                                                           \
      out[i] = 2 / table[__VA_ARGS__];                                               \
    }                                                                                \
  }

// CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}the bounds of an index are in order
CLAMPED(low_first, k < 0 ? 0 : k >= size ? size - 1 : k)
// CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}the bounds of an index are in order
CLAMPED(high_first, k >= size ? size - 1 : k < 0 ? 0 : k)
// CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}the bounds of an index are in order
CLAMPED(two_limits, k > size ? size : k < low ? low : k)
// CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}the bounds of an index are in order
CLAMPED(other_end, k < 0 ? size : k > size ? 0 : k)
// CHECK: :[[@LINE+1]]:{{.*}}not vectorized: {{.*}}no test before the loop can bound
CLAMPED(one_side, k < 0 ? 0 : k > size ? k : size)

// CHECK: 6 loops checked, 0 not checked
