// The lowest or highest of an array of pointers, and where it stands.
// DEFINE: %{compile} = %clang -O2 -fpass-plugin=%plugin %s -o %t
// RUN: %{compile} -mllvm -vplan-options=verify-each && %t
// RUN: %{compile} -march=native -mllvm -vplan-options=check,force-vf=4,force-outer -Rpass=vplan 2>&1 \
// RUN:   | FileCheck %s && %t
// RUN: %{compile} --target=x86_64-linux-gnu -march=x86-64-v3 -c -mllvm -vplan-options=verify-each
// RUN: %{compile} --target=x86_64-linux-gnu -march=znver5 -c -mllvm -vplan-options=verify-each

#define KERNEL __attribute__((noinline))

KERNEL char* lowest(char** blocks, int n) {
  char* low = blocks[0];
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (int i = 1; i < n; ++i) {
    if (blocks[i] < low) low = blocks[i];
  }
  return low;
}

KERNEL char* highest(char** blocks, long n) {
  char* high = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (long i = n; i-- > 0;) high = high > blocks[i] ? high : blocks[i];
  return high;
}

KERNEL int last_lowest(char** blocks, int n) {
  char* low = blocks[0];
  int where = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (int i = 1; i < n; ++i) {
    if (blocks[i] <= low) low = blocks[i], where = i;
  }
  return where;
}

int main(void) {
  static char arena[100];
  char* blocks[200];
  for (int i = 0; i < 200; ++i) blocks[i] = arena + (i * 37 + 11) % 100;
  return lowest(blocks, 200) != arena || highest(blocks, 200) != arena + 99 ||
         last_lowest(blocks, 200) != 197;
}
