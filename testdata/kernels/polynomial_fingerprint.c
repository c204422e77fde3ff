// Horner's rule modulo 2^64, at a point known only at run time.
// tier: idiom
// capability: closed forms
#include "kernel.h"

KERNEL uint64_t fingerprint(const uint32_t* coefficients, uint64_t point, int n) {
  uint64_t value = 1;
  for (int i = n - 1; i >= 0; i--) value = value * point + coefficients[i];
  return value;
}

static uint32_t* coefficients;
static uint64_t point;

PREPARE(n) {
  coefficients = NEW(uint32_t, n);
  point = random_bits() | 1;
  for (size_t i = 0; i < n; i++) coefficients[i] = random_bits();
}

RUN(n) { return fingerprint(coefficients, point, n); }
