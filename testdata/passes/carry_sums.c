// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// RUN: %vplan-opt %s --emit=plan %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check %{flags} | FileCheck %s --check-prefix=REPORT

// CHECK-LABEL: plan differences {
// CHECK: loop-phi {{.*}} : <4 x i32>
// CHECK: loop-until
// CHECK: reduce
// REPORT: vectorized block
// REPORT: 2 loops checked, 0 not checked
int differences(const unsigned char* a, const unsigned char* b, long pitch, int rows) {
  int sum = 5;
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < 16; x++) sum += __builtin_abs(a[y * pitch + x] - b[y * pitch + x]);
  return sum;
}

// LLVM leaves the inner loop rolled. Each sum gets a vector, and a dot product of words.
// CHECK-LABEL: plan products {
// CHECK-COUNT-4: loop-phi {{.*}} : <8 x i32>
// CHECK: zext {{.*}} : <16 x i16>
// CHECK: dot {{.*}} : <8 x i32>
// CHECK-NOT: reduce
// CHECK: loop-until
// CHECK-COUNT-4: reduce
void products(int* restrict out, const unsigned char* a, const unsigned char* b, int cells) {
  int sums[2][2] = {};
  for (int cell = 0; cell < cells; cell++, a += 32, b += 32) {
#pragma clang loop unroll(disable)
    for (int k = 0; k < 16; k++)
      for (int y = 0; y < 2; y++)
        for (int x = 0; x < 2; x++) sums[y][x] += a[16 * y + k] * b[16 * x + k];
  }
  for (int i = 0; i < 4; i++) out[i] = sums[i / 2][i % 2];
}
