// What the passes do for an inner loop, they do around a child loop too.
//
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %vplan-opt %s --explain --options=verify-each %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check --options=force-vf=4,force-uf=2,force-outer %{flags} \
// RUN:   | FileCheck %s --check-prefix=REPORT

void report(int);
void abort(void);
float sqrtf(float);

// No plan can speed up this loop by itself.
static inline float settle(float v) {
#pragma nounroll
  for (int k = 0; k < 12; k++) v = v * v + 0.1f;
  return v;
}
#define FOR for (long i = 0; i < n; i++)

// CHECK: in filter{{[[:space:]]+}}Vectorized: {{.*}} outer loop, compress
long filter(float* restrict out, const float* x, long n) {
  long kept = 0;
  FOR if (settle(x[i]) > x[i]) out[kept++] = x[i];
  return kept;
}

// CHECK: in count{{[[:space:]]+}}Vectorized: {{.*}} outer loop, indirect update
void count(int* restrict bins, const float* x, long n) { FOR bins[(int)settle(x[i]) & 255]++; }

// CHECK: in count_two{{[[:space:]]+}}Vectorized: {{.*}} outer loop, histogram
void count_two(int* restrict bins, const float* x, long n) { FOR bins[settle(x[i]) > x[i]]++; }

// CHECK: in mark{{[[:space:]]+}}Vectorized: {{.*}} outer loop, bit packing
void mark(unsigned char* restrict bits, const float* x, long n) {
  FOR bits[i >> 3] |= (settle(x[i]) > x[i]) << (i & 7);
}

// CHECK: in to_sentinel{{[[:space:]]+}}Vectorized: {{.*}} outer loop, early exit
void to_sentinel(float* restrict out, const float* x) {
  for (long i = 0; x[i] > 0; i++) out[i] = settle(x[i]);
}

// CHECK: in find{{[[:space:]]+}}Vectorized: {{.*}} outer loop, side exit
long find(const float* x, long n) {
  FOR if (settle(x[i]) > x[i]) return i;
  return -1;
}

// CHECK: in checked{{[[:space:]]+}}Vectorized: {{.*}} outer loop
void checked(float* restrict out, const float* x, long n, long size) {
  FOR {
    if (i >= size) abort();
    out[i] = settle(x[i]);
  }
}

// CHECK: in logged{{[[:space:]]+}}Vectorized: {{.*}} outer loop, side exit
void logged(float* restrict out, const float* x, long n) {
  FOR if ((out[i] = settle(x[i])) > 9) report(i);
}

// CHECK: in roots{{[[:space:]]+}}Vectorized: {{.*}} outer loop, side exit
void roots(float* restrict out, const float* x, long n) {
  FOR out[i] = sqrtf(settle(x[i]) - x[i]);
}

struct Buffer {
  unsigned char* bytes;
  long n;
};

// CHECK: in reloaded{{[[:space:]]+}}Vectorized: {{.*}} outer loop
void reloaded(struct Buffer* b, const float* x) {
  for (long i = 0; i < b->n; i++) b->bytes[i] = settle(x[i]) > x[i];
}

// CHECK: in ring{{[[:space:]]+}}Vectorized: {{.*}} outer loop, in stretches
void ring(float* restrict out, const float* x, unsigned head, int n) {
  for (int i = 0; i < n; i++) out[i] = settle(x[(head + i) & 1023]);
}

// The load of the next element moves above the child, and the store stays below it.
// CHECK: in reordered{{[[:space:]]+}}Vectorized: {{.*}} outer loop
void reordered(float* restrict a, float* restrict b, const float* x, long n) {
  FOR {
    a[i] = settle(x[i]);
    b[i] = a[i + 1];
  }
}

// CHECK: in correlate{{[[:space:]]+}}Not vectorized: {{.*}} however often this loop takes its side exit
void correlate(int* restrict out, const int* x, const int* pattern, long n) {
  FOR {
    int sum = 0;
    for (int k = 0; k < 200; k++) sum += x[i + k] * pattern[k];
    out[i] = sum;
    if (x[i] > 9) report(i);
  }
}

// CHECK: in past_the_exit{{[[:space:]]+}}Not vectorized: an exit depends on {{.*}} in an inner loop
long past_the_exit(const float* rows, long n) {
  FOR {
    float sum = 0;
    for (int k = 0; k < 100; k++) sum += rows[i * 100 + k];
    if (sum > 1) return i;
  }
  return -1;
}

// CHECK: in endless{{[[:space:]]+}}Not vectorized: an exit depends on an inner loop whose length varies
long endless(const float* x, long n) {
  FOR {
    float v = 1;
    while (v < 100) v *= x[i];
    if (v > 150) return i;
  }
  return -1;
}

// REPORT: 15 loops checked, 0 not checked
