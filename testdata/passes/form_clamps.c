// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// RUN: %vplan-opt %s --emit=plan %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check %{flags} | FileCheck %s --check-prefix=REPORT

typedef unsigned char u8;

// CHECK-LABEL: plan by_sign {
// CHECK: WIDEN {{.*}}smax
// CHECK: WIDEN {{.*}}smin
void by_sign(u8* restrict out, const int* in, long n) {
  for (long i = 0; i < n; i++) out[i] = in[i] & ~255 ? ~in[i] >> 31 : in[i];
}

// CHECK-LABEL: plan scaled {
// CHECK: WIDEN {{.*}}ashr
// CHECK: WIDEN {{.*}}smax
void scaled(u8* restrict out, const int* in, long n) {
  for (long i = 0; i < n; i++) out[i] = (in[i] & ~16383) == 0 ? in[i] >> 6 : in[i] < 0 ? 0 : 255;
}

// CHECK-LABEL: plan by_table {
// CHECK-NOT: permute
// CHECK: WIDEN {{.*}}smin
static const signed char kLimit[16] = {-4, -4, -4, -4, -4, -3, -2, -1, 0, 1, 2, 3, 3, 3, 3, 3};
void by_table(signed char* restrict out, const signed char* in, long n) {
  for (long i = 0; i < n; i++) out[i] = (kLimit + 8)[in[i] >> 4];
}

// Too large a value becomes 254, which is no clamp.
// CHECK-LABEL: plan almost {
// CHECK-NOT: smin
void almost(u8* restrict out, const int* in, long n) {
  for (long i = 0; i < n; i++) out[i] = (in[i] & ~255) == 0 ? in[i] : in[i] < 0 ? 0 : 254;
}

// REPORT: 4 loops checked, 0 not checked
