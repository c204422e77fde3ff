// Argmin, argmax and find-last, with their ties, NaNs and signed zeros.
//
// DEFINE: %{run} = %vplan-opt %s --check --options=verify-each,force-vf=8
// DEFINE: %{check} = -- --target=x86_64-linux-gnu -march=x86-64-v3 2>&1 | FileCheck %s
// RUN: %{run},force-uf=2,tail=epilogue %{check}
// RUN: %{run},force-uf=1,tail=fold %{check}
// RUN: %{run},force-uf=1,tail=overlap %{check}

int first_min(const float* a, float low, int n) {
  int at = -1;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  for (int i = 0; i < n; i++)
    if (a[i] < low) low = a[i], at = i;
  return at;
}

long last_max(const short* a, const int* tag, short top, long n) {
  long at = -1;
  int found = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  for (long i = 0; i < n; i++) {
    int candidate = tag[i];
    if (a[i] >= top) top = a[i], at = i, found = candidate;
  }
  return at + found + top;
}

const unsigned* eligible(const unsigned* a, const unsigned* end) {
  const unsigned* best = 0;
  unsigned top = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  for (; a != end; a++)
    if ((*a & 1) && *a > top) top = *a, best = a;
  return best;
}

// The sign of a zero tells which of two equal values won.
float last_peak(const float* a, float top, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  for (int i = 0; i < n; i++)
    if (a[i] >= top) top = a[i];
  return top;
}

float magnitude(const float* a, float top, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  for (int i = 0; i < n; i++)
    if (__builtin_fabsf(a[i]) > top) top = __builtin_fabsf(a[i]);
  return top;
}

// A NaN is taken, and then so is the next value.
float max_macro(const float* a, float top, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  for (int i = 0; i < n; i++) top = top > a[i] ? top : a[i];
  return top;
}

// A loop that stores cannot be run again after a NaN.
float max_macro_and_copy(float* restrict b, const float* a, float top, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}not vectorized: {{.*}}previous iteration
  for (int i = 0; i < n; i++) top = top > a[i] ? top : a[i], b[i] = 2 * a[i];
  return top;
}

int by_index(const double* a, int n) {
  int best = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  for (int i = 1; i < n; i++)
    if (a[i] < a[best]) best = i;
  return best;
}

float by_function(const float* a, float best, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  for (int i = 0; i < n; i++)
    if (__builtin_fabsf(a[i]) > __builtin_fabsf(best)) best = a[i];
  return best;
}

// The position wraps, so the last is not the largest.
unsigned char last_id(const int* a, unsigned char id, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  for (long i = 0; i < n; i++)
    if (a[i] > 0) id = i + 250;
  return id;
}

// The payload is the old key, so the key is needed in each iteration.
int dethroned(const int* a, int top, int n) {
  int before = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}scan, selection
  for (int i = 0; i < n; i++)
    if (a[i] > top) before = top, top = a[i];
  return before;
}

// The source loads the payload only for a winner, and so must the code after the loop.
int lazy(const float* a, const int* tags, float low, int n) {
  int found = -1;
  // CHECK: :[[@LINE+1]]:{{.*}}selection, {{[^s]}}
  for (int i = 0; i < n; i++)
    if (a[i] <= low) low = a[i], found = tags[tags[i] & 7];
  return found;
}

// This payload is gone by the end of the loop.
int overwritten(const int* restrict a, int* restrict tags, int n) {
  int found = -1;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  for (int i = 0; i < n; i++) {
    if (a[i] > 5) found = tags[i];
    tags[i] = a[i] * 3;
  }
  return found;
}

// CHECK: loops checked, 0 not checked
