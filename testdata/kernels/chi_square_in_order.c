// Independent divisions feed a double sum that must keep its order.
// tier: idiom
// capability: partial
#include "kernel.h"

KERNEL double chi_square(const int32_t* observed, const double* expected, size_t n) {
  double sum = 0;
  for (size_t i = 0; i < n; i++) {
    double gap = observed[i] - expected[i];
    sum += gap * gap / expected[i] + 0.25 / (expected[i] + 1);
  }
  return sum;
}

static int32_t* observed;
static double* expected;

PREPARE(n) {
  observed = NEW(int32_t, n);
  expected = NEW(double, n);
  for (size_t i = 0; i < n; i++) {
    observed[i] = random_in(0, 500);
    expected[i] = random_in(1, 5000) / 11.0;
  }
}

RUN(n) { return bits_of(chi_square(observed, expected, n)); }
