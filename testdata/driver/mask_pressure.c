// Unrolling stops before the masks outgrow their registers.
// RUN: %vplan-opt %s -- -march=znver5 | FileCheck %s

// CHECK: (VF 16, UF 4,
void few(long n, int* restrict out, const int* keys) {
  for (long i = 0; i < n; i++) {
    if (keys[i] == 3) out[i] = 1;
  }
}

// CHECK: (VF 16, UF {{1|2}},
void many(long n, int* restrict out, int* restrict other, const int* keys) {
  for (long i = 0; i < n; i++) {
    const int key = keys[i];
    const int a = key > 10, b = key & 2, c = key & 32, d = key < 500, e = key & 256;
    if (a && b && c && d && e) out[i] = key;
    other[i] = (a ? key : 3) + (b ? key : 5) * (c ? key : 7) - (d ? key : 9) * (e ? key : 11);
  }
}
