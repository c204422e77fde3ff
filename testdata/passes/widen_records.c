// DEFINE: %{run} = %vplan-opt %s --options=force-vf=4,force-uf=1,tail=scalar
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %{run} --emit=plan %{flags} | FileCheck %s
// RUN: %{run} --check %{flags} | FileCheck %s --check-prefix=CHECKED
// CHECKED: 2 loops checked, 0 not checked

// CHECK-LABEL: plan alike {
// CHECK-NOT: -group
// CHECK: fmul {{.*}} <8 x float>
// CHECK-NOT: -group
void alike(float* restrict out, const float* in, float left, float right, long n) {
  for (long i = 0; i < n; i++) {
    out[2 * i] = in[2 * i] * left;
    out[2 * i + 1] = in[2 * i + 1] * right;
  }
}

// CHECK-LABEL: plan unlike {
// CHECK: store-group
void unlike(float* restrict out, const float* a, const int* b, long n) {
  for (long i = 0; i < n; i++) {
    out[2 * i] = a[i] * a[i];
    out[2 * i + 1] = b[i];
  }
}
