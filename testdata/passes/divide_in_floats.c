// DEFINE: %{run} = %vplan-opt %s --options=force-vf=8,force-uf=1,tail=scalar
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %{run} --emit=plan %{flags} | FileCheck %s
// RUN: %{run} --check %{flags} | FileCheck %s --check-prefix=CHECKED
// CHECKED: 3 loops checked, 0 not checked

// CHECK-LABEL: plan words {
// CHECK: fdiv {{.*}} <8 x double>
void words(int* restrict a, const int* b, long n) {
  for (long i = 0; i < n; i++) a[i] /= b[i];
}

// CHECK-LABEL: plan remainders {
// CHECK: fdiv {{.*}} <8 x float>
void remainders(unsigned short* restrict a, const unsigned short* b, long n) {
  for (long i = 0; i < n; i++) a[i] %= b[i];
}

// No format has enough bits.
// CHECK-LABEL: plan too_wide {
// CHECK-NOT: fdiv
// CHECK: sdiv {{.*}} <8 x i64>
void too_wide(long* restrict a, const long* b, long n) {
  for (long i = 0; i < n; i++) a[i] /= b[i];
}
