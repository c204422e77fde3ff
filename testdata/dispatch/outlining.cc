// Where a function cannot be copied whole, or not with profit, its nests are outlined.
// REQUIRES: x86_64, qemu-x86_64
// DEFINE: %{compile} = %clangxx -O2 -g -fpass-plugin=%plugin -fverify-intermediate-code %s
// RUN: %clangxx -O0 %s -o %t.plain && %t.plain > %t.out
// RUN: %{compile} -mllvm -vplan-options=dispatch,force,verify-each -o %t
// RUN: %t | diff %t.out - && qemu-x86_64 -cpu Haswell %t | diff %t.out -
// RUN: llvm-nm -n %t | llvm-cxxfilt | FileCheck %s
// RUN: %{compile} -mllvm -vplan-options=dispatch,verify-each -Rpass=vplan -o %t 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %t | diff %t.out - && qemu-x86_64 -cpu qemu64 %t | diff %t.out -
// RUN: %{compile} -mllvm -vplan-options=dispatch,force -fsanitize=address -o %t && %t | diff %t.out -

#include <cstdio>
#include <vector>

#define KEEP __attribute__((noinline))
#define PIN_FUNCTION() asm volatile("")

// CHECK-DAG: Exits({{.*}}.loop.x86_64_v3
KEEP long Exits(const int* in, int n, int* last) {
  PIN_FUNCTION();
  int sum = 0;
  for (int i = 0; i < n; i++) {
    if (in[i] == 77) return -i;
    sum += in[i] * 3;
    if (in[i] == 991) {
      *last = i;
      break;
    }
  }
  return sum;
}

// The second loop counts up to where the first one ended.
// CHECK-DAG: Chained({{.*}}.loop.x86_64_v3
KEEP int Chained(int* data, int n) {
  PIN_FUNCTION();
  int length = 0;
  while (length < n && data[length] != 500) length++;
  int sum = 0;
  for (int i = 0; i < length; i++) sum += data[i] * data[i];
  return sum;
}

// What `restrict` says goes with the nest, so its versions test nothing.
KEEP void Apart(int* __restrict out, const int* __restrict in, int n) {
  PIN_FUNCTION();
  // REMARK: outlining.cc:[[@LINE+1]]:{{.*}} x86-64-v3 version, {{[a-z ,]*}}estimated
  for (int i = 0; i < n; i++) out[i] = in[i] * in[i];
}

// These two come from one `restrict` pointer, and do overlap.
// CHECK-DAG: Overlapping({{.*}}.loop.x86_64_v3
KEEP void Overlapping(int* __restrict data, int gap, int n) {
  const int* in = gap > 2 ? data + 1 : data;
  int* out = data + gap;
  for (int row = 0; row < 3; row++, in += 50, out += 50) {
    PIN_FUNCTION();
    for (int i = 0; i < n; i++) out[i] = (in[i] * in[i] + row) & 1023;
  }
}

KEEP void Fill(int* scratch, int seed) { scratch[seed & 63] = seed; }

// A variable lives for one iteration of the outlined nest, and shares no slot with another.
// CHECK-DAG: Scratch({{.*}}.loop.x86_64_v3
KEEP int Scratch(const int* in, int n) {
  PIN_FUNCTION();
  int outer[64] = {};
  Fill(outer, n);
  int sum = 0;
  for (int row = 0; row < n; row++) {
    int inner[64];
    for (int i = 0; i < 64; i++) inner[i] = in[i] * row;
    Fill(inner, row);
    sum += inner[in[row] & 63] + outer[row & 63];
  }
  return sum;
}

[[noreturn]] KEEP void Reject(int at) { throw at; }
KEEP void Check(int value) {
  if (value > 100000) throw value;
}

// An exception unwinds through the version.
// CHECK-DAG: Throws({{.*}}.loop.x86_64_v3
KEEP void Throws(int* data, int n) {
  PIN_FUNCTION();
  for (int row = 0; row < 9; row++) {
    for (int i = 0; i < n; i++) data[i] = (data[i] * data[i] + row) & 0x1ffff;
    Check(data[0]);
  }
}

// CHECK-DAG: CleansUp({{.*}}.x86_64_v3
KEEP int CleansUp(const int* in, int n) {
  std::vector<int> squares(n);
  for (int i = 0; i < n; i++) squares[i] = in[i] * in[i];
  if (n % 2) Reject(squares[n / 2]);
  return n ? squares.back() : 0;
}

int main() {
  for (int n = 0; n < 200; n += 1 + n / 8) {
    std::vector<int> a(400), b(400);
    for (volatile int i = 0; i < 400; i = i + 1) a[i] = (i * 37 + n * 11) % 1009;
    int last = -1;
    const long found = Exits(a.data(), n, &last);
    Apart(b.data(), a.data(), n);
    std::printf("%ld %d %d %d %d", found, last, Chained(a.data(), n), Scratch(a.data(), n), b[n / 2]);
    Overlapping(a.data(), n % 7, n);
    try {
      std::printf(" %d", CleansUp(a.data(), n));
      Throws(a.data(), n);
    } catch (int thrown) {
      std::printf(" thrown %d", thrown);
    }
    unsigned hash = 0;
    for (const int value : a) hash = hash * 31 + value;
    std::printf(" %x\n", hash);
  }
}
