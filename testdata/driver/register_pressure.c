// Unrolling stops before the registers run out.
// RUN: %vplan-opt %s -- -march=znver5 | FileCheck %s
// RUN: %vplan-opt %s --function=expand -- -march=x86-64-v3 | FileCheck %s --check-prefix=TABLE

// CHECK: (VF 16, UF 4,
void few_masks(long n, int* restrict out, const int* keys) {
  for (long i = 0; i < n; i++) {
    if (keys[i] == 3) out[i] = 1;
  }
}

// CHECK: (VF 16, UF {{1|2}},
void many_masks(long n, int* restrict out, int* restrict other, const int* keys) {
  for (long i = 0; i < n; i++) {
    const int key = keys[i];
    const int a = key > 10, b = key & 2, c = key & 32, d = key < 500, e = key & 256;
    if (a && b && c && d && e) out[i] = key;
    other[i] = (a ? key : 3) + (b ? key : 5) * (c ? key : 7) - (d ? key : 9) * (e ? key : 11);
  }
}

// TABLE: (VF {{32, UF 1|16, UF [12]|8, UF [124]}}, expand
void expand(long n, int* restrict out, const int* packed, const char* present) {
  for (long i = 0; i < n; i++) out[i] = present[i] ? *packed++ : 0;
}
