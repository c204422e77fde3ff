// Versions are taken in every kind of link, from constructors, and from several threads at once.
// REQUIRES: x86_64, qemu-x86_64
// UNSUPPORTED: asan, tsan
// DEFINE: %{lto} = -fuse-ld=lld -Wl,--load-pass-plugin=%plugin
// DEFINE: %{flags} =
// DEFINE: %{compile} = %clang -O2 -fpass-plugin=%plugin -mllvm -vplan-options=dispatch,count -pthread
// DEFINE: %{both} = %{compile} %{flags} -c %s -o %t.a.o && %{compile} %{flags} -c %s -DLIBRARY -o %t.b.o && \
// DEFINE:   %clang -O2 -pthread %{flags} %t.a.o %t.b.o -o %t
// DEFINE: %{run} = qemu-x86_64 -cpu qemu64 %t && %t && \
// DEFINE:   qemu-x86_64 -cpu Haswell %t 2>&1 | FileCheck %s --implicit-check-not=runs
// CHECK-DAG: vplan: add.x86_64_v3: {{[0-9]+}} runs
// CHECK-DAG: vplan: sum.x86_64_v3: {{[0-9]+}} runs

// REDEFINE: %{flags} = -fPIE -pie -Wno-unused-command-line-argument
// RUN: %{both} && %{run}
// The two files share one test of the processor.
// RUN: llvm-objdump -d %t | grep -c xgetbv | grep -x 1
// REDEFINE: %{flags} = -fno-pic -static -ffunction-sections -Wl,--gc-sections -w
// RUN: %{both} && %{run}
// REDEFINE: %{flags} = -flto %{lto} -w
// RUN: %{both} && %{run}
// REDEFINE: %{flags} = -flto=thin %{lto} -w
// RUN: %{both} && %{run}

// RUN: %{compile} -fPIC -shared -DLIBRARY %s -o %t.so && %{compile} %s %t.so -o %t && %{run}
// RUN: llvm-nm -D %t.so | not grep 'vplan\|x86_64'

// RUN: %clang -O2 -fpass-plugin=%plugin -mllvm -vplan-options=dispatch -DLIBRARY -DBARE %s -static -nostdlib -o %t
// RUN: llvm-nm %t | grep add.x86_64_v3 && %t

enum { kCount = 500 };
void add(int* out, int step, int n);

#ifdef LIBRARY
__attribute__((noinline)) void add(int* out, int step, int n) {
  for (int i = 0; i < n; i++) out[i] = out[i] * step + 1;
}

int early[kCount];
volatile int count = kCount;
__attribute__((constructor(101))) static void start(void) { add(early, count, count); }

#ifdef BARE
// No constructor has run, so this takes the baseline code.
__attribute__((force_align_arg_pointer)) void _start(void) {
  start();
  __asm__ volatile("syscall" : : "a"(60), "D"(early[kCount - 1] != 1));
}
#endif
#else
#include <pthread.h>

extern int early[kCount];
extern volatile int count;

__attribute__((noinline)) int sum(const int* in, int n) {
  int total = 0;
  for (int i = 0; i < n; i++) total += in[i] * in[i];
  return total;
}

static void* work(void* result) {
  int own[kCount] = {0};
  add(own, count, count);
  add(own, count - 498, count);
  *(int*)result = sum(own, count);
  return 0;
}

static int results[4];

__attribute__((constructor(102))) static void start(void) {
  pthread_t threads[4];
  for (volatile int i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, &results[i]);
  for (volatile int i = 0; i < 4; i++) pthread_join(threads[i], 0);
}

int main(void) {
  for (volatile int i = 0; i < 4; i++) {
    if (results[i] != 9 * kCount) return 1;
  }
  return sum(early, count) != kCount;
}
#endif
