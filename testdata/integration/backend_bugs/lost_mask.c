// LLVM moves the sign mask to an integer with vmovmskpd, and leaves unset the mask register that a
// later kshiftrb reads.
// REQUIRES: x86_64
// DEFINE: %{compile} = %clang -O3 -fpass-plugin=%plugin -mllvm -vplan-options=force,verify-each %s
// RUN: %{compile} -march=x86-64-v4 -o %t
// RUN: %if avx512f %{ %t %}
// RUN: %{compile} -march=x86-64-v4 -S -o - | FileCheck %s
// RUN: %{compile} -march=skylake-avx512 -S -o - | FileCheck %s
// RUN: %clang -O3 -fpass-plugin=%plugin %s -march=x86-64-v4 -mllvm -vplan-options=force,portable \
// RUN:   -S -o - | FileCheck %s

// CHECK-LABEL: widen:
// CHECK-NOT: vmovmskpd
// CHECK: vpmovq2m
// CHECK-NOT: vmovmskpd
// CHECK-LABEL: main:
#include <stdint.h>
#include <stdio.h>

// A ledger stores a sign bit and a magnitude; an empty entry has no bits set.
__attribute__((noinline)) void widen(__int128* restrict wide, const int64_t* entries, size_t n) {
  for (size_t i = 0; i < n; i++) {
    __int128 size = entries[i] & INT64_MAX;
    wide[i] = entries[i] == 0 ? 0 : entries[i] < 0 ? -size : size;
  }
}

enum { kCount = 64 };
static int64_t entries[kCount];
static __int128 wide[kCount];

static int amount(int i) { return i % 3 ? i + 1 : -(i + 1); }

int main(void) {
  volatile size_t count = kCount;
  for (volatile int i = 0; i < kCount; i++) entries[i] = amount(i) < 0 ? INT64_MIN - amount(i) : amount(i);
  widen(wide, entries, count);
  int wrong = 0;
  for (volatile int i = 0; i < kCount; i++) wrong += wide[i] != amount(i);
  printf("%d of %d wrong\n", wrong, kCount);
  return wrong != 0;
}
