// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// RUN: %vplan-opt %s --emit=plan %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check %{flags} | FileCheck %s --check-prefix=REPORT

typedef unsigned char u8;

// CHECK-LABEL: plan average {
// CHECK: guard {{.*}} "the rows of the {{.*}} go upward"
// CHECK: guard {{.*}} "the store at {{.*}} and the load at {{.*}} do not overlap"
// CHECK: WIDEN store
// CHECK: scalar:
// CHECK-NOT: WIDEN
// REPORT: vectorized block (VF {{.*}} runs if
void average(u8* out, const u8* a, const u8* b, long pitch) {
  for (int y = 0; y < 8; y++)
    for (int x = 0; x < 8; x++) out[8 * y + x] = (a[y * pitch + x] + b[8 * y + x] + 1) >> 1;
}

// All loads come first already.
// CHECK-LABEL: plan mirror {
// CHECK-NOT: guard
// CHECK: WIDEN store
// REPORT: vectorized block
void mirror(short* out, const short* in) {
  short row[16];
  for (int x = 0; x < 16; x++) row[x] = in[15 - x] * 3;
  for (int x = 0; x < 16; x++) out[x] = row[x];
}

// REPORT: 2 loops checked, 0 not checked
