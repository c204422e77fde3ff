// Scans over each kind of step, in registers and through memory.
//
// DEFINE: %{run} = %vplan-opt %s --check --options=verify-each,force-vf=8
// DEFINE: %{check} = -- --target=x86_64-linux-gnu -march=x86-64-v3 2>&1 | FileCheck %s
// RUN: %{run},force-uf=2,tail=epilogue %{check}
// RUN: %{run},force-uf=1,tail=fold %{check}

unsigned inclusive(unsigned* restrict b, const unsigned* a, unsigned sum, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) b[i] = sum += a[i];
  return sum;
}

short exclusive(short* restrict b, const short* a, short low, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) {
    b[i] = low;
    if (a[i] < low) low = a[i];
  }
  return low;
}

unsigned conditional(unsigned* restrict b, const unsigned* a, unsigned sum, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) {
    sum -= a[i] >> 4;
    b[i] = sum;
    if (a[i] & 1) sum += 3;
  }
  return sum;
}

int fill(int* restrict b, const int* a, int missing, int last, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) b[i] = last = a[i] != missing ? a[i] : last;
  return last;
}

float hold(float* restrict b, const float* a, float last, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) b[i] = last = a[i] > 0 ? a[i] : last;
  return last;
}

void line_starts(int* restrict b, const char* a, int n) {
  int start = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) {
    b[i] = start;
    if (a[i] < 0) start = i + 1;
  }
}

void stride_three(unsigned char* a, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}forwarded store, scan
  for (long i = 3; i < n; i++) a[i] += a[i - 3];
}

void backward(unsigned* a, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}forwarded store, scan
  for (long i = n - 1; i >= 0; i--) a[i] ^= a[i + 2];
}

unsigned ring(unsigned* restrict b, const unsigned* a, unsigned at, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) b[i] = at = (at + a[i]) & 1023;
  return at;
}

float rounding(float* restrict b, const float* a, float sum, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}not vectorized: {{.*}}floating-point scan, and another order
  for (int i = 0; i < n; i++) b[i] = sum += a[i];
  return sum;
}

// A store that may not happen cannot be forwarded.
void sometimes(unsigned* restrict b, const unsigned* a, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}not vectorized: {{.*}}one iteration later
  for (long i = 1; i < n; i++)
    if (a[i] & 1) b[i] = b[i - 1] + a[i];
}

// The distance is more than the lanes of the folded loop, and of the epilogue.
void far_back(unsigned long* a, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}forwarded store, scan
  for (long i = 11; i < n; i++) a[i] += a[i - 11];
}

char* rows(char** restrict b, const unsigned char* a, char* at, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) b[i] = at, at += a[i];
  return at;
}

_Bool latch(_Bool* restrict b, const int* a, _Bool set, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan
  for (int i = 0; i < n; i++) {
    _Bool high = a[i] > 9;
    b[i] = set = set || high;
  }
  return set;
}

int longest_run(const int* a, int run, int n) {
  int longest = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}segmented sum
  for (int i = 0; i < n; i++) {
    run = a[i] ? run + 1 : 0;
    if (run > longest) longest = run;
  }
  return longest + run;
}

short by_segment(short* restrict b, const short* a, const char* starts, short sum, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}segmented sum
  for (int i = 0; i < n; i++) {
    b[i] = sum;
    if (starts[i]) sum = 7;
    sum -= a[i];
  }
  return sum;
}

// CHECK: loops checked, 0 not checked
