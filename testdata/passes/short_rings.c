// A vector that cannot go round a ring's end takes consecutive elements of it.
//
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// DEFINE: %{run} = %vplan-opt %s --options=force-vf=8,force-uf=1,tail=epilogue
// RUN: %{run} --emit=plan %{flags} | FileCheck %s
// RUN: %{run} --check %{flags} | FileCheck %s --check-prefix=REPORT

// CHECK-LABEL: plan stripes {
// CHECK: WIDEN {{.*}} fadd {{.*}} : <8 x float>
// CHECK: WIDEN store
void stripes(float* restrict sums, const float* x, int n) {
  for (int i = 0; i < n; i++) sums[i & 31] += x[i];
}

// CHECK-LABEL: plan out_of_phase {
// CHECK-NOT: WIDEN store
// CHECK: leave
void out_of_phase(float* restrict sums, const float* x, int n) {
  for (int i = 0; i < n; i++) sums[(i + 1) & 31] += x[i];
}

// REPORT: 2 loops checked, 0 not checked
