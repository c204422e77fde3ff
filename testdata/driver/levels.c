// RUN: %vplan-opt %s --options=disable=reshape-nests -- --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s
// RUN: %vplan-opt %s --function=rows --options=force-outer -- --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s --check-prefix=FORCED
// RUN: %clang -O3 -S -o /dev/null -Werror -fpass-plugin=%plugin %s

void rows(int n, float a[restrict][256]) {
  // CHECK: levels.c:[[#@LINE+2]]:3: loop not vectorized: vectorizing the loop inside it already gains
  // FORCED: levels.c:[[#@LINE+1]]:3: vectorized loop ({{.*}}outer loop{{.*}}): the option force-outer
  for (int i = 0; i < n; i++)
    // CHECK: levels.c:[[#@LINE+2]]:5: vectorized loop
    // FORCED: levels.c:[[#@LINE+1]]:5: loop not vectorized: the loop around it ([[#@LINE-2]]:3) is
    for (int j = 0; j < 256; j++) a[i][j] *= 2;
}

void columns(int n, int m, const float (*restrict a)[1024], float* restrict sums) {
  // CHECK: levels.c:[[#@LINE+1]]:3: vectorized loop ({{.*}}outer loop{{.*}}): {{.*}}the loop inside it
  for (int j = 0; j < m; j++) {
    float sum = 0;
    // CHECK: levels.c:[[#@LINE+1]]:5: loop not vectorized: the loop around it
    for (int i = 0; i < n; i++) sum += a[i][j];
    sums[j] = sum;
  }
}

void outer_pragma(int n, float a[restrict][256]) {
  // CHECK: levels.c:[[#@LINE+2]]:3: vectorized loop ({{.*}}): a pragma asks for this level
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 256; j++) a[i][j] *= 2;
}

void inner_pragma(int n, int m, const int (*restrict a)[1024], int* restrict sums) {
  // CHECK: levels.c:[[#@LINE+1]]:3: loop not vectorized: a pragma asks for a loop inside it
  for (int j = 0; j < m; j++) {
    int sum = 0;
    // CHECK: levels.c:[[#@LINE+2]]:5: vectorized loop
#pragma clang loop vectorize(enable)
    for (int i = 0; i < n; i++) sum += a[i][j];
    sums[j] = sum;
  }
}
