// `-g` never changes the code, and the new instructions keep their source positions.
// DEFINE: %{compile} = %clang --target=x86_64-linux-gnu -march=x86-64-v3 -O3 -fpass-plugin=%plugin %s
// RUN: %{compile} -c -o %t.o && llvm-objcopy -O binary -j .text %t.o %t.plain
// RUN: %{compile} -g -c -o %t.o && llvm-objcopy -O binary -j .text %t.o %t.debug
// RUN: cmp %t.plain %t.debug
// RUN: llvm-dwarfdump --verify --quiet %t.o
// RUN: %{compile} -g -S -emit-llvm -o - | FileCheck %s

// RUN: %{compile} -c -o %t.o -foptimization-record-file=%t.yaml
// RUN: FileCheck %s --check-prefix=RECORD < %t.yaml
// RECORD: Pass: vplan
// RECORD-NEXT: Name: Vectorized
// RECORD: Function: scale

static inline float twice(float x) { return x + x; }

// CHECK-LABEL: @scale(
// CHECK: load <8 x float>, {{.*}} !dbg ![[LOAD:[0-9]+]], !tbaa {{.*}} !alias.scope
// CHECK: store <8 x float> {{.*}} !dbg ![[STORE:[0-9]+]], !tbaa {{.*}} !noalias
// The scalar loop still describes its variables.
// CHECK: load float
// CHECK-NEXT: #dbg_value(float
void scale(float* out, const short* factors, const float* in, long stride, long n) {
  for (long i = 0; i < n; i++) {
    // CHECK-DAG: ![[LOAD]] = !DILocation(line: [[@LINE+1]],
    const float x = in[n - i];
    // CHECK-DAG: ![[STORE]] = !DILocation(line: [[@LINE+1]],
    out[i] = twice(x) * factors[i];
  }
}

int largest_row(const int* cells, int rows, int columns) {
  int best = 0;
  for (int i = 0; i < rows; i++) {
    int sum = 0;
    for (int j = 0; j < i + columns; j++) {
      const int cell = cells[i * columns + j];
      if (cell > 0) sum += cell / 3;
    }
    if (sum > best) best = sum;
  }
  return best;
}
