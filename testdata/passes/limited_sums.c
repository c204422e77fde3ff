// A sum that only an exit looks at is added up once for each vector, and needs no scan.
//
// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %vplan-opt %s --emit=plan %{flags} | FileCheck %s
// RUN: %vplan-opt %s --check --options=verify-each %{flags} | FileCheck %s --check-prefix=REPORT

// CHECK-LABEL: plan distance {
// CHECK-NOT: splice
// CHECK: reduce
int distance(const unsigned char* a, const unsigned char* b, int n, int best) {
  int sum = 0;
  for (int i = 0; i < n; i++) {
    sum += __builtin_abs(a[i] - b[i]);
    if (sum > best) break;
  }
  return sum;
}

// This one may wrap.
// CHECK-LABEL: plan squares {
// CHECK-NOT: splice
// CHECK: reduce
unsigned squares(const unsigned char* a, const unsigned char* b, int n, unsigned sum, unsigned best) {
  for (int i = 0; i < n && sum < best; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

// It may fall again before the vector ends.
// CHECK-LABEL: plan balance {
// CHECK: splice
int balance(const short* changes, int n, int most) {
  int sum = 0;
  for (int i = 0; i < n; i++) {
    sum += changes[i];
    if (sum > most) return i;
  }
  return -1;
}

// REPORT: 3 loops checked, 0 not checked
