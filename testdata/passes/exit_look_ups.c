// An exit may depend on a small table of bytes that the loop was handed, or on any table that its
// index cannot leave.
//
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %vplan-opt %s --check --options=verify-each %{flags} | FileCheck %s
// RUN: %vplan-opt %s --options=no-read-ahead %{flags} | FileCheck %s --check-prefix=EXACT
// EXACT-NOT: vectorized loop

long find_class(const unsigned char* text, const unsigned char* in_class, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}lies in one page
  for (long i = 0; i < n; i++)
    if (in_class[text[i]]) return i;
  return -1;
}

// The source may never touch this table.
long find_before_end(const unsigned char* text, const unsigned char* in_class, const int* stop, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}not vectorized: an exit depends on the load of 'in_class
  for (long i = 0; i < n; i++) {
    if (stop[i]) return -2;
    if (in_class[text[i]]) return i;
  }
  return -1;
}

extern const int kWeights[1024];

// Near the end of a page, the lanes past it must still have an index.
long until_negative(float* restrict out, const unsigned short* codes, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (
  for (long i = 0; i < n; i++) {
    const int weight = kWeights[codes[i] >> 2 & 1023];
    if (weight < 0) return i;
    out[i] = 1.0f / weight;
  }
  return -1;
}

long index_too_wide(float* restrict out, const unsigned short* codes, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}not vectorized: an exit depends on the load of 'kWeights
  for (long i = 0; i < n; i++) {
    const int weight = kWeights[codes[i] >> 5];
    if (weight < 0) return i;
    out[i] = 1.0f / weight;
  }
  return -1;
}

// CHECK: 2 loops checked, 0 not checked
