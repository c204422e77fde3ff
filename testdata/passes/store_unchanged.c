// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %vplan-opt %s --emit=plan --options=allow-store-races %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check --options=allow-store-races %{flags} \
// RUN:   | FileCheck %s --check-prefix=REPORT
// RUN: %vplan-opt %s --emit=plan --options=force %{flags} | FileCheck %s --check-prefix=EXACT
// RUN: %vplan-opt %s --explain --function=mend -- --target=x86_64-linux-gnu \
// RUN:   | FileCheck %s --check-prefix=CURE
// RUN: %vplan-opt %s --function=smooth_row %{flags} | FileCheck %s --check-prefix=ADVICE
// ADVICE: vectorized loop {{.*}} the option 'allow-store-races' gains

typedef unsigned char u8;

// CHECK-LABEL: plan smooth_row {
// CHECK: WIDEN store vp<%{{[0-9]+}}>, vp<%{{[0-9]+}}> {align
// EXACT-LABEL: plan smooth_row {
// EXACT-NOT: WIDEN store
void smooth_row(u8* restrict a, const u8* b, long n) {
  for (long i = 0; i < n; i++)
    if (__builtin_abs(a[i] - b[i]) < 9) a[i] = (a[i] + b[i] + 1) >> 1;
}

// CHECK-LABEL: plan smooth_edge {
// CHECK: WIDEN store vp<%{{[0-9]+}}>, {{[^ ]*}} {align
// EXACT-LABEL: plan smooth_edge {
// EXACT-NOT: WIDEN store
void smooth_edge(u8* at, long pitch) {
  for (int i = 0; i < 16; i++)
    if (__builtin_abs(at[i] - at[i - pitch]) < 9) at[i] = (at[i] + at[i - pitch] + 1) >> 1;
}

// Nothing shows that the elements which it skips exist.
// CHECK-LABEL: plan mark {
// CHECK-NOT: WIDEN store
void mark(u8* restrict out, const int* in, long n) {
#pragma clang loop vectorize(enable)
  for (long i = 0; i < n; i++)
    if (in[i] > 0) out[i] = 1;
}

// CHECK-LABEL: plan rectify {
// EXACT-LABEL: plan rectify {
void rectify(double* a, long n) {
  for (long i = 0; i < n; i++)
    if (a[i] < 0) a[i] = 0;
}

// CURE: Not vectorized
// CURE: give VPlan the option 'allow-store-races' (estimated gain
void mend(double* restrict a, double* restrict b, long n) {
  for (long i = 0; i < n; i++) {
    const double first = a[i], second = b[i];
    if (first < second) a[i] = second, b[i] = first;
  }
}

// REPORT: 5 loops checked, 0 not checked
