// Each fix is compiled before it is offered, applies as a diff, and then gives a vector loop.
// DEFINE: %{flags} = --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: rm -rf %t && mkdir %t && cd %t && grep -v '^//' %s >a.c && cp a.c before.c
// RUN: %vplan-opt a.c --fixes -- %{flags} | FileCheck %s
// RUN: cmp a.c before.c
// RUN: %vplan-opt a.c --format=diff -- %{flags} | patch -p0
// RUN: %vplan-opt a.c -- %{flags} -fno-math-errno | grep -c 'not vectorized' | grep -x 2
//
// So it is with Windows' ends of lines, and none at the end.
// RUN: sed 's/$/\r/' before.c | head -c -2 >crlf.c
// RUN: %vplan-opt crlf.c --format=diff -- %{flags} | patch -p0 --binary
// RUN: tr -d '\r' <crlf.c | cmp - <(head -c -1 a.c)

// CHECK: [in lookup]
// CHECK-NEXT: Fix: Declare 'out', 'table' and 'keys' restrict
// CHECK-NEXT: You promise that in every call,
// CHECK: +void lookup(float* __restrict out, const float* __restrict table, const int* __restrict keys, int n) {
void lookup(float* out, const float* table, const int* keys, int n) {
  for (int i = 0; i < n; i++) out[i] = (table[keys[i]] / 3 + 1) / (keys[i] + 2);
}

// CHECK: [in wrapping]
// CHECK-NEXT: Fix: Make 'i' an unsigned long
void wrapping(float* a, unsigned long n) {
  for (unsigned i = 0; i < n; i += 3) a[i] = a[i] / (a[i + 1] + 1) / a[i + 2];
}

struct Image {
  unsigned char* pixels;
  unsigned char* map;
  int* rows;
  int size;
};

// CHECK: [in members]
// CHECK-NEXT: Fix: Read 'image->size', {{.*}} once, before the loop
// CHECK: +  int local_size = image->size;
void members(struct Image* image) {
  for (int i = 0; i < image->size; i++) image->pixels[image->rows[i]] = i / 7 * (i % 5) / 3;
}

float sqrtf(float);

// CHECK: [in roots]
// CHECK-NEXT: Fix: Compile with -fno-math-errno
// CHECK-NEXT: You promise that nothing reads errno
void roots(float* a, int n) {
  for (int i = 0; i < n; i++) a[i] = sqrtf(a[i]);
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
