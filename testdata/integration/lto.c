// The loop can be vectorized only once its callee is inlined, at link time.
// UNSUPPORTED: asan, tsan
// DEFINE: %{link} = %clang -O2 -fuse-ld=lld -Wl,--load-pass-plugin=%plugin \
// DEFINE:   -Wl,-mllvm,-pass-remarks='vplan|loop-vectorize' %t.main.o %t.callee.o -o %t

// RUN: %clang -O2 -flto=thin -g -fpass-plugin=%plugin -c %s -o %t.main.o
// RUN: %clang -O2 -flto=thin -g -fpass-plugin=%plugin -c %s -o %t.callee.o -DCALLEE
// RUN: env VPLAN_OPTIONS=force-vf=2 %{link} -flto=thin 2>&1 | FileCheck %s
// RUN: %t

// RUN: %clang -O2 -flto -g -fpass-plugin=%plugin -c %s -o %t.main.o
// RUN: %clang -O2 -flto -g -fpass-plugin=%plugin -c %s -o %t.callee.o -DCALLEE
// RUN: env VPLAN_OPTIONS=force-vf=2 %{link} -flto 2>&1 | FileCheck %s
// RUN: %t

int square(int x);

#ifdef CALLEE
int square(int x) { return x * x; }
#else
int values[1000];

__attribute__((noinline)) int sum_of_squares(int n) {
  int sum = 0;
  // CHECK: lto.c:[[@LINE+1]]:{{.*}} vectorized loop (VF 2
  for (int i = 0; i < n; i++) sum += square(values[i]);
  return sum;
}

int main(int argc, char** argv) {
  values[argc] = 3;
  values[900 + argc] = 4;
  return sum_of_squares(901 + argc) != 25;
}
#endif
