// That two child loops walk different parts of one array is only a guess, and is priced as one.
// RUN: %vplan-opt %s --options=force-outer,force,print-after=collect-guards \
// RUN:   -- --target=x86_64-linux-gnu -march=x86-64-v3 2>&1 | FileCheck %s

// CHECK: guard {{.*}}likelihood=600{{.*}}do not overlap
void from_own_row(float* rows, long k, long m, long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) rows[i * m + j] = rows[k * m + j] * 2;
}
