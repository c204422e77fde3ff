// LLVM widens a masked load of 8 bytes to 16, and does not clear the lanes that it adds to the mask.
// REQUIRES: x86_64
// DEFINE: %{compile} = %clang -O3 -ffp-contract=off -fpass-plugin=%plugin -mllvm -vplan-options=verify-each %s
// RUN: %{compile} -march=x86-64-v4 -mtune=icelake-server -o %t
// RUN: %if avx512f %{ %t %}
// RUN: %{compile} -march=icelake-server -S -emit-llvm -o - | FileCheck %s --implicit-check-not=masked.load.v8i8

// CHECK: masked.load.v16i8
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

#define LEVEL(x) (uint8_t)((x) > -1 && (x) < 127 ? (uint8_t)(x) : 1)

__attribute__((noinline)) void correct(const double* restrict in, const double* restrict other,
                                       const uint8_t* restrict kind, const uint8_t* restrict weight,
                                       double* restrict log, double* restrict scale, double* restrict out, int n,
                                       uint64_t off, double bias) {
  int i = 0;
  for (const double* p = in; p != in + n; p++, i++) {
    const double unit = *p / *p;
    double value;
    if ((uint8_t)(LEVEL(unit) - (uint8_t)off) != LEVEL(unit)) {
      value = other[i] - bias - bias;
    } else {
      double step = *p * 0.1;
      if (kind[i] == 2) {
        log[i] = i / (step + weight[i]);
        step = weight[i] + 2.0;
      } else {
        step = unit / step + bias;
      }
      scale[i] = step;
      value = scale[i] / scale[i] - (log[i] + i);
    }
    out[i] = value;
  }
}

int main(void) {
  enum { kPage = 4096, kCount = 64 };
  uint8_t* pages = mmap(0, 2 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + kPage, kPage, PROT_NONE);
  static double in[kCount], other[kCount], log[kCount], scale[kCount], out[kCount];
  static uint8_t weight[kCount];
  for (volatile int n = 1; n <= kCount; n++)
    correct(in, other, pages + kPage - n, weight, log, scale, out, n, n < 0, n);
  puts("no fault");
}

// Stores too, and other narrow types.
// RUN: %clang -O3 -fpass-plugin=%plugin -mllvm -vplan-options=force-vf=2 -march=x86-64-v4 %s -S \
// RUN:   -emit-llvm -o - | FileCheck %s --check-prefix=TWO --implicit-check-not='masked.store.v2i{{[0-9]+}}'
// TWO-DAG: masked.store.v16i8
// TWO-DAG: masked.store.v8i16
// TWO-DAG: masked.store.v4i32
void keep(int8_t* restrict a, int16_t* restrict b, int32_t* restrict c, const long* in, int n) {
  for (int i = 0; i < n; i++) {
    if (in[i] > 0) a[i] = b[i] = c[i] = in[i];
  }
}
