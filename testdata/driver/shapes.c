// The shapes of a nest are explained, printed, traced and checked.
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %vplan-opt %s --explain --options=check %{flags} | FileCheck %s
// RUN: %vplan-opt %s --trace=%t.json --options=print-before=reshape-nests,print-after=reshape-nests \
// RUN:   %{flags} 2>&1 | FileCheck %s --check-prefix=PRINT
// RUN: FileCheck %s --check-prefix=TRACE < %t.json

// CHECK:      Shapes of the nest (* chosen)
// CHECK-NEXT:   as written 1.00x
// CHECK:      * {{.*}}tile of 6 x 16, packed in cache blocks
// CHECK:      The checker has run each, and they agree.
// CHECK-NEXT: The chosen shape runs only if these hold
// CHECK:        c and a do not overlap
// CHECK:      for k_block = 0 to n, in blocks of 128
// CHECK:      scratch1[{{.*}}] = b[k*n + j]
// CHECK-NEXT: for i = i_block to min(n, i_block + 126), 6 rows at once
// CHECK-NEXT:   for j = j_block to min(n, j_block + 64), 16 lanes at once
// CHECK-NOT:  Shapes of the nest
// CHECK:      in scale

// PRINT:      shapes.c:[[@LINE+7]]:3, as written
// PRINT-NEXT: ; for k = 0 to n
// PRINT-NEXT: ;   for i = 0 to n
// PRINT:      shapes.c:[[@LINE+4]]:3, interchanged, tile of 6 x 16, packed in cache blocks
// PRINT-NEXT: ; for i_block = 0 to n, in blocks of 126
// TRACE: "nest":{"shapes":[{"name":"as written","text":"for k = 0 to n\n
void product(float* c, const float* a, const float* b, long n) {
  for (long k = 0; k < n; k++)
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// A nest that is best as it is tells what it was compared with.
// CHECK:      * as written 1.00x
// CHECK:        interchanged 0.{{[0-9]+}}x
// CHECK-NOT:  The chosen shape
void scale(float* restrict rows, long width, long pitch, long height) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) rows[y * pitch + x] *= 2;
}
