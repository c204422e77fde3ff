// Two walks through one array may be close, as in a delay line, and then get short vectors. The
// planes of a picture are not.
// RUN: %vplan-opt %s --emit=plan -- --target=x86_64-linux-gnu -march=znver5 | FileCheck %s

// CHECK-LABEL: plan delay {
// CHECK: max-lanes=8
void delay(float* x, long lag, long n) {
  for (long i = lag; i < n; i++) x[i] += x[i - lag];
}

// CHECK-LABEL: plan planes {
// CHECK-NOT: max-lanes
// CHECK: vf=16
void planes(float* x, unsigned width, unsigned height, long n) {
  float* green = x + (long)width * height;
  for (long i = 0; i < n; i++) green[i] += x[i];
}

// CHECK-LABEL: plan rows {
// CHECK-NOT: max-lanes
// CHECK: vf=16
void rows(float* x, long n) {
  for (long i = 0; i < n; i++) x[i + 2 * n] += x[i];
}
