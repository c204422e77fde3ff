// DEFINE: %{plan} = %vplan-opt %s --options=force-vf=16,force-uf=2,verify-each
// RUN: %{plan} --emit=plan -- --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s --implicit-check-not=page-test
// RUN: %{plan} --check -- --target=x86_64-linux-gnu -march=x86-64-v3 | grep '2 loops checked'

// Without the pass the loops are slower, and still right.
// RUN: %{plan} --options=disable=widen-exits --check -- --target=x86_64-linux-gnu -march=x86-64-v3 \
// RUN:   | grep '2 loops checked'
// RUN: %{plan} --options=disable=widen-exits --emit=llvm -- --target=x86_64-linux-gnu | grep 'asm "mov'

// CHECK-LABEL: plan find
// CHECK: head:
// CHECK: <x1> probe
// CHECK: first-active-lane
long find(const char* text, long n, char wanted) {
  for (long i = 0; i < n; ++i) {
    if (text[i] == wanted) return i;
  }
  return -1;
}

// One field of each record is picked from two whole blocks.
// CHECK-LABEL: plan find_key
// CHECK-NOT: fields=
// CHECK: shuffle
// CHECK-NOT: fields=
long find_key(const short* pairs, long n, short wanted) {
  for (long i = n - 1; i >= 0; --i) {
    if (pairs[2 * i] == wanted) return i;
  }
  return -1;
}
