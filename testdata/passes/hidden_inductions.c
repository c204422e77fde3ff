// Counters that LLVM has left in a form that is not `phi + step`.
//
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %vplan-opt %s --emit=plan --options=force-vf=8,force-uf=1,tail=scalar %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check --options=verify-each,force-vf=4 %{flags} \
// RUN:   | FileCheck %s --check-prefix=CHECKED
// CHECKED: 7 loops checked, 0 not checked

// `i` is the previous value of `i + 1`.
// CHECK-LABEL: plan interior {
// CHECK-NOT: REPLICATE
// CHECK: WIDEN store
void interior(char* restrict out, const char* in, unsigned long n) {
  for (unsigned long i = 1; i + 1 < n; i++) out[i] = in[i - 1] ^ in[i + 1];
}

// CHECK-LABEL: plan computed_start {
// CHECK-NOT: REPLICATE
// CHECK: WIDEN store
void computed_start(char* restrict out, const char* in, unsigned long from, unsigned long n) {
  for (unsigned long i = from + 1; i + 1 < n; i++) out[i] = in[i + 1] + 1;
}

// This one starts elsewhere, so it is no induction.
// CHECK-LABEL: plan wraps_around {
// CHECK: REPLICATE store
void wraps_around(char* restrict out, const char* in, long n) {
  for (long i = 0, before = n - 1; i < n; before = i++) out[before] = in[i];
}

// The last iteration steps nothing, and the scalar loop runs it.
// CHECK-LABEL: plan until_done {
unsigned until_done(unsigned char limit, unsigned fee) {
  unsigned bill = 0;
  unsigned char served = 0;
  for (_Bool open = 1; open;) {
    open = served < limit;
    if (open) bill += fee, served++;
  }
  return bill + served;
}

// LLVM has no trip count for these two, since a counter could wrap.
// CHECK-LABEL: plan in_threes {
// CHECK-NOT: exit-if
void in_threes(char* restrict out, const char* in, unsigned long n) {
  for (unsigned long i = 0; i + 2 < n; i += 3) *out++ = in[i] + in[i + 2];
}

// CHECK-LABEL: plan meeting {
// CHECK-NOT: exit-if
void meeting(char* restrict out, const char* in, unsigned long n) {
  for (unsigned long i = 0, j = n; i + 1 < j; i++) out[i] = in[--j];
}

// Counters run backward as cheaply as forward, so nothing is left to reverse.
// CHECK-LABEL: plan downward {
// CHECK-NOT: = reverse
void downward(int* restrict out, const int* in, int n) {
  for (int i = n - 1; i >= 0; i--)
    if (i & 2) out[i] = in[i] * i;
}
