// RUN: %vplan-opt %s --explain -- --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s

// CHECK-LABEL: explain.c:{{.*}}: in scale
// CHECK-NEXT: Vectorized: VF 8
// CHECK-NEXT: Guards
// CHECK-NEXT: 'out[i]' ({{.*}}) and 'in[i]'
// CHECK: Most expensive in the vector loop
// CHECK-NEXT: %: fdiv at {{.*}} in: out[i] = 3 / in[i];
// CHECK: Cycles per source iteration
// CHECK-NEXT: scalar {{.*}} 1.00x
// CHECK: * VF 8
void scale(float *out, const float *in, int n) {
  for (int i = 0; i < n; i++)
    out[i] = 3 / in[i];
}

// CHECK-LABEL: in lookup
// CHECK: At fault
// CHECK-DAG: the store to 'out[i]'
// CHECK-DAG: the load of 'table[keys[i]]'
// CHECK: Cure
// CHECK-NEXT: declare them 'restrict'
void lookup(float *out, const float *table, const int *keys, int n) {
  for (int i = 0; i < n; i++)
    out[i] = 1 / (3 / table[keys[i]] + 1);
}

// CHECK-LABEL: in lookup_cured
// CHECK-NEXT: Vectorized
void lookup_cured(float *restrict out, const float *table, const int *keys,
                  int n) {
  for (int i = 0; i < n; i++)
    out[i] = 1 / (3 / table[keys[i]] + 1);
}

// No promise parts an array from itself.
// CHECK-LABEL: in in_place
// CHECK-NEXT: Not vectorized
// CHECK-NOT: Cure
void in_place(float *out, const int *keys, int n) {
  for (int i = 0; i < n; i++)
    out[i] = 1 / (3 / out[keys[i]] + 1);
}

// CHECK-LABEL: in product
// CHECK: Cure
// CHECK-NEXT: be reordered
float product(const float *a, int n) {
  float total = 1;
  for (int i = 0; i < n; i++)
    total *= a[i];
  return total;
}

float sqrtf(float);

// CHECK-LABEL: in roots
// CHECK: Cure
// CHECK-NEXT: -fno-math-errno (estimated
void roots(float *restrict out, const float *a, int n, int m) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < m; j++)
      sum += sqrtf(a[i + j]);
    out[i] = sum;
  }
}

float expf(float);

// CHECK-LABEL: in exponentials
// CHECK: Cure
// CHECK-NEXT: -fno-math-errno -fveclib=libmvec
void exponentials(float *a, int n) {
  for (int i = 0; i < n; i++)
    a[i] = expf(a[i]);
}

// The flag would only uncover the next obstacle.
// CHECK-LABEL: in permuted_in_place
// CHECK-NEXT: Not vectorized: {{.*}}errno
// CHECK-NOT: Cure
void permuted_in_place(float *a, const int *keys, int n) {
  for (int i = 0; i < n; i++)
    a[i] = expf(a[keys[i]]);
}

// CHECK-LABEL: in filter
// CHECK-NEXT: Vectorized: {{.*}}outer loop
// CHECK: %: multiply-add at
// CHECK-LABEL: in filter
// CHECK-NEXT: is vectorized instead; here, the variable 'sum' {{.*}} floating-point reduction
void filter(float *restrict out, const float *in, const float *taps, int n, int m) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < m; k++)
      sum += in[i + k] * taps[k];
    out[i] = sum;
  }
}

// The pragma would not let a scan be reordered.
// CHECK-LABEL: explain.c:{{.*}}: in running_total
// CHECK: Cure
// CHECK-NEXT: -ffast-math
void running_total(float *restrict out, const float *in, float sum, int n) {
  for (int i = 0; i < n; i++)
    out[i] = sum += in[i];
}
