// With this flag a cast saturates, as Rust's does.
// DEFINE: %{run} = %vplan-opt %s --options=force-vf=8,force-uf=1,tail=scalar
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -fno-strict-float-cast-overflow
// RUN: %{run} --emit=plan %{flags} | FileCheck %s
// RUN: %{run} --check %{flags} | FileCheck %s --check-prefix=CHECKED
// CHECKED: 3 loops checked, 0 not checked

// Arm has the instruction.
// RUN: %{run} --function=words --emit=plan -- --target=aarch64-linux-gnu -fno-strict-float-cast-overflow \
// RUN:   | FileCheck %s --check-prefix=ARM
// ARM: fptosi.sat{{.*}} <8 x i32>

// CHECK-LABEL: plan samples {
// CHECK: fptosi {{.*}} <8 x i32>
// CHECK: trunc {{.*}} <8 x i16>
void samples(short* restrict a, const float* b, long n) {
  for (long i = 0; i < n; i++) a[i] = b[i];
}

// No float equals the greatest int, so that is chosen after the conversion.
// CHECK-LABEL: plan words {
// CHECK: fptosi {{.*}} <8 x i32>
// CHECK: select {{.*}} <8 x i32>
void words(int* restrict a, const float* b, long n) {
  for (long i = 0; i < n; i++) a[i] = b[i];
}

// CHECK-LABEL: plan pixels {
// CHECK: fptosi {{.*}} <8 x i32>
// CHECK: trunc {{.*}} <8 x i8>
void pixels(unsigned char* restrict a, const double* b, long n) {
  for (long i = 0; i < n; i++) a[i] = b[i];
}
