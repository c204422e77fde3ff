// RUN: %vplan-opt %s --check --options=force,force-vf=4,force-uf=1,tail=overlap \
// RUN:   -- --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s
// RUN: %vplan-opt %s --function=last_positive --emit=plan \
// RUN:   --options=force,force-vf=4,force-uf=1,tail=overlap \
// RUN:   -- --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s --check-prefix=PLAN

// After a NaN the scalar loop redoes all the work, so no stage may skip to the last vector.
// CHECK: overlapping_tail.c:[[@LINE+2]]:3: vectorized loop (VF 4, UF 1, selection, scalar tail
float peak(const float* a, int n, float m) {
  for (int i = 0; i < n; i++) m = m > a[i] ? m : a[i];
  return m;
}

// The main loop is skipped if it has over 2^32 iterations. The last vector must then be too.
// PLAN: main.done:
// PLAN: icmp ult {{.*}}, ir<4>
// PLAN: last.loop:
int last_positive(const int* a, unsigned long n) {
  int last = 0;
  for (unsigned long i = 0; i < n; i++) last = a[i] > 0 ? a[i] : last;
  return last;
}

// CHECK: 2 loops checked, 0 not checked
