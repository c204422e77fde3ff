// RUN: %clang -O2 -fopenmp-simd -fpass-plugin=%plugin -Rpass=vplan -fno-caret-diagnostics %s -o %t \
// RUN:   2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: %clang -O0 %s -o %t.reference
// RUN: %t > %t.out && %t.reference | diff - %t.out

#include <stdio.h>

#define KERNEL __attribute__((noinline))

KERNEL void independent(int* a, const int* index, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
#pragma omp simd
  for (int i = 0; i < n; i++) a[index[i]] += i;
}

KERNEL void at_a_distance(int* a, int distance, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop (VF 4
#pragma omp simd safelen(4)
  for (int i = 0; i < n; i++) a[i + distance] = a[i] + 1;
}

KERNEL float clauses(const float* a, int* last, int n) {
  float sum = 0;
  int odd = 1;
  int seen = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop (VF 2
#pragma omp simd simdlen(2) reduction(+ : sum) linear(odd : 2) lastprivate(seen)
  for (int i = 0; i < n; i++) {
    sum += a[i] * odd;
    odd += 2;
    seen = a[i];
  }
  *last = n > 0 ? seen + odd : 0;
  return sum;
}

KERNEL void collapsed(int* a, int rows, int columns) {
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
#pragma omp simd collapse(2)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) a[i * columns + j] += i - j;
}

// Each iteration has its own `bins`, although the IR has one variable for them all.
KERNEL void private_array(int* a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} {{vectorized loop|warning: loop not vectorized}}
#pragma omp simd
  for (int i = 0; i < n; i++) {
    int bins[4] = {i, i + 1, i + 2, i + 3};
    bins[a[i] & 3] = 0;
    a[i] = bins[i & 3];
  }
}

int main(void) {
  static int a[200], index[100];
  static float f[100];
  for (int n = 0; n < 100; n += 11) {
    for (int i = 0; i < n; i++) index[i] = n - 1 - i, f[i] = i % 7;
    independent(a, index, n);
    at_a_distance(a, 4 + n % 3, n);
    collapsed(a, 5, n / 5);
    private_array(a, n);
    int last;
    const float sum = clauses(f, &last, n);
    printf("%g %d", sum, last);
    for (int i = 0; i < 200; i++) printf(" %d", a[i]);
    puts("");
  }
}
