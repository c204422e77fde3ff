// A step that is poison leaves the first iteration as it was.
//
// RUN: %vplan-opt %s --check --options=force-vf=4,tail=fold \
// RUN:   -- --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s
// CHECK: 2 loops checked, 0 not checked

void ramp(unsigned* out, unsigned value, unsigned step, long n) {
  for (long i = 0; i < n; i++, value += step) out[i] = value;
}

void until_unequal(const long* restrict a, const long* restrict b, long* restrict out, unsigned n,
                   int step) {
  for (unsigned i = 0; i < n && a[i] == b[i]; i += step) out[i] = 1;
}
