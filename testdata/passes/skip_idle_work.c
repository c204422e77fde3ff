// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -fno-math-errno
// DEFINE: %{options} = --options=verify-each,force-vf=8,force-uf=2,force-outer
// RUN: %vplan-opt %s --emit=plan %{options},tail=scalar %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check %{options},tail=fold %{flags} | FileCheck %s --check-prefix=CHECKED
// CHECKED: 6 loops checked, 0 not checked

// CHECK-LABEL: plan stored {
// CHECK: = any
// CHECK: idle.work:
// CHECK: llvm.sqrt
// CHECK: store {{.*}} if
void stored(float* restrict out, const float* in, long n) {
  for (long i = 0; i < n; i++)
    if (in[i] > 3) out[i] = __builtin_sqrtf(in[i]) / (in[i] + 1);
}

// CHECK-LABEL: plan chosen {
// CHECK: idle.work:
// CHECK: sdiv
// CHECK: idle.end:
// CHECK-NEXT: = phi
// CHECK: = select
void chosen(long* restrict out, const long* a, const long* b, long n) {
  for (long i = 0; i < n; i++) out[i] = a[i] + (b[i] < 1 ? b[i] : a[i] / b[i]);
}

// All lanes agree, so the branch is the source's and the load needs no mask.
// CHECK-LABEL: plan uniform {
// CHECK: idle.work:
// CHECK: = load {{[^ ]*}} {align{{.*}} <8 x float>
// CHECK: fdiv
void uniform(float* restrict out, const float* in, const int* used, long rows, long n) {
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (long row = 0; row < rows; row++)
      if (used[row]) sum += 1 / in[row * n + i];
    out[i] = sum;
  }
}

// CHECK-LABEL: plan cheap {
// CHECK-NOT: idle.work
void cheap(float* restrict out, const float* in, long n) {
  for (long i = 0; i < n; i++)
    if (in[i] > 3) out[i] = in[i] + 1;
}

// CHECK-LABEL: plan needed_anyway {
// CHECK-NOT: idle.work
void needed_anyway(float* restrict out, float* restrict all, const float* in, long n) {
  for (long i = 0; i < n; i++) {
    all[i] = __builtin_sqrtf(in[i]) / (in[i] + 1);
    if (in[i] > 3) out[i] = all[i];
  }
}

// The load stays above the store that overwrites its element.
// CHECK-LABEL: plan overwritten {
// CHECK: store
// CHECK: idle.work:
// CHECK-NOT: = load
// CHECK: llvm.sqrt
void overwritten(float* restrict out, float* restrict old, const float* in, long n) {
  for (long i = 0; i < n; i++) {
    float before = old[i];
    old[i] = in[i];
    if (in[i] > 3) out[i] = __builtin_sqrtf(before) / (before + 1);
  }
}
