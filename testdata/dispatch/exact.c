// A version gives the bits of the baseline build, although its processor could fuse a multiply-add
// or add in another order.
// REQUIRES: x86_64, qemu-x86_64, qemu-aarch64
// DEFINE: %{flags} =
// DEFINE: %{compile} = %clang -O3 -fpass-plugin=%plugin -fopenmp-simd %{flags} %s
// DEFINE: %{build} = %{compile} -o %t.plain && %{compile} -mllvm -vplan-options=dispatch -Rpass=vplan -o %t 2> %t.remarks
// DEFINE: %{x86} = %{build} && %t.plain > %t.out && %t | diff %t.out - && \
// DEFINE:   qemu-x86_64 -cpu qemu64 %t | diff %t.out - && \
// DEFINE:   qemu-x86_64 -cpu Nehalem %t | diff %t.out - && \
// DEFINE:   qemu-x86_64 -cpu Haswell %t | diff %t.out -

// RUN: %{x86} && FileCheck %s < %t.remarks
// The inputs tell a fused multiply-add from a split one.
// RUN: %{compile} -mllvm -vplan-options=dispatch,dispatch-inexact -o %t
// RUN: qemu-x86_64 -cpu Haswell %t | not diff %t.out - > /dev/null

// REDEFINE: %{flags} = -ffp-contract=fast
// RUN: %{x86} && FileCheck %s < %t.remarks
// REDEFINE: %{flags} = -flto -fuse-ld=lld -Wl,--load-pass-plugin=%plugin
// RUN: %{x86} && llvm-nm %t | grep x86_64_v3
// REDEFINE: %{flags} = -ffast-math
// RUN: %{x86} && FileCheck %s --check-prefix=FAST < %t.remarks

// REDEFINE: %{flags} = --target=aarch64-linux-gnu -static -fuse-ld=lld
// RUN: %{compile} -o %t.plain && qemu-aarch64 -cpu cortex-a72 %t.plain > %t.out
// RUN: %{compile} -mllvm -vplan-options=dispatch,force -o %t && llvm-nm %t | grep 'polynomial.sve'
// RUN: qemu-aarch64 -cpu max,sve=off %t | diff %t.out -
// RUN: qemu-aarch64 -cpu max,sve-default-vector-length=64 %t | diff %t.out -

#include <stdio.h>
#include <string.h>

#define KEEP __attribute__((noinline))
enum { kCount = 1003 };
float x[kCount], y[kCount];

KEEP void polynomial(float* out, const float* in, float c, int n) {
  // CHECK: exact.c:[[@LINE+2]]:{{.*}} x86-64-v3 version
  // FAST: exact.c:[[@LINE+1]]:{{.*}} no version for a richer processor: fast-math would let
  for (int i = 0; i < n; i++) out[i] = (in[i] * c + 0.3f) * in[i] - c * out[i];
}

// The backend fuses this too, under -ffp-contract=fast.
KEEP void apart(float* out, const float* in, int n) {
#pragma clang fp contract(off)
  // CHECK: exact.c:[[@LINE+1]]:{{.*}} x86-64-v3 version
  for (int i = 0; i < n; i++) out[i] = in[i] * in[i] - out[i];
}

KEEP float total(const float* in, int n) {
  float sum = 0;
  // CHECK: exact.c:[[@LINE+1]]:{{.*}} no version for a richer processor: its pragma would let
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += in[i];
  return sum;
}

KEEP unsigned digest(const float* in, int n) {
  unsigned hash = 0;
  // FAST: exact.c:[[@LINE+1]]:{{.*}} x86-64-v3 version
  for (int i = 0; i < n; i++) {
    unsigned bits;
    memcpy(&bits, &in[i], sizeof bits);
    hash += bits * (2 * i + 1);
  }
  return hash;
}

int main(int argc, char** argv) {
  for (volatile int i = 0; i < kCount; i++) x[i] = (i * 7919 % 1009) * 0.0013f;
  for (int n = argc; n <= kCount; n += 167) {
    polynomial(y, x, 0.7f, n);
    apart(y, x, n);
    printf("%x %a\n", digest(y, n), total(y, n));
  }
}
