// A clamp of floats is a minimum and a maximum, however it is spelled.
//
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %vplan-opt %s --check --options=verify-each %{flags} | FileCheck %s --check-prefix=RIGHT
// RUN: %vplan-opt %s --emit=asm --options=tail=scalar %{flags} | FileCheck %s
// RIGHT: 4 loops checked, 0 not checked

// CHECK-LABEL: by_branches:
// CHECK: vmaxps {{.*}}ymm
// CHECK: vminps {{.*}}ymm
void by_branches(short* restrict out, const float* in, float scale, unsigned n) {
  for (unsigned i = 0; i < n; i++) {
    float x = in[i] * scale;
    if (x > 32767) {
      x = 32767;
    } else if (x < -32768) {
      x = -32768;
    }
    out[i] = x == x ? x : 0;
  }
}

// CHECK-LABEL: by_choices:
// CHECK: vminps {{.*}}ymm
// CHECK: vmaxps {{.*}}ymm
void by_choices(float* a, int n) {
  for (int i = 0; i < n; i++) a[i] = a[i] < 0 ? 0 : a[i] > 1 ? 1 : a[i];
}

// CHECK-LABEL: doubles:
// CHECK: vmaxpd {{.*}}ymm
// CHECK: vminpd {{.*}}ymm
void doubles(double* a, int n) {
  for (int i = 0; i < n; i++) a[i] = a[i] > 2 ? 2 : a[i] < -2 ? -2 : a[i];
}

// The bounds cross, so the outer test must see the element itself.
void crossed(float* a, int n) {
  for (int i = 0; i < n; i++) a[i] = a[i] > 1 ? 1 : a[i] < 3 ? 3 : a[i];
}
