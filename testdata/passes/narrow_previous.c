// A value that the next iteration needs is carried in as few bits as it has.
//
// DEFINE: %{run} = %vplan-opt %s --options=verify-each,force-vf=16,force-uf=1
// DEFINE: %{target} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %{run},tail=epilogue --check %{target} 2>&1 | FileCheck %s
// RUN: %{run},tail=scalar --emit=plan %{target} | FileCheck %s --check-prefix=PLAN
// CHECK: {{^}}2 loops checked, 0 not checked

// PLAN-LABEL: plan smooth {
// PLAN-COUNT-2: splice {{.*}} : <16 x i16>
int smooth(unsigned char* restrict out, const unsigned char* a, const unsigned char* b, int n) {
  int here = 3 * a[0] + b[0], behind = here;
  for (int i = 0; i < n; i++) {
    int ahead = 3 * a[i + 1] + b[i + 1];
    out[i] = (2 * here + behind + ahead + 8) >> 4;
    behind = here, here = ahead;
  }
  return here * behind;
}

// The first value may need all its bits.
// PLAN-LABEL: plan from_any {
// PLAN: splice {{.*}} : <16 x i32>
void from_any(int* restrict out, const unsigned char* a, int last, int n) {
  for (int i = 0; i < n; i++) {
    int value = 3 * a[i];
    out[i] = value - last;
    last = value;
  }
}
