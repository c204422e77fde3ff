// The option `count` tells where a loop's iterations ran, and which guards failed.
// RUN: %clang -O2 -g -fpass-plugin=%plugin %s -o %t \
// RUN:   -mllvm -vplan-options=count,function=add,force-vf=4,force-uf=1,tail=scalar
// RUN: %t 2>&1 | FileCheck %s

__attribute__((noinline)) void add(int* a, const int* b, int n) {
  // CHECK: vplan: {{.*}}count.c:[[@LINE+2]]:3: 3 runs; iterations: main 200, scalar 53
  // CHECK: vplan: {{.*}}count.c:[[@LINE+1]]:3: 1 times false: {{.*}}keep their order
  for (int i = 0; i < n; i++) a[i] += b[i];
}

int a[200], b[200];

int main(void) {
  add(a, b, 100);
  add(a, b, 103);
  add(a + 1, a, 50);
}
