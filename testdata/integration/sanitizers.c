// Vector code raises no false alarm, and hides no true one.
// UNSUPPORTED: asan, tsan
// DEFINE: %{compile} = %clang -O2 -march=native -fpass-plugin=%plugin -Rpass=vplan \
// DEFINE:   -mllvm -vplan-options=force,verify-each %s -o %t
// RUN: %{compile} -fsanitize=address 2>&1 | FileCheck %s
// RUN: %t
// RUN: not %t overflow 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: %{compile} -fsanitize=memory 2>&1 | FileCheck %s
// RUN: %t
// RUN: %{compile} -fsanitize=thread 2>&1 | FileCheck %s
// RUN: %t
// RUN: %{compile} -fsanitize=signed-integer-overflow -fsanitize-trap=all
// RUN: %t
// RUN: not --crash %t overflow

// OVERFLOW: AddressSanitizer: {{heap-buffer-overflow|unknown-crash}}
#include <stdlib.h>

#define KERNEL __attribute__((noinline))

KERNEL void add_marked(int* sums, const int* values, const char* marks, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (long i = 0; i < n; i++)
    if (marks[i]) sums[i] += values[i];
}

KERNEL long find(const char* text, char wanted) {
  long i = 0;
  while (text[i] != wanted) i++;
  return i;
}

// The field in between is never initialized.
KERNEL int ends(const int* triples, long n) {
  int sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (long i = 0; i < n; i++) sum ^= triples[3 * i] & triples[3 * i + 2];
  return sum;
}

int main(int argc, char** argv) {
  for (long n = 1; n < 100; n++) {
    const long marked = argc > 1 ? n : n / 2;
    int* sums = calloc(n / 2 + 1, sizeof(int));
    int* triples = malloc(3 * n * sizeof(int));
    int* values = malloc(n * sizeof(int));
    char* marks = malloc(n);
    for (long i = 0; i < n; i++) marks[i] = i < marked, triples[3 * i] = triples[3 * i + 2] = 0;
    for (long i = 0; i < marked; i++) values[i] = 0x7fffffff;
    sums[0] = argc - 1;
    add_marked(sums, values, marks, n);
    if (find(marks, 0) != marked || ends(triples, n) != 0) return 1;
    free(sums), free(triples), free(values), free(marks);
  }
}
