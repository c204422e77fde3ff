// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// RUN: %vplan-opt %s --emit=plan %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check %{flags} | FileCheck %s --check-prefix=REPORT

// CHECK-LABEL: plan differences {
// CHECK: loop-phi {{.*}} : <4 x i32>
// CHECK: loop-until
// CHECK: reduce
// REPORT: vectorized block
// REPORT: 1 loops checked, 0 not checked
int differences(const unsigned char* a, const unsigned char* b, long pitch, int rows) {
  int sum = 5;
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < 16; x++) sum += __builtin_abs(a[y * pitch + x] - b[y * pitch + x]);
  return sum;
}
