// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// RUN: %vplan-opt %s --emit=plan %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check %{flags} | FileCheck %s --check-prefix=REPORT

// Three rounds of eight steps.
// CHECK-LABEL: plan transpose {
// CHECK-NOT: concat
// CHECK-COUNT-24: shuffle vp<%{{[0-9]+}}>, vp
// CHECK-NOT: shuffle
// REPORT: vectorized block
void transpose(int* restrict out, const int* in) {
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++) out[8 * i + j] = in[8 * j + i];
}

// The array between the passes is gone.
// CHECK-LABEL: plan hadamard {
// CHECK-NOT: {{(load|store).*%rows}}
// REPORT: vectorized block
#define MIX(to, from)                                                          \
  _Pragma("clang loop unroll(disable)")                                        \
  for (int i = 0; i < 4; i++) {                                                \
    const short a = from[i] + from[4 + i], b = from[i] - from[4 + i];          \
    const short c = from[8 + i] + from[12 + i], d = from[8 + i] - from[12 + i]; \
    to[4 * i] = a + c, to[4 * i + 1] = b + d;                                  \
    to[4 * i + 2] = a - c, to[4 * i + 3] = b - d;                              \
  }
void hadamard(short* restrict out, const short* in) {
  short rows[16];
  MIX(rows, in)
  MIX(out, rows)
}

// REPORT: 2 loops checked, 0 not checked
