// What the cost model decides where the plain count of operations would mislead it.
//
// RUN: %vplan-opt %s -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffast-math | FileCheck %s

// A vector of four would wait for two stores to reach the cache.
void odd_distance(float* a, const float* restrict b, long n) {
  // CHECK: :[[@LINE+1]]:3: vectorized loop (VF 5,
  for (long i = 5; i < n; i++) a[i] = a[i - 5] * 0.5f + b[i];
}

// Eight lanes are legal, but only four divide the distance.
void even_distance(int* a, const int* restrict b, long n) {
  // CHECK: :[[@LINE+1]]:3: vectorized loop (VF 4,
  for (long i = 12; i < n; i++) a[i] = (a[i - 12] >> 1) ^ b[i];
}

// The inner loop would combine its lanes once for each point.
void nearest(int* restrict labels, const float* points, const float* centres, int k, int n) {
  // CHECK: :[[@LINE+1]]:3: vectorized loop ({{.*}}outer loop
  for (int p = 0; p < n; p++) {
    float best = 1e30f;
    int label = 0;
    for (int c = 0; c < k; c++) {
      float distance = (points[p] - centres[c]) * (points[p] - centres[c]);
      if (distance < best) best = distance, label = c;
    }
    labels[p] = label;
  }
}

// RUN: %vplan-opt %s --function=rows --emit=plan -- --target=x86_64-linux-gnu -march=x86-64-v3 \
// RUN:   | FileCheck %s --check-prefix=ROWS
// ROWS: kind=vector vf=4 {{.*}}ragged
void rows(float* restrict out, const float* in, const int* starts, int n) {
  for (int row = 0; row < n; row++)
    for (int k = starts[row]; k < starts[row + 1]; k++) out[k] = in[k] * row;
}

// A guard would fail every time.
void down_a_column(float* table, long pairs, long rows) {
  const long columns = 2 * pairs;
  // CHECK: :[[@LINE+1]]:3: loop not vectorized: {{.*}}may touch the same element
  for (long r = 1; r + 1 < rows; r++)
    table[r * columns] = table[(r + 1) * columns] * 3 + table[(r - 1) * columns + 1];
}
