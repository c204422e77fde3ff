// RUN: %vplan-opt %s -- -std=c++20 --target=x86_64-linux-gnu -march=x86-64-v3 -fveclib=libmvec | FileCheck %s

#include <algorithm>
#include <cmath>
#include <vector>

// It takes two elements at a time and has an exit after each, so no guard may ask for an even
// count.
long spread(const std::vector<int>& values) {
  // CHECK: :[[@LINE+2]]:{{.*}}vectorized loop ({{.*}}selection
  // CHECK-NOT: does not wrap
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  return high - low;
}

// Here LLVM leaves a branch around the contest for the maximum.
float range(const std::vector<float>& values) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  return *high - *low;
}

long count_set(const std::vector<bool>& bits) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop
  return std::count(bits.begin(), bits.end(), true);
}

// The guard names the access as the loop has it, and not by a line of the library.
void copy_bits(const std::vector<bool>& bits, int* out) {
  // CHECK: :[[@LINE+1]]:{{.*}}the accesses at [[@LINE+1]]:{{[0-9]+}} and [[@LINE+1]]:
  for (size_t i = 0; i < bits.size(); i++) out[i] = bits[i];
}

void rotate(float* __restrict sines, float* __restrict cosines, const float* angles, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}side exit
  for (long i = 0; i < n; i++) sincosf(angles[i], sines + i, cosines + i);
}

// It ends after a few iterations.
size_t grow(size_t capacity, size_t needed) {
  // CHECK: :[[@LINE+1]]:{{.*}}not vectorized
  while (capacity < needed) capacity *= 2;
  return capacity;
}
