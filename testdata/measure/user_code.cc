// A remark leads with the user's line, and quotes the user's expression.
// RUN: %vplan-opt %s | FileCheck %s --implicit-check-not=__init --implicit-check-not=llvm.
// RUN: %clangxx -O2 -fpass-plugin=%plugin -Rpass-missed=vplan -c %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %vplan-opt %s --function=energy --explain | not grep pragma
// RUN: %vplan-opt %s --function=energy --fixes | FileCheck %s --check-prefix=FIX
// RUN: %vplan-opt %s --function=squares --fixes | FileCheck %s --check-prefix=TEMPLATE
// RUN: %vplan-opt %s --function=energy --format=json | FileCheck %s --check-prefix=JSON

#include <numeric>
#include <vector>

namespace audio {
// FIX: Fix: Compile with -fassociative-math
// JSON: "name": "audio::energy"
// JSON: "cure": "if the rounding may change, compile with -ffast-math
// JSON: "places"
// JSON: stl_numeric.h
// JSON: "function": "energy"
float energy(const std::vector<float>& samples) {
  // CHECK: user_code.cc:[[@LINE+2]]:10: loop not vectorized: {{.*}}; the loop is in inner_product (stl_numeric.h:
  // REMARK: user_code.cc:[[@LINE+1]]:10: remark: loop not vectorized
  return std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.f);
}
}  // namespace audio

// TEMPLATE: Fix: Let the loop reorder its arithmetic
template <typename T>
T squares(const std::vector<T>& values) {
  T sum = 0;
  for (T value : values) sum += value * value;
  return sum;
}
template float squares(const std::vector<float>&);

#define AT(array, index) ((array)[(index)])
#define SEND(port, from, i) \
  AT(port, (i) + 1) = (from)[i]

void through_a_macro(volatile int* out, const int* in, int n) {
  // CHECK: the store to 'out[i + 1]' ([[@LINE+1]]:
  for (int i = 0; i < n; i++) SEND(out, in, i);
}

void to_a_macro(volatile int* out, int n) {
  // CHECK: the store to 'out[2 * i]' ([[@LINE+1]]:
  for (int i = 0; i < n; i++) AT(out, 2 * i) = i;
}

#define MIX(i) (near[i] + far[i])

void from_a_macro(int* out, const int* near, const volatile int* far, int n) {
  // CHECK: the load of 'far[i]' ([[@LINE+1]]:
  for (int i = 0; i < n; i++) out[i] = MIX(i);
}

void builtin(unsigned long* out, int n) {
  // CHECK: loop not vectorized: the operation ([[@LINE+1]]:
  for (int i = 0; i < n; i++) out[i] = __builtin_readcyclecounter();
}
