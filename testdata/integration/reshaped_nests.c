// Each kind of nest gets its new shape, and gives the results and the `errno` of its source.
// DEFINE: %{compile} = %clang -fpass-plugin=%plugin -O3 %s
// DEFINE: %{remarks} = --target=x86_64-linux-gnu -march=x86-64-v3 -S -emit-llvm -o %t.ll -Rpass=vplan -fno-caret-diagnostics
// RUN: %{compile} -mllvm -vplan-options=verify-each -march=native -g -lm -o %t && %t
// RUN: %{compile} %{remarks} 2>&1 | FileCheck %s --implicit-check-not="remark: reshaped"
// RUN: %{compile} %{remarks} -mllvm -vplan-options=disable=reshape-nests,disable=split-ranges 2>&1 \
// RUN:   | FileCheck /dev/null --allow-empty --implicit-check-not="reshaped nest"
// The checker runs each shape that is priced.
// RUN: %{compile} %{remarks} -mllvm -vplan-options=check 2>&1 | FileCheck %s --implicit-check-not=error

float sqrtf(float);
int* __errno_location(void);

struct Matrix {
  long columns;
  float* data;
};

#define FOR(i, from, to) for (int i = from; i < (to); i++)
#define PARAMETERS int n, float *c, float *a, float *b, float **rows, struct Matrix *m
#define NEST(name, ...)                                               \
  __attribute__((noinline)) void name(PARAMETERS) { __VA_ARGS__; } \
  __attribute__((optnone, noinline)) void name##_as_written(PARAMETERS) { __VA_ARGS__; }

// clang-format off
// CHECK: :[[@LINE+2]]:{{.*}} remark: reshaped nest (interchanged, tile of 6 x 16, packed in cache blocks)
// CHECK: :[[@LINE+1]]:{{.*}} vectorized loop {{.*}} this runs only if the guard of the reshaped nest
NEST(product, FOR(k, 0, n) FOR(i, 0, n) FOR(j, 0, n) c[i * n + j] += a[i * n + k] * b[k * n + j])

// Idle lanes must not set `errno`: theirs is the root of -1.
// CHECK: :[[@LINE+1]]:{{.*}} remark: reshaped nest (tile of 6 x 16, packed in cache blocks)
NEST(roots, FOR(i, 0, n) FOR(j, 0, n) {
  float sum = -1;
  FOR(k, 0, n) sum += a[i * n + k] * b[j * n + k];
  c[i * n + j] = sqrtf(sum);
})

// CHECK: :[[@LINE+1]]:{{.*}} remark: reshaped nest (tile of 6 x 16, packed in cache blocks)
NEST(row_pointers, FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, n) rows[i][j] += a[i * n + k] * b[k * n + j])

// CHECK: :[[@LINE+1]]:{{.*}} remark: reshaped nest (interchanged)
NEST(triangle, FOR(j, 0, n) FOR(i, j, n) c[i * n + j] += a[i * n + j])

// A byte may be part of `m`.
// CHECK: :[[@LINE+1]]:{{.*}} remark: reshaped nest (interchanged)
NEST(members, FOR(j, 0, n) FOR(i, 0, n) ((char*)m->data)[i * m->columns + j] += 1)

// CHECK: :[[@LINE+1]]:{{.*}} remark: reshaped nest ({{.*}}tile of 8 lanes)
NEST(transpose, FOR(i, 0, n) FOR(j, 0, n) c[j * n + i] = a[i * n + j])

// CHECK: :[[@LINE+1]]:{{.*}} remark: reshaped nest (distributed, interchanged
NEST(imperfect, FOR(j, 0, n) { b[j] *= 2; FOR(i, 1, n) c[i * n + j] = c[(i - 1) * n + j] + b[j]; })

// CHECK: :[[@LINE+1]]:{{.*}} remark: reshaped nest (triangle in tiles of 8 lanes)
NEST(solve, FOR(i, 0, n) { float s = b[i]; FOR(k, 0, i) s -= a[i * n + k] * c[k]; c[i] = s / 1000; })

// CHECK: :[[@LINE+1]]:{{.*}} remark: reshaped nest (collapsed)
NEST(flat, FOR(i, 0, n) FOR(j, 0, n / 8) c[i * (n / 8) + j] += a[i * (n / 8) + j])

// CHECK: :[[@LINE+1]]:{{.*}} remark: reshaped nest (split at its borders)
NEST(mirrored, FOR(i, 0, n) c[i] = a[__builtin_abs(i - 2)] + a[i + 2 < n ? i + 2 : 2 * n - i])

// CHECK: :[[@LINE+1]]:{{.*}} remark: reshaped nest (split at a crossing point)
NEST(crossing, FOR(i, 0, n) c[i] = c[n - 1 - i] + a[i])

// In the other order, the neighbour would be the new one.
NEST(diagonal, FOR(j, 0, n - 1) FOR(i, 1, n) c[i * n + j] += c[(i - 1) * n + j + 1])
// clang-format on

enum { kLargest = 140, kElements = kLargest * kLargest + 8 };
typedef void Nest(PARAMETERS);
static float memory[2][3][kElements];

// In the second layout `c` overlaps `a`, and all rows are one. In the third some roots are not real.
__attribute__((optnone, noinline)) static int differ(Nest* nest, Nest* as_written) {
  static const int kSizes[] = {0, 1, 7, 25, 33, kLargest};
  for (int run = 0; run < 3 * 6; run++) {
    int layout = run % 3, n = kSizes[run / 3], codes[2];
    FOR(side, 0, 2) {
      float(*arrays)[kElements] = memory[side];
      FOR(array, 0, 3) FOR(i, 0, kElements) arrays[array][i] = 1 + (i * 7 + array) % 11 / 1024.0f;
      if (layout == 2) arrays[1][0] = -1000;
      float *c = layout == 1 ? arrays[1] + 1 : arrays[0], *rows[kLargest];
      FOR(i, 0, n) rows[i] = arrays[0] + (layout == 1 ? 0 : i * n);
      *__errno_location() = 0;
      (side ? nest : as_written)(n, c, arrays[1], arrays[2], rows, &(struct Matrix){n, c});
      codes[side] = *__errno_location();
    }
    if (codes[0] != codes[1] || __builtin_memcmp(memory[0], memory[1], sizeof memory[0])) return 1;
  }
  return 0;
}

#define DIFFER(name) differ(name, name##_as_written)

int main(void) {
  return DIFFER(product) || DIFFER(roots) || DIFFER(row_pointers) || DIFFER(triangle) ||
         DIFFER(members) || DIFFER(transpose) || DIFFER(imperfect) || DIFFER(solve) ||
         DIFFER(flat) || DIFFER(mirrored) || DIFFER(crossing) || DIFFER(diagonal);
}
