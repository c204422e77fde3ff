// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// RUN: %vplan-opt %s --emit=plan %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check %{flags} | FileCheck %s --check-prefix=REPORT

// Both ways read `scale`.
// CHECK-LABEL: plan quantize {
// CHECK-NOT: load-ahead
// CHECK: WIDEN {{.*}} = load ir<%scale>
// REPORT: vectorized block
void quantize(short* restrict out, const short* in, const short* scale, const short* bias) {
#pragma clang loop unroll(full)
  for (int i = 0; i < 16; i++) {
    if (in[i] > 0) {
      out[i] = in[i] * scale[i] >> 4;
    } else if (bias[i] > 0) {
      out[i] = scale[i] - bias[i];
    } else {
      out[i] = (scale[i] ^ in[i]) >> 2;
    }
  }
}
