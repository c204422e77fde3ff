// Scalar evolution describes a trip count by the loops before and around its own, and those may be
// vectorized in the same run.
// RUN: %clang -O2 -fpass-plugin=%plugin -mllvm -vplan-options=force-vf=4,verify-each -Rpass=vplan \
// RUN:   %s -o %t 2>&1 | FileCheck %s
// RUN: %clang -O0 %s -o %t.reference
// RUN: %t > %t.out && %t.reference | diff - %t.out

#include <stdio.h>

#define KERNEL __attribute__((noinline))

KERNEL void one_after_another(int* a, long middle, long end) {
  long i = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop
  do a[i] += 3; while (++i < middle);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop
  do a[i] *= 5; while (++i < end);
}

KERNEL void after_a_search(int* a, long end) {
  long i = 0;
  while (a[i] % 16 != 0) i++;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop
  for (; i != end; i++) a[i] ^= 5;
}

KERNEL void shrinking_rows(int* a, long rows, long width, long step) {
  for (long i = 0; i < rows; i++) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop
    for (long j = i * step; j != width; j++) a[j] += i;
    putchar('.');
  }
}

int main(void) {
  static int a[101];
  for (int n = 1; n < 50; n += 3) {
    one_after_another(a, n, 2 * n);
    after_a_search(a, 100);
    shrinking_rows(a, n / 2, 99, 3);
    for (int i = 0; i < 100; i++) printf("%d ", a[i] %= 1000);
  }
}
