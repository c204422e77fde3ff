// A loop that finishes the work of one that was unrolled by hand is too short for vectors.
// RUN: %clang -fpass-plugin=%plugin -O3 --target=x86_64-linux-gnu -march=x86-64-v3 -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s

void four(const float*);
#define SCALE(i) to[i] = from[i] * 3

// CHECK-LABEL: @after_fours(
// CHECK-NOT: x float>
void after_fours(float* restrict to, const float* from, int n) {
  int i = 0;
  for (; i + 4 <= n; i += 4) four(from + i);
  for (; i < n; i++) SCALE(i);
}

// CHECK-LABEL: @after_quotient(
// CHECK-NOT: x float>
void after_quotient(float* restrict to, const float* from, unsigned n) {
  for (unsigned i = 0; i < n / 4; i++) four(from + 4 * i);
  for (unsigned i = n / 4 * 4; i < n; i++) SCALE(i);
}

// CHECK-LABEL: @after_two_loops(
// CHECK-NOT: x float>
void after_two_loops(float* restrict to, const float* from, long n) {
  long i = 0;
  for (; i < n - 15; i += 16) four(from + i);
  for (; i < n - 3; i += 4) four(from + i + 1);
  for (; i < n; i++) SCALE(i);
}

// CHECK-LABEL: @from_an_aligned_start(
// CHECK: fmul <8 x float>
void from_an_aligned_start(float* restrict to, const float* from, long first, long n) {
  for (long i = first & -4; i < first + n; i++) SCALE(i);
}

// CHECK-LABEL: @second_half(
// CHECK: fmul <8 x float>
void second_half(float* restrict to, const float* from, unsigned long n) {
  for (unsigned long i = n / 8 * 4; i < n; i++) SCALE(i);
}

// CHECK-LABEL: @after_a_prefix(
// CHECK: fmul <8 x float>
void after_a_prefix(float* restrict to, const float* from, long prefix, long n) {
  long i = 0;
  for (; i < prefix; i += 4) four(from + i);
  for (; i < n; i++) SCALE(i);
}

// CHECK-LABEL: @after_a_search(
// CHECK: fmul <8 x float>
void after_a_search(float* restrict to, const float* from, long n) {
  long i = 0;
  for (; i < n - 3 && from[i] > 0; i += 4) four(from + i);
  for (; i < n; i++) SCALE(i);
}
