// RUN: %clang -O3 -S -o /dev/null -fpass-plugin=%plugin -gline-tables-only -fno-caret-diagnostics %s 2>&1 | FileCheck %s --check-prefix=WARN --implicit-check-not=warning:
// RUN: %vplan-opt %s | FileCheck %s
// RUN: %vplan-opt %s --options=pragmas-only | FileCheck %s --check-prefix=ONLY
// RUN: %vplan-opt %s --function=plain 2>&1 | count 1

void opaque(void);

void declined(int n) {
  // WARN: pragmas.c:[[#@LINE+2]]:3: warning: loop not vectorized: the call to 'opaque' {{.*}} [-Wpass-failed=vplan]
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++) opaque();
}

void disabled(int n, int* a) {
  // CHECK: pragmas.c:[[#@LINE+2]]:3: loop not vectorized: a pragma disables its vectorization
#pragma clang loop vectorize(disable)
  for (int i = 0; i < n; i++) a[i]++;
}

void sized(int n, int* a) {
  // CHECK: pragmas.c:[[#@LINE+3]]:3: vectorized loop (VF 2, UF 4,
  // ONLY: pragmas.c:[[#@LINE+2]]:3: vectorized loop (VF 2, UF 4,
#pragma clang loop vectorize_width(2) interleave_count(4)
  for (int i = 0; i < n; i++) a[i]++;
}

void plain(int n, int* a) {
  // ONLY: pragmas.c:[[#@LINE+1]]:3: loop not vectorized: only loops with a pragma
  for (int i = 0; i < n; i++) a[i]++;
}

void distributed(int n, int* a, int* b, int* c, int* d) {
  // CHECK: pragmas.c:[[#@LINE+2]]:3: vectorized loop
#pragma clang loop distribute(enable)
  for (int i = 0; i < n; i++) {
    a[i + 1] = a[i] / b[i];
    c[i] = d[i] * 3;
  }
}
