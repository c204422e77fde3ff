// The loop may leave before it ever uses `b`, which may then be poison. The test
// for a page boundary must not branch on it.
// RUN: %vplan-opt %s --check --options=force,force-vf=8 -- --target=x86_64-linux-gnu \
// RUN:   -march=x86-64-v3 | FileCheck %s
// CHECK: 1 loops checked, 0 not checked

long first_set(const int* b, const int* stop, long n) {
  for (long i = 0; i < n; i++) {
    if (stop[i] > 0) break;
    if (b[i]) return i;
  }
  return -1;
}
