// clang's profiles and hints reach the plan as estimates, and the emitted branches keep them.
// REQUIRES: x86_64
// DEFINE: %{flags} = -O2 -march=x86-64-v3 -fno-unroll-loops
// DEFINE: %{plans} = -fpass-plugin=%plugin -mllvm -vplan-options=verify-each,print-before=build-skeleton -c -o /dev/null
//
// RUN: %vplan-opt %s --options=print-before=build-skeleton --check -- %{flags} 2>&1 | FileCheck %s --check-prefix=HINT
// RUN: %vplan-opt %s --function=rows -- %{flags} | FileCheck %s --check-prefix=ROWS
// RUN: %vplan-opt %s --function=soon -- %{flags} | FileCheck %s --check-prefix=SOON
// RUN: %vplan-opt %s --function=seldom --emit=plan -- %{flags} | FileCheck %s --check-prefix=SELDOM
// RUN: %vplan-opt %s --function=seldom --emit=plan -- %{flags} -DNO_HINT | not grep idle.work
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O2 -fprofile-generate %s -o app && env LLVM_PROFILE_FILE=raw ./app
// RUN: llvm-profdata merge raw -o counted
// RUN: %clang %{flags} -fprofile-use=counted %s %{plans} 2>&1 | FileCheck %s --check-prefixes=MEAN,COLD
// RUN: %clang %{flags} -fprofile-use=counted %s -fpass-plugin=%plugin -S -emit-llvm -o - \
// RUN:   | FileCheck %s --check-prefix=EMITTED
//
// RUN: printf 'plain:100000:100\n 0: 100\n 1: 100\n 2: 10000\n 3: 10000\n 5: 100\n' >sampled
// RUN: %clang %{flags} -g -fprofile-sample-use=sampled %s %{plans} 2>&1 | FileCheck %s --check-prefix=MEAN

// MEAN-LABEL: plan plain
// MEAN: <x1> loop: {{.*}}max-trips={{[0-9]+}} usual-trips=({{[0-9]+}}:20, {{[0-9]+}}:15, {{100|9[0-9]|10[0-9]}}:40,
// EMITTED-LABEL: @plain(
// EMITTED: store <8 x i32>
// EMITTED: br i1 {{.*}}, !prof
__attribute__((noinline)) void plain(int* a, int n) {
  int i = 0;
  while (i < n) {
    a[i++] *= 3;
  }
}

// COLD-LABEL: plan rows
// COLD: hints {{.*}}optimize-size
// HINT-LABEL: plan rows
// HINT: usual-trips=(8:1)
// ROWS: vectorized loop (VF 8,
void rows(unsigned char* restrict out, const unsigned char* restrict in, int n) {
  const int width = __builtin_expect(n, 8);
  for (int x = 0; x < width; x++) out[x] = (out[x] + in[x] + 1) / 2;
}

// HINT-LABEL: plan derived
// HINT: usual-trips=(24:1)
void derived(int* a, long n) {
  for (long i = 0; i < 3 * __builtin_expect(n, 8); i++) a[i]++;
}

// HINT-LABEL: plan soon
// HINT: usual-trips=(1:20, 3:15, 4:40, 6:17, 11:8)
// SOON: {{scalar start|not vectorized}}
int soon(const int* a, int n, int wanted) {
  for (int i = 0; i < n; i++)
    if (__builtin_expect_with_probability(a[i] == wanted, 1, 0.25)) return i;
  return -1;
}

// HINT-LABEL: plan later
// HINT-NOT: usual-trips
// HINT: loop-until
int later(const char* a, int n, char wanted) {
  for (int i = 0; i < n; i++)
    if (__builtin_expect_with_probability(a[i] == wanted, 1, 0.1)) return i;
  return -1;
}

#ifdef NO_HINT
#define RARELY(condition) (condition)
#else
#define RARELY(condition) __builtin_expect(condition, 0)
#endif

// SELDOM: idle.work
void seldom(float* restrict out, const float* restrict in, int n) {
  for (int i = 0; i < n; i++)
    if (RARELY(in[i] > 1e9f)) out[i] = 1 / in[i];
}

int data[100];
volatile int size = 100;

int main(void) {
  for (int round = 0; round < 100000; round++) plain(data, size);
}
