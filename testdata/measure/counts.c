// A run is counted exactly while it is short, whatever form its loops have.
// REQUIRES: x86_64
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %vplan-opt --build='$CC -O2 %s -o app' --run=./app --format=json 2>log >report.json \
// RUN:   --options=verify-each,force-vf=4,force-uf=1
// RUN: python3 %S/inputs/loop.py <report.json | FileCheck %s
// RUN: grep 'result 1137' log
//
// Without the runtime the program runs as ever, and processes and threads add up.
// RUN: ./app | grep 'result 1137'
// RUN: %vplan-opt --build='$CC -O2 %s -o app' --run='./app; ./app thread; ./app crash' --format=json \
// RUN:   2>log | python3 %S/inputs/loop.py | FileCheck %s --check-prefix=THRICE
// RUN: grep "warning: .* ended with status" log
// THRICE: add vectorized 6x8 3x50 3x100

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

// CHECK: add vectorized 2x8 1x50 1x100 [1 the accesses to 'a[i]' {{.*}} keep their order
APART void add(int* a, const int* b, int n) {
  for (int i = 0; i < n; i++) a[i] += b[i];
}

// CHECK-NEXT: find vectorized 1x3 1x71 1x200 {{.*}}[{{[12]}} the exit at {{.*}}] [{{[12]}} the exit at
APART int find(const int* a, int n, int wanted) {
  for (int i = 0; i < n; i++)
    if (a[i] == wanted) return i;
  return -1;
}

int complaints;
APART void complain(int i) { complaints += printf("%d\n", i) > 0; }

// CHECK-NEXT: checked vectorized 1x200 {{.*}}[2 the side exit at [[@LINE+3]]:
APART void checked(int* restrict out, const int* restrict in, int n) {
  for (int i = 0; i < n; i++) {
    if (in[i] % 128 == 5) complain(i);
    out[i] = 3 * in[i];
  }
}

struct Node {
  struct Node* next;
};

// CHECK-NEXT: length declined 1x3
APART int length(const struct Node* node) {
  int count = 0;
  for (; node; node = node->next) count++;
  return count;
}

// CHECK-NEXT: backward {{[a-z]+}} 1x10
APART const int* backward(const int* p, int wanted) {
  while (*p != wanted) p -= 2;
  return p;
}

// CHECK-NEXT: unused vectorized{{$}}
APART void unused(int* a, int n) {
  for (int i = 0; i < n; i++) a[i] *= 3;
}

int a[200], b[200], c[200];
struct Node nodes[3] = {{&nodes[1]}, {&nodes[2]}};

void* work(void* unused) {
  for (int i = 0; i < 200; i++) b[i] = i;
  add(a, b, 8);
  add(a, b, 8);
  add(a, b, 100);
  add(a + 1, a, 50);
  checked(c, b, 200);
  const int found = find(b, 200, 2) + find(b, 200, 70) + find(b, 200, -5);
  printf("result %d\n", found + complaints + length(nodes) + *backward(b + 100, 82) + c[199] + a[99] + 283);
  return NULL;
}

int main(int argc, char** argv) {
  pthread_t thread;
  if (argc > 1 && argv[1][0] == 't') return pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL);
  work(NULL);
  if (argc > 1) abort();
}
