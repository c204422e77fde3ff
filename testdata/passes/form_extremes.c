// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %vplan-opt %s --emit=plan %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check --options=verify-each %{flags} | FileCheck %s --check-prefix=REPORT
// RUN: %vplan-opt %s --options=force,print-after=form-extremes --function=scattered %{flags} 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SCATTERED

// CHECK-LABEL: plan quantize {
// CHECK: reduce {{.*}}max
int quantize(short* restrict levels, const short* in, const short* factors) {
  int last = -1;
  for (int i = 0; i < 16; i++) {
    levels[i] = in[i] * factors[i] >> 16;
    if (levels[i]) last = i;
  }
  return last;
}

// CHECK-LABEL: plan first_above {
// CHECK: reduce {{.*}}min
int first_above(const int* in, int limit) {
  int first = 16;
  for (int i = 15; i >= 0; i--)
    if (in[i] > limit) first = i;
  return first;
}

// These positions neither rise nor fall.
// SCATTERED: plan scattered {
// SCATTERED-NOT: llvm.smax
int scattered(short* restrict levels, const short* in, const short* factors) {
  int last = -1;
  for (int i = 0; i < 16; i++) {
    levels[i] = in[i] * factors[i] >> 16;
    if (levels[i]) last = i * 5 % 16;
  }
  return last;
}

// REPORT: loops checked, 0 not checked
