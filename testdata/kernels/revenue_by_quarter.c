// Sums 64-bit amounts into four bins, skipping refunds.
// tier: idiom
// capability: histograms
#include "kernel.h"

KERNEL void total(int64_t* restrict quarters, const uint8_t* months, const int32_t* amounts,
                  int n) {
  for (int i = 0; i < n; i++)
    if (amounts[i] > 0) quarters[months[i] / 3 & 3] += amounts[i];
}

static int64_t* quarters;
static uint8_t* months;
static int32_t* amounts;

PREPARE(n) {
  quarters = NEW(int64_t, 4);
  months = NEW(uint8_t, n);
  amounts = NEW(int32_t, n);
  for (size_t i = 0; i < n; i++) {
    months[i] = random_in(0, 11);
    amounts[i] = random_in(-20000, 100000);
  }
}

RUN(n) {
  total(quarters, months, amounts, n);
  return 0;
}
