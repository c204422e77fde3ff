// A stride that is also the trip count is no guess: with a stride of 1 the loop would run once.
// RUN: %vplan-opt %s --explain -- --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s

// CHECK: in column
// CHECK-NOT: has a stride of
void column(float* restrict to, const float* from, long n) {
  for (long i = 0; i < n; i++) to[i] = from[i * n] * 2;
}

// CHECK: in every_nth
// CHECK: has a stride of one element
void every_nth(float* restrict to, const float* from, long n, long step) {
  for (long i = 0; i < n; i++) to[i] = from[i * step] * 2;
}
