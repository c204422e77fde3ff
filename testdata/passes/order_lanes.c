// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// RUN: %vplan-opt %s --emit=plan %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check %{flags} | FileCheck %s --check-prefix=REPORT

// Each half of a row is sorted by itself, and no shuffle joins halves.
// CHECK-LABEL: plan weighted_cost {
// CHECK: shuffle {{.*}} [0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15]
// REPORT: vectorized block
int weighted_cost(const unsigned char* a, const unsigned char* b, long pitch) {
  int cost = 0;
  for (int y = 0; y < 4; y++, a += pitch, b += pitch) {
    for (int x = 0; x < 16; x += 4) {
      const int d0 = a[x] - b[x], d1 = a[x + 1] - b[x + 1];
      const int d2 = a[x + 2] - b[x + 2], d3 = a[x + 3] - b[x + 3];
      cost += __builtin_abs(d0 + d1 + d2 + d3) * (x + y + 3) + __builtin_abs(d0 - d1) +
              __builtin_abs(d2 - d3);
    }
  }
  return cost;
}

// REPORT: 1 loops checked, 0 not checked
