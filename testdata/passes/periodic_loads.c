// A load that goes round a few elements leaves the loop.
//
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// DEFINE: %{run} = %vplan-opt %s --options=force-vf=32,force-uf=2,tail=epilogue
// RUN: %{run} --emit=plan %{flags} | FileCheck %s
// RUN: %{run} --check %{flags} | FileCheck %s --check-prefix=REPORT

// CHECK-LABEL: plan three {
// CHECK: main.loop:
// CHECK: loop-phi {{.*}} : <32 x i8>
// CHECK-NOT: urem
// CHECK: loop-until
void three(unsigned char* text, const unsigned char* key, unsigned long n) {
  for (unsigned long i = 0; i < n; i++) text[i] ^= key[i % 3];
}

// CHECK-LABEL: plan twenty {
// CHECK: main.loop:
// CHECK-NOT: urem
// CHECK: loop-until
void twenty(float* samples, const float* gains, int n) {
  for (int i = 0; i < n; i++) samples[i] *= gains[i % 20];
}

// The sum may wrap, and 3 does not divide its range.
// CHECK-LABEL: plan may_wrap {
// CHECK: main.loop:
// CHECK: urem
// CHECK: loop-until
void may_wrap(unsigned char* restrict text, const unsigned char* key, unsigned phase, unsigned n) {
  for (unsigned i = 0; i < n; i++) text[i] ^= key[(i + phase) % 3];
}

// REPORT: 3 loops checked, 0 not checked
