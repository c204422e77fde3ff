// The search in `remove_if` is unrolled by hand, but what follows it is no remainder.
// RUN: %clang -fpass-plugin=%plugin -O3 --target=x86_64-linux-gnu -march=x86-64-v3 -S -emit-llvm %s -o /dev/null \
// RUN:   -Rpass=vplan 2>&1 | FileCheck %s
// CHECK: vectorized loop (VF 8, {{.*}}compress

#include <algorithm>

int* DropSmall(int* first, int* last, int least) {
  return std::remove_if(first, last, [least](int value) { return value < least; });
}
