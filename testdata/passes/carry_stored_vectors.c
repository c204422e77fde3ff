// A pixel that needs the pixel before it is one vector, which stays in its register.
//
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// RUN: %vplan-opt %s --emit=plan %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check --options=verify-each %{flags} | FileCheck %s --check-prefix=REPORT

// CHECK-LABEL: plan smooth {
// CHECK: channels4.loop: kind=vector duty=channels vf=4
// CHECK: loop-phi {{.*}} : <4 x float>
// CHECK: channels3.loop: kind=vector duty=channels vf=3
// CHECK: loop-phi {{.*}} : <4 x float>
// CHECK: main.loop:
void smooth(float* out, const float* in, int n, int channels) {
  // REPORT: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}3 or 4 channels
  for (int i = channels; i < n; i++) out[i] = 0.25f * in[i] + 0.75f * out[i - channels];
}

// CHECK-LABEL: plan average {
// CHECK: main.loop: kind=vector vf=6
// CHECK: loop-phi {{.*}} : <8 x i16>
void average(unsigned short* row, long n) {
  // REPORT: :[[@LINE+1]]:{{.*}}vectorized loop (VF 6,
  for (long i = 6; i < n; i++) row[i] += row[i - 6] >> 1;
}

// CHECK-LABEL: plan backward {
// CHECK: loop-phi {{.*}} : <4 x i32>
void backward(int* row, long n) {
  // REPORT: :[[@LINE+1]]:{{.*}}vectorized loop (VF 4,
  for (long i = n - 5; i >= 0; i--) row[i] = (row[i] + row[i + 4]) >> 1;
}

// The distance is a whole row here.
// CHECK-LABEL: plan downward {
// CHECK-NOT: duty=channels
void downward(unsigned char* image, long width, long pitch, long height) {
  for (long y = 1; y < height; y++)
    for (long x = 0; x < width; x++) image[y * pitch + x] += image[(y - 1) * pitch + x] >> 1;
}

// REPORT: 4 loops checked, 0 not checked
