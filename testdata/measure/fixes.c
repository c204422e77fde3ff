// Each fix is compiled before it is offered, applies as a diff, and then gives a vector loop.
// DEFINE: %{flags} = --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: rm -rf %t && mkdir %t && cd %t && grep -v '^//' %s >a.c && cp a.c before.c
// RUN: %vplan-opt a.c --fixes -- %{flags} | FileCheck %s
// RUN: cmp a.c before.c
// RUN: %vplan-opt a.c --format=diff -- %{flags} | patch -p0
// RUN: %vplan-opt a.c -- %{flags} -fno-math-errno -fveclib=libmvec | grep -c 'not vectorized' | grep -x 2
//
// So it is with Windows' ends of lines, and none at the end.
// RUN: sed 's/$/\r/' before.c | head -c -2 >crlf.c
// RUN: %vplan-opt crlf.c --format=diff -- %{flags} | patch -p0 --binary
// RUN: sed 's/$/\r/' a.c | head -c -2 | cmp - crlf.c

// CHECK: [in lookup]
// CHECK-NEXT: Fix: Declare 'out', 'table' and 'keys' restrict
// CHECK-NEXT: You promise that in every call,
// CHECK: +void lookup(float* __restrict out, const float* __restrict table, const int* __restrict keys, int n) {
void lookup(float* out, const float* table, const int* keys, int n) {
  for (int i = 0; i < n; i++) out[i] = (table[keys[i]] / 3 + 1) / (keys[i] + 2);
}

// A cold function has no room for a guard.
// CHECK: [in wrapping]
// CHECK-NEXT: Fix: Make 'i' an unsigned long
__attribute__((cold)) void wrapping(float* a, unsigned long n) {
  for (unsigned i = 0; i < n; i++) a[i] = a[i] / 3;
}

struct Filter {
  float scale, bias;
  int size;
};

// CHECK: [in members]
// CHECK-NEXT: Fix: Read 'f->size', 'f->scale' and 'f->bias' once, before the loop
// CHECK: +  int local_size = f->size;
void members(struct Filter* f, float* out, const int* at) {
  for (int i = 0; i < f->size; i++) out[at[i]] = (i * f->scale + f->bias) / (i + f->bias) / (i + f->scale);
}

float expf(float);

// CHECK: [in powers]
// CHECK-NEXT: Fix: Compile with -fno-math-errno, and compile with -fveclib=libmvec
// CHECK-NEXT: You promise that nothing reads errno
void powers(float* a, int n) {
  for (int i = 0; i < n; i++) a[i] = expf(a[i]);
}

// A pragma would vectorize these at a loss, or not at all.
// CHECK: [in chained]
// CHECK-NOT: Fix
// CHECK: [in device]
// CHECK-NOT: Fix
void chained(float* a, int n) {
  for (int i = 1; i < n; i++) a[i] = 1 / a[i - 1];
}

void device(volatile int* port, int n) {
  for (int i = 0; i < n; i++) port[i] = i;
}

// CHECK: [in sum]
// CHECK-NEXT: Fix: Let the loop reorder its arithmetic
float sum(const float* a, int n) {
  float total = 0;
  for (int i = 0; i < n; i++) total += a[i];
  return total; }
