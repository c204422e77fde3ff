// What a loop does on its rare paths happens as in the scalar build: in the same iteration, in the
// same order, and with the same memory.
// RUN: %clangxx -std=c++20 -O0 %s -o %t.reference && %t.reference > %t.expected
// DEFINE: %{build} = %clangxx -std=c++20 -O2 -fpass-plugin=%plugin %s -o %t \
// DEFINE:   -foptimization-record-file=%t.yaml -foptimization-record-passes=vplan -mllvm
// RUN: %{build} -vplan-options=force,verify-each
// RUN: grep -A4 'Name: *Vectorized' %t.yaml | FileCheck %s
// RUN: %t | diff %t.expected -
// RUN: %{build} -vplan-options=force-vf=4,force-uf=2,verify-each
// RUN: %t | diff %t.expected -

#include <cerrno>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#define KERNEL extern "C" [[gnu::noinline]]

using Bytes = std::vector<uint8_t>;
using Complex = std::complex<float>;

template <typename Range>
void Print(const char* name, const Range& range) {
  std::printf("%s:", name);
  for (const double each : range) std::printf(" %g", std::isnan(each) ? -1 : each);
  std::printf("\n");
}

struct Witness {
  const Bytes& seen;
  ~Witness() { Print("unwound", seen); }
};

// CHECK-DAG: Function: checked_sum
KERNEL void checked_sum(Bytes& a, const Bytes& b) {
  const Witness witness{a};
  for (size_t i = 0; i < a.size(); ++i) a.at(i) += b.at(i);
}

// CHECK-DAG: Function: validate
KERNEL void validate(int* __restrict out, const int* in, int n) {
  for (int i = 0; i < n; ++i) {
    if (in[i] < 0) throw i;
    out[i] = 3 * in[i];
  }
}

// CHECK-DAG: Function: roots
KERNEL void roots(float* a, int n) {
  for (int i = 0; i < n; ++i) a[i] = std::sqrt(a[i]);
}

// CHECK-DAG: Function: repair
KERNEL void repair(int* a, int n) {
  for (int i = 0; i < n; ++i) {
    if (a[i] < 0) [[unlikely]] {
      std::printf("element %d follows %d\n", i, i ? a[i - 1] : 0);
      if (i + 1 < n) a[i + 1] = 7;
    }
    a[i] *= 2;
  }
}

// CHECK-DAG: Function: append
KERNEL void append(std::vector<float>& out, const float* in, int n) {
  for (int i = 0; i < n; ++i) out.push_back(2 * in[i]);
}

// CHECK-DAG: Function: multiply
KERNEL void multiply(Complex* __restrict a, const Complex* b, int n) {
  for (int i = 0; i < n; ++i) a[i] *= b[i];
}

// The bound may lie in the array.
// CHECK-DAG: Function: fill
KERNEL void fill(int* a, const int* n) {
  for (int i = 0; i < *n; ++i) a[i] = 9;
}

// Every `period`-th element is unusual.
void Run(int n, int period) {
  std::vector<int> numbers(n), out(n);
  std::vector<float> reals(n);
  std::vector<Complex> left(n), right(n, Complex(2, 1));
  for (int i = 0; i < n; ++i) {
    const bool unusual = (i + 1) % period == 0;
    reals[i] = numbers[i] = unusual ? -1 : i * i;
    left[i] = unusual ? Complex(INFINITY, NAN) : Complex(i, 1);
  }

  Bytes a(n, 1);
  try {
    checked_sum(a, Bytes(period, 2));
  } catch (const std::out_of_range& error) {
    std::puts(error.what());
  }
  try {
    validate(out.data(), numbers.data(), n);
  } catch (int at) {
    std::printf("thrown at %d\n", at);
  }
  Print("validate", out);

  std::vector<float> grown;
  append(grown, reals.data(), n);
  Print("append", grown);
  std::printf("capacity %zu\n", grown.capacity());

  errno = 0;
  roots(reals.data(), n);
  std::printf("errno %d\n", errno);
  Print("roots", reals);

  repair(numbers.data(), n);
  Print("repair", numbers);

  multiply(left.data(), right.data(), n);
  for (const Complex each : left) Print("multiply", std::vector{each.real(), each.imag()});

  std::vector<int> cells(1001);
  cells[period] = n;
  fill(cells.data(), &cells[period]);
  Print("fill", cells);
}

int main() {
  for (const int n : {0, 3, 64, 201, 700}) {
    for (const int period : {1, 2, 9, 64, 131, 1000}) Run(n, period);
  }
}
