// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// RUN: %vplan-opt %s --emit=plan %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check %{flags} | FileCheck %s --check-prefix=REPORT

typedef unsigned char u8;

// CHECK-LABEL: plan differences {
// CHECK: sum-abs-diff
// REPORT: vectorized block
int differences(const u8* a, const u8* b, long pitch) {
  int sum = 0;
  for (int y = 0; y < 8; y++)
    for (int x = 0; x < 8; x++) sum += __builtin_abs(a[8 * y + x] - b[y * pitch + x]);
  return sum;
}

// The factors are narrow only once the differences are.
// CHECK-LABEL: plan squares {
// CHECK: dot signed-a signed-b
// REPORT: vectorized block
int squares(const u8* a, const u8* b, long pitch) {
  int sum = 0;
  for (int y = 0; y < 4; y++) {
    for (int x = 0; x < 16; x++) {
      const int error = a[16 * y + x] - b[y * pitch + x];
      sum += error * error;
    }
  }
  return sum;
}

// REPORT: 2 loops checked, 0 not checked
