// RUN: %vplan-opt %s -- --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s

#define CLIP(v) ((v) < 0 ? 0 : (v) > 255 ? 255 : (v))

// CHECK: vectorized block ({{.*}}): if no other thread {{.*}} 'allow-store-races' gains
void smooth(unsigned char* at, long pitch, int limit) {
#pragma clang loop unroll(full)
  for (int x = 0; x < 16; x++) {
    const int a1 = at[x - 2 * pitch], a0 = at[x - pitch], b0 = at[x], b1 = at[x + pitch];
    const int step = (3 * (b0 - a0) + a1 - b1 + 4) >> 3;
    if (__builtin_abs(b0 - a0) + __builtin_abs(a1 - a0) + __builtin_abs(b1 - b0) < limit)
      at[x - pitch] = CLIP(a0 + step), at[x] = CLIP(b0 - step);
  }
}

// AVX2 cannot divide such numbers.
// CHECK: block not vectorized: vector code would run at about
void ratios(long* restrict out, const long* a, const long* b) {
#define ONE(i) out[i] = a[i] / b[i] + 1
#define FOUR(i) ONE(i), ONE(i + 1), ONE(i + 2), ONE(i + 3)
  FOUR(0), FOUR(4), FOUR(8), FOUR(12);
}

// CHECK: block not vectorized: LLVM's SLP vectorizer does as well
void sums(float* restrict out, const float* a, const float* b) {
#undef ONE
#define ONE(i) out[i] = (a[i] + b[i]) * a[i] - b[i] * 3
  FOUR(0), FOUR(4), FOUR(8), FOUR(12);
}

// CHECK-NOT: vectorized
void small(long* restrict out, const long* a, const long* b) {
#undef ONE
#define ONE(i) out[i] = a[i] / b[i]
  FOUR(0);
}
