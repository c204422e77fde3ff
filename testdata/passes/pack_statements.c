// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// RUN: %vplan-opt %s --emit=plan %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check %{flags} | FileCheck %s --check-prefix=REPORT

typedef unsigned char u8;

// Two rows share a vector.
// CHECK-LABEL: plan brighten {
// CHECK: concat {{.*}} : <16 x i8>
// CHECK: WIDEN store
// REPORT: vectorized block
void brighten(u8* restrict out, const u8* restrict in, long pitch) {
  for (int y = 0; y < 8; y++)
    for (int x = 0; x < 8; x++) out[8 * y + x] = (3 * in[y * pitch + x] + 255) >> 2;
}

// The source has no loop, and a constant table is a shuffle.
// CHECK-LABEL: plan reorder {
// CHECK: shuffle {{.*}} [0, 1, 4, 7, 5, 2, 3, 6]
// REPORT: vectorized block
#define TAKE(k) out[k] = in[kOrder[k]] * scale[k]
void reorder(int* restrict out, const int* in, const int* scale) {
  static const u8 kOrder[8] = {0, 1, 4, 7, 5, 2, 3, 6};
  TAKE(0), TAKE(1), TAKE(2), TAKE(3), TAKE(4), TAKE(5), TAKE(6), TAKE(7);
}

// LLVM makes a shift, a product or nothing of each weight.
// CHECK-LABEL: plan weigh {
// CHECK: build ir<1>, ir<2>, ir<3>, ir<4>, ir<5>, ir<6>, ir<7>, ir<8>
// REPORT: vectorized block
void weigh(short* restrict out, const short* a, const short* b) {
  for (int i = 0; i < 8; i++) out[i] = (i + 1) * a[i] + b[i];
}

// Real and imaginary parts stay in adjacent lanes.
// CHECK-LABEL: plan multiply {
// CHECK: WIDEN {{.*}} = fadd
// CHECK: WIDEN {{.*}} = fsub
// REPORT: vectorized block
void multiply(float* out, const float* a, const float* b) {
  for (int i = 0; i < 8; i += 2) {
    const float re = a[i] * b[i] - a[i + 1] * b[i + 1], im = a[i] * b[i + 1] + a[i + 1] * b[i];
    out[i] = re, out[i + 1] = im;
  }
}

// The lanes of a hash are carried in one vector.
// CHECK-LABEL: plan hash {
// CHECK: loop-phi {{.*}} : <8 x i32>
// REPORT: vectorized block
void hash(unsigned* restrict state, const unsigned* data, long n) {
  for (long i = 0; i < n; i++)
    for (int k = 0; k < 8; k++) state[k] = (state[k] >> 3 ^ data[8 * i + k]) + (state[k] << 7);
}

// Each element needs the one before it.
// REPORT-NOT: vectorized block
void smear(int* a) {
  for (int i = 1; i < 9; i++) a[i] = a[i - 1] / (a[i] | 1);
}

// REPORT: 5 loops checked, 0 not checked
