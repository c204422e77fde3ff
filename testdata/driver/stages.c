// A remark names the stages around the main loop, and so does that of the plan when it is read back.
// DEFINE: %{opt} = %vplan-opt %s --options=tail=overlap,force-uf=4
// DEFINE: %{v3} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %{opt} %{v3} | FileCheck %s
// RUN: %{opt} --emit=plan %{v3} | %vplan-opt | FileCheck %s
// RUN: %{opt} --explain %{v3} | FileCheck %s
// RUN: %{opt} --explain %{v3} | grep '[*] VF 8, UF 4, peeled, overlapping tail of 8 '
// RUN: %{opt} --format=json %{v3} | grep '"peel": true'

// CHECK: VF 8, UF 4, peeled for alignment, overlapping tail
void add(float* restrict out, const float* a, const float* b, long n) {
  for (long i = 0; i < n; i++) out[i] = a[i] + b[i];
}
