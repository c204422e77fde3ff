// DEFINE: %{v3} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %vplan-opt %s --check --options=force-vf=4,force-uf=2,tail=epilogue %{v3} | FileCheck %s
// RUN: %vplan-opt %s --check --options=force-vf=4,force-uf=2,tail=fold %{v3} | FileCheck %s
// RUN: %clang -O2 -S -emit-llvm -o - -fpass-plugin=%plugin --target=x86_64-linux-gnu -march=x86-64-v3 %s | FileCheck %s --check-prefix=AVX2
// RUN: %clang -O2 -S -emit-llvm -o - -fpass-plugin=%plugin --target=x86_64-linux-gnu -march=znver5 %s | FileCheck %s --check-prefix=AVX512

// AVX2: @vplan.compress.8x1 = private
// AVX2-LABEL: @filter(
// AVX2: @llvm.x86.avx2.permd
// AVX512-LABEL: @filter(
// AVX512: @llvm.experimental.vector.compress
// AVX512: @llvm.masked.store
long filter(int* out, const int* in, int limit, long n) {
  long kept = 0;
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}compress
  for (long i = 0; i < n; i++)
    if (in[i] < limit) out[kept++] = in[i];
  return kept;
}

// The last lane stores even if it does not count.
unsigned without_a_branch(short* restrict rows, const float* values, unsigned n) {
  unsigned count = 0;
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}compress
  for (unsigned i = 0; i < n; i++) {
    rows[count] = i;
    count += values[i] > 0;
  }
  return count;
}

char* in_place(char* text, long n) {
  char* out = text;
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}compress
  for (long i = 0; i < n; i++)
    if (text[i] & 1) *out++ = text[i];
  return out;
}

double* downward(double* restrict top, const double* in, int n) {
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}compress
  for (int i = 0; i < n; i++)
    if (in[i] < 0) *--top = in[i];
  return top;
}

int expand(int* rows, const int* dense, const char* present, int n) {
  int used = 0;
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}expand
  for (int i = 0; i < n; i++) rows[i] = present[i] & 1 ? dense[used++] : 0;
  return used;
}
