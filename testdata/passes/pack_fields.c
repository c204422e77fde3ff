// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// DEFINE: %{run} = %vplan-opt %s --options=force-vf=16,force-uf=1,tail=scalar
// RUN: %{run} --emit=plan %{flags} | FileCheck %s
// RUN: %{run} --check %{flags} | FileCheck %s --check-prefix=REPORT

typedef unsigned char byte;

// CHECK-LABEL: plan pairs {
// CHECK-NOT: store-group
// CHECK: or {{.*}} : <16 x i16>
// CHECK-NOT: store-group
void pairs(byte* restrict out, const byte* a, const byte* b, long n) {
  for (long i = 0; i < n; i++) {
    out[2 * i] = (3 * a[i] + b[i]) >> 2;
    out[2 * i + 1] = (a[i] * b[i]) >> 8;
  }
}

// Four bytes that were computed in words become two words.
// CHECK-LABEL: plan pixels {
// CHECK: store-group {{.*}}fields=2
void pixels(byte* restrict out, const byte* a, const byte* b, long n) {
  for (long i = 0; i < n; i++) {
    out[4 * i] = (3 * a[i] + b[i]) >> 2;
    out[4 * i + 1] = (a[i] * b[i]) >> 8;
    out[4 * i + 2] = (5 * a[i] + 3 * b[i]) >> 3;
    out[4 * i + 3] = 255;
  }
}

// These were never wider than they are stored.
// CHECK-LABEL: plan narrow {
// CHECK: store-group {{.*}}fields=2
void narrow(byte* restrict out, const byte* a, const byte* b, long n) {
  for (long i = 0; i < n; i++) out[2 * i] = a[i] ^ b[i], out[2 * i + 1] = a[i] - b[i];
}

// REPORT: 3 loops checked, 0 not checked
