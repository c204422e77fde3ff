// Each value that was taken out of the loop gets a test that the loop's stores leave it alone.
//
// RUN: %vplan-opt %s --emit=plan --options=force-vf=8,print-after=assume-invariants -o /dev/null \
// RUN:   -- --target=x86_64-linux-gnu -march=x86-64-v3 2> %t.vplan
// RUN: FileCheck %s --check-prefix=BEFORE < %t.vplan
// RUN: %vplan-opt %t.vplan \
// RUN:   --passes=split-exits,find-inductions,count-exits,linearize-addresses,guard-assumptions \
// RUN:   | FileCheck %s --implicit-check-not=assumed

// BEFORE: load assumed
// CHECK: guard vp
void bound_by_pointer(int* a, const int* n) {
  for (int i = 0; i < *n; i++) a[i] = i;
}
