// The time of a reshaped nest goes to the loop whose report tells the new shape.
// REQUIRES: avx2
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %vplan-opt --no-fixes --options=verify-each --build='$CC -O3 -march=x86-64-v3 %s -o app' --run=./app | FileCheck %s
// RUN: %vplan-opt %s --options=profile=vplan.profile -- -march=x86-64-v3 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLANNED --implicit-check-not=warning

#include <time.h>

__attribute__((noinline)) void multiply(float* restrict c, const float* restrict a, const float* restrict b, int n) {
  // CHECK: {{^}} 1 {{.*}}reshaped.c:[[@LINE+3]]:3 in multiply
  // CHECK: the reshaped nest runs in its place{{.*}}tile
  // PLANNED: the reshaped nest runs in its place{{.*}}tile
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < n; k++) {
        c[i * n + j] += a[i * n + k] * b[k * n + j];
      }
    }
  }
}

// A block takes the place of these loops, which does not make the profile stale.
int differences(const unsigned char* a, const unsigned char* b, long pitch) {
  int sum = 0;
  for (int y = 0; y < 16; y++)
    for (int x = 0; x < 16; x++) sum += __builtin_abs(a[y * pitch + x] - b[y * pitch + x]);
  return sum;
}

float a[300 * 300], b[300 * 300], c[300 * 300];

void repeat(int times, int n) {
  for (int round = 0; round < times; round++) {
    clock();
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
}

int main(int argc, char** argv) {
  while (clock() < CLOCKS_PER_SEC / 4) multiply(c, a, b, 299 + argc);
}
