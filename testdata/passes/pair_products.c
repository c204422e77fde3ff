// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// RUN: %vplan-opt %s --emit=plan %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check %{flags} | FileCheck %s --check-prefix=REPORT

// CHECK-LABEL: plan filter {
// CHECK: mul-add-pairs
void filter(short* restrict out, const short* in, short a, short b, short c, long n) {
  for (long i = 0; i < n; i++) out[i] = (a * in[i] + b * in[i + 1] + c * in[i + 2] + 64) >> 7;
}

// Each product fits 16 bits, but their sum does not.
// CHECK-LABEL: plan blend {
// CHECK: mul-add-pairs
void blend(int* restrict out, const unsigned char* p, const unsigned char* q, signed char a,
           signed char b, long n) {
  for (long i = 0; i < n; i++) out[i] = a * p[i] + b * q[i];
}

// The rounding constant is added to the first product while that is narrow.
// CHECK-LABEL: plan taps {
// CHECK-NOT: WIDEN {{.*}} = mul {{(nsw|nuw|vp|ir)}}
// CHECK: leave
void taps(short* restrict out, const unsigned char* in, const signed char* f, long n) {
  const int a = f[0], b = f[1], c = f[2], d = f[3];
  for (long i = 0; i < n; i++)
    out[i] = (a * in[i] + b * in[i + 1] + c * in[i + 2] + d * in[i + 3] + 2) >> 2;
}

// Neighbouring loads are pairs as they stand, so the only shuffle in the loop sorts the results.
// CHECK-LABEL: plan slide {
// CHECK: main.loop:
// CHECK-NOT: shuffle
// CHECK: trunc
// CHECK-NEXT: shuffle {{.*}} [0, 8, 1, 9,
void slide(short* restrict out, const short* in, short a, short b, short c, short d, long n) {
  for (long i = 0; i < n; i++)
    out[i] = (c * in[i + 2] + a * in[i] + d * in[i + 3] + b * in[i + 1] + 64) >> 7;
}

// These factors do not fit signed words.
// CHECK-LABEL: plan wide {
// CHECK-NOT: mul-add-pairs
void wide(int* restrict out, const unsigned short* p, const unsigned short* q, long n) {
  for (long i = 0; i < n; i++) out[i] = 77 * p[i] + 150 * q[i];
}

// REPORT: 5 loops checked, 0 not checked
