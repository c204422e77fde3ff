// A clamp whose limits are handed in as ints runs in words.
//
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// DEFINE: %{run} = %vplan-opt %s --options=force-vf=16,force-uf=1,tail=scalar
// RUN: %{run} --emit=plan %{flags} | FileCheck %s
// RUN: %{run} --check %{flags} | FileCheck %s --check-prefix=REPORT

// CHECK-LABEL: plan approach {
// CHECK-NOT: <16 x i32>
// REPORT: is not far beyond all values
void approach(unsigned char* restrict now, const unsigned char* goal, int low, int high, long n) {
  for (long i = 0; i < n; i++) {
    int step = goal[i] - now[i];
    step = step < low ? low : step > high ? high : step;
    now[i] = (2 * now[i] + step) >> 1;
  }
}

// REPORT: 1 loops checked, 0 not checked
