// Times a plain matrix product, in each of its six loop orders, against OpenBLAS.
// Exits with 1 if one is wrong, or slower than the share given as the argument.

#include <cblas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef void Product(int n, float* c, const float* a, const float* b);

#define PRODUCT(x, y, z)                                                                           \
  __attribute__((noinline)) static void x##y##z(int n, float* c, const float* a, const float* b) { \
    for (int x = 0; x < n; x++)                                                                    \
      for (int y = 0; y < n; y++)                                                                  \
        for (int z = 0; z < n; z++) c[i * n + j] += a[i * n + k] * b[k * n + j];                   \
  }
PRODUCT(i, j, k)
PRODUCT(i, k, j)
PRODUCT(j, i, k)
PRODUCT(j, k, i)
PRODUCT(k, i, j)
PRODUCT(k, j, i)

static void blas(int n, float* c, const float* a, const float* b) {
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 1, c, n);
}

static const struct {
  const char* name;
  Product* run;
} kProducts[] = {{"OpenBLAS", blas}, {"ijk", ijk}, {"ikj", ikj}, {"jik", jik},
                 {"jki", jki},       {"kij", kij}, {"kji", kji}};
enum { kCount = sizeof kProducts / sizeof *kProducts, kLargest = 1024, kRounds = 15 };
static const int kSizes[] = {64, 100, 128, 256, 500, 512, 1000, kLargest};

static float a[kLargest * kLargest], b[kLargest * kLargest];
static float c[kLargest * kLargest], expected[kLargest * kLargest];

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

int main(int argc, char** argv) {
  // Small whole numbers, whose sums are exact in any order.
  for (int i = 0; i < kLargest * kLargest; i++) a[i] = rand() % 7 - 3, b[i] = rand() % 7 - 3;
  printf("size  OpenBLAS, GFLOP/s  share of that:");
  for (int p = 1; p < kCount; p++) printf("%6s", kProducts[p].name);
  double worst = INFINITY;
  for (size_t s = 0; s < sizeof kSizes / sizeof *kSizes; s++) {
    const int n = kSizes[s], repeats = 1 + 20000000 / n / n / n;
    const size_t bytes = sizeof(float) * n * n;
    double best[kCount];
    for (int turn = 0; turn < kRounds * kCount; turn++) {
      const int p = turn % kCount;
      memset(c, 0, bytes);
      const double start = now();
      for (int repeat = 0; repeat < repeats; repeat++) kProducts[p].run(n, c, a, b);
      const double time = (now() - start) / repeats;
      if (turn < kCount || time < best[p]) best[p] = time;
      if (p == 0) memcpy(expected, c, bytes);
      if (memcmp(expected, c, bytes) != 0) {
        printf("\n%s is wrong at size %d\n", kProducts[p].name, n);
        return 1;
      }
    }
    printf("\n%4d  %17.1f%16s", n, 2e-9 * n * n * n / best[0], "");
    for (int p = 1; p < kCount; p++) {
      printf("%6.2f", best[0] / best[p]);
      worst = fmin(worst, best[0] / best[p]);
    }
  }
  printf("\nworst: %.2f of OpenBLAS\n", worst);
  return argc > 1 && worst < atof(argv[1]);
}
