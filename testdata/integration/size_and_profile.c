// Small trip counts, profiles, -Os and -Oz are respected.
// DEFINE: %{remarks} = %clang --target=x86_64-linux-gnu -march=x86-64-v3 -fpass-plugin=%plugin \
// DEFINE:   -Rpass=vplan -Rpass-missed=vplan -fno-caret-diagnostics -S -emit-llvm %s -o %t.ll
// RUN: %{remarks} -O2 2>&1 | FileCheck %s --check-prefixes=CHECK,SPEED
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: %{remarks} -Os 2>&1 | FileCheck %s --check-prefixes=CHECK,SIZE
// RUN: %{remarks} -Oz 2>&1 | FileCheck %s --check-prefix=SMALLEST
// SMALLEST-NOT: vectorized loop

void may_overlap(int* a, const int* b, long n) {
  // SPEED: :[[@LINE+2]]:{{.*}} vectorized loop
  // SIZE: :[[@LINE+1]]:{{.*}} optimized for size
  for (long i = 0; i < n; i++) a[i] += b[i];
}

void whole_vectors(int* restrict a, const int* b) {
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (long i = 0; i < 1024; i++) a[i] += b[i];
}

void mostly_short(int* a, const int* b, const int* c, long n) {
  long i = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop not vectorized
  do a[i] = b[i] + c[i];
  while (__builtin_expect_with_probability(++i < n, 1, 0.4));
}

// IR-LABEL: @mostly_long(
// IR: store <8 x i32>
// IR: br i1 {{.*}} !prof
void mostly_long(int* restrict a, const int* b, long n) {
  long i = 0;
  // SPEED: :[[@LINE+1]]:{{.*}} vectorized loop
  do a[i] += b[i];
  while (__builtin_expect_with_probability(++i < n, 1, 0.999));
}
