// Arm's variants, called by hand as the vector function ABI describes them.
// REQUIRES: qemu-aarch64
// DEFINE: %{compile} = %clang --target=aarch64-linux-gnu -O2 -fopenmp-simd -fpass-plugin=%plugin \
// DEFINE:   -fverify-intermediate-code -static -fuse-ld=lld -w
// RUN: %{compile} -DBODIES -c %s -o %t.o && %{compile} %s %t.o -o %t
// RUN: qemu-aarch64 -cpu cortex-a72 %t
// RUN: %{compile} -march=armv8-a+sve -DBODIES -c %s -o %t.o && %{compile} -march=armv8-a+sve %s %t.o -o %t
// RUN: qemu-aarch64 -cpu max,sve-default-vector-length=16 %t
// RUN: qemu-aarch64 -cpu max,sve-default-vector-length=64 %t

#ifdef BODIES
#pragma omp declare simd uniform(scale)
int scaled(int x, int scale) { return x * scale + 1; }

#pragma omp declare simd notinbranch
double widen(float x) { return x + 0.5; }
#elif defined(__ARM_FEATURE_SVE)
#include <arm_sve.h>

svint32_t _ZGVsMxvu_scaled(svint32_t x, int scale, svbool_t mask);

int main(void) {
  const svbool_t mask = svwhilelt_b32(0, (int)svcntw() - 1);
  const svint32_t result = _ZGVsMxvu_scaled(svindex_s32(0, 1), 3, mask);
  return svptest_any(mask, svcmpne(mask, result, svindex_s32(1, 3)));
}
#else
#include <arm_neon.h>
#define VARIANT __attribute__((aarch64_vector_pcs))

VARIANT int32x2_t _ZGVnN2vu_scaled(int32x2_t x, int scale);
VARIANT int32x4_t _ZGVnM4vu_scaled(int32x4_t x, int scale, uint32x4_t mask);
VARIANT float64x2x2_t _ZGVnN4v_widen(float32x4_t x);

int main(void) {
  const int32x2_t two = _ZGVnN2vu_scaled((int32x2_t){1, 2}, 3);
  const int32x4_t four = _ZGVnM4vu_scaled((int32x4_t){1, 2, 3, 4}, 5, (uint32x4_t){-1, 0, 0, -1});
  const float64x2x2_t wide = _ZGVnN4v_widen((float32x4_t){1, 2, 3, 4});
  return two[0] != 4 || two[1] != 7 || four[0] != 6 || four[3] != 21 || wide.val[0][1] != 2.5 ||
         wide.val[1][1] != 4.5;
}
#endif
