// A delay line is carried as whole vectors of its input.
//
// DEFINE: %{run} = %vplan-opt %s --options=verify-each,force-vf=4
// DEFINE: %{target} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %{run},force-uf=2,tail=epilogue --check %{target} 2>&1 | FileCheck %s
// RUN: %{run},force-uf=1,tail=folded-epilogue --check %{target} 2>&1 | FileCheck %s
// RUN: %{run},force-uf=1,tail=scalar --emit=plan --function=filter %{target} \
// RUN:   | FileCheck %s --check-prefix=PLAN --implicit-check-not="WIDEN {{.*}}loop-phi"
// CHECK: {{^}}2 loops checked, 0 not checked

// PLAN-COUNT-2: WIDEN {{.*}}loop-phi
void filter(int* restrict out, const int* in, int* restrict state, int n) {
  int a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5];
  for (int i = 0; i < n; i++) {
    out[i] = a ^ 2 * b ^ 3 * c ^ 5 * d ^ 7 * e ^ 11 * f;
    f = e, e = d, d = c, c = b, b = a, a = in[i];
  }
  state[0] = a, state[1] = b, state[2] = c, state[3] = d, state[4] = e, state[5] = f;
}

// Two variables take the value of one.
int forked(int* restrict out, const int* in, int a, int b, int c, int d, int n) {
  for (int i = 0; i < n; i++) {
    out[i] = (a ^ 3 * b) - (c ^ 5 * d);
    d = c, c = b = a, a = in[i];
  }
  return b ^ d;
}
