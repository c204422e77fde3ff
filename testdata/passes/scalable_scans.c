// RUN: %vplan-opt %s --check --options=verify-each,scalable,force-vf=4 -- \
// RUN:   --target=aarch64-linux-gnu -march=armv9-a+sve2 | FileCheck %s

void sums(int* restrict out, const int* in, long n) {
  int sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (VF vscale x 4{{.*}}scan
  for (long i = 0; i < n; i++) out[i] = sum += in[i];
}

void hashes(unsigned* restrict out, const unsigned* in, long n) {
  unsigned hash = 7;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (VF vscale x 4{{.*}}multiply-add chain
  for (long i = 0; i < n; i++) out[i] = hash = hash * 31 + in[i];
}

void fill(float* restrict out, const float* in, long n) {
  float last = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (VF vscale x 4{{.*}}scan
  for (long i = 0; i < n; i++) out[i] = last = in[i] > 0 ? in[i] : last;
}

void levels(int* restrict out, const signed char* in, long n) {
  int level = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (VF vscale x 4{{.*}}saturating sum
  for (long i = 0; i < n; i++) {
    level += in[i];
    out[i] = level = level < 0 ? 0 : level > 100 ? 100 : level;
  }
}

// Kadane's algorithm, in the spelling that clamps before it adds.
int best_streak(const int* in, long n) {
  int streak = 0, best = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (VF vscale x 4{{.*}}saturating sum
  for (long i = 0; i < n; i++) {
    streak = streak + in[i] > in[i] ? streak + in[i] : in[i];
    best = streak > best ? streak : best;
  }
  return best;
}

// CHECK: 5 loops checked, 0 not checked
