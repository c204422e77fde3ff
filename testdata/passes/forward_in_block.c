// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// RUN: %vplan-opt %s --emit=plan %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check %{flags} | FileCheck %s --check-prefix=REPORT

struct Stream {
  unsigned char* bytes;
};

// Each store might change `bytes`, so the source loads it again and again.
// CHECK-LABEL: plan put {
// CHECK: guard {{.*}} do not overlap
// CHECK: WIDEN store {{.*}}
// REPORT: vectorized block (VF 16
void put(struct Stream* stream, const int* restrict values) {
#define PUT(i) stream->bytes[i] = (values[i] + 8) >> 4
#define PUT4(i) PUT(i), PUT(i + 1), PUT(i + 2), PUT(i + 3)
  PUT4(0), PUT4(4), PUT4(8), PUT4(12);
}

// The second pass gets the results of the first from registers.
// CHECK-LABEL: plan twice {
// CHECK: WIDEN store
// CHECK-NOT: load
// CHECK: leave
// REPORT: vectorized block
void twice(int* block) {
#pragma clang loop unroll(disable)
  for (int i = 0; i < 8; i++) {
    const int a = block[i], b = block[8 + i];
    block[i] = a + b, block[8 + i] = a - b;
  }
#pragma clang loop unroll(disable)
  for (int i = 0; i < 16; i++) block[i] = block[i] * 181 >> 8;
}

// REPORT: 2 loops checked, 0 not checked
