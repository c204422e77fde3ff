// SVE's vector functions take a mask, which is all true where the call has no condition.
// RUN: %clang --target=aarch64-linux-gnu -march=armv9-a+sve2 -O2 -fveclib=SLEEF -fno-math-errno \
// RUN:   -fpass-plugin=%plugin -mllvm -vplan-options=scalable,force-vf=4,force-uf=1,tail=scalar \
// RUN:   -S -emit-llvm %s -o - | FileCheck %s

float erff(float);
float expf(float);

// CHECK-LABEL: @always(
// CHECK: @_ZGVsMxv_expf(<vscale x 4 x float> %{{.*}}, <vscale x 4 x i1> splat (i1 true))
void always(float* a, long n) {
  for (long i = 0; i < n; i++) a[i] = expf(a[i]);
}

// CHECK-LABEL: @sometimes(
// CHECK: [[POSITIVE:%[0-9]+]] = fcmp ogt <vscale x 4 x float>
// CHECK: @_ZGVsMxv_erff(<vscale x 4 x float> %{{.*}}, <vscale x 4 x i1> [[POSITIVE]])
void sometimes(float* a, long n) {
  for (long i = 0; i < n; i++)
    if (a[i] > 0) a[i] = erff(a[i]);
}
