// MemorySanitizer reports a correct filter if it goes through `vector.compress`.
// REQUIRES: x86_64
// UNSUPPORTED: asan, tsan
// DEFINE: %{compile} = %clang -O2 -fsanitize=memory -fpass-plugin=%plugin %s
// RUN: %{compile} -march=skylake-avx512 -S -emit-llvm -o - \
// RUN:   | FileCheck %s --implicit-check-not=vector.compress --implicit-check-not=llvm.x86
// RUN: %if avx512f %{ %{compile} -march=skylake-avx512 -o %t && %t %}
// RUN: %{compile} -march=native -o %t && %t

// CHECK: masked.compressstore
__attribute__((noinline)) int keep_positive(int* restrict out, const int* in, int n) {
  int kept = 0;
  for (int i = 0; i < n; ++i) {
    if (in[i] > 0) out[kept++] = in[i];
  }
  return kept;
}

int main(void) {
  int in[200], out[200];
  for (int i = 0; i < 200; ++i) in[i] = i % 3 - 1;
  return keep_positive(out, in, 200) != 66 || out[65] != 1;
}
