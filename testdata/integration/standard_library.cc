// Loops in the C++ standard library's containers and algorithms.
// RUN: %clangxx -std=c++20 -O2 -fpass-plugin=%plugin -mllvm -vplan-options=force,verify-each %s -o %t \
// RUN:   -foptimization-record-file=%t.yaml -foptimization-record-passes=vplan
// RUN: grep -A4 'Name: *Vectorized' %t.yaml | FileCheck %s
// RUN: %clangxx -std=c++20 -O0 %s -o %t.reference
// RUN: %t > %t.out && %t.reference | diff - %t.out

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <span>
#include <vector>

#define KERNEL extern "C" [[gnu::noinline]]

struct Point {
  float x, y;
};

// CHECK-DAG: Function: by_index
KERNEL void by_index(std::vector<int>& a, const std::vector<int>& b) {
  for (size_t i = 0; i < a.size(); ++i) a[i] += 3 * b[i];
}

// CHECK-DAG: Function: by_range
KERNEL void by_range(std::span<Point> points) {
  for (Point& point : points) point.x += point.y, point.y *= 0.5f;
}

// CHECK-DAG: Function: backwards
KERNEL void backwards(std::vector<int>& out, const std::vector<int>& in) {
  std::transform(in.rbegin(), in.rend(), out.begin(), [](int x) { return std::clamp(x, 5, 50); });
}

// CHECK-DAG: Function: total
KERNEL long total(std::span<const int> a) { return std::accumulate(a.begin(), a.end(), 0L); }

// CHECK-DAG: Function: odd_ones
KERNEL long odd_ones(const std::vector<int>& a) {
  return std::ranges::count_if(a, [](int x) { return x & 1; });
}

// CHECK-DAG: Function: products
KERNEL int products(const std::vector<int>& a, const std::vector<int>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0);
}

// CHECK-DAG: Function: substitute
KERNEL void substitute(std::vector<int>& a) { std::replace(a.begin(), a.end(), 50, -1); }

// The loop stands in a function that must unwind.
// CHECK-DAG: Function: numbered
KERNEL int numbered(size_t n) {
  std::vector<int> a(n);
  std::iota(a.begin(), a.end(), 7);
  std::vector<int> b(a);
  return products(a, b);
}

int main() {
  for (size_t n = 0; n < 90; n += 7) {
    std::vector<int> a(n, 1), b(n);
    std::vector<Point> points(n);
    for (size_t i = 0; i < n; ++i) b[i] = i * 37 % 23, points[i] = {1.0f * i, 3.0f};
    by_index(a, b);
    by_range(points);
    backwards(b, a);
    substitute(b);
    std::printf("%ld %ld %d %d", total(b), odd_ones(a), products(a, b), numbered(n));
    for (const Point& point : points) std::printf(" %g %g", point.x, point.y);
  }
}
