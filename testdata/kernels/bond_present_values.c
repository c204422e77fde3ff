// Discounts the coupons of each bond; maturities differ from lane to lane.
// tier: outer
// capability: nests
#include "kernel.h"

KERNEL void price(double* restrict values, const double* coupons, const double* rates,
                  const int32_t* years, int n) {
  for (int bond = 0; bond < n; bond++) {
    double discount = 1, value = 0, factor = 1 / (1 + rates[bond]);
    for (int year = 0; year < years[bond]; year++) {
      discount *= factor;
      value += coupons[bond] * discount;
    }
    values[bond] = value + 100 * discount;
  }
}

static double *values, *coupons, *rates;
static int32_t* years;

PREPARE(n) {
  values = NEW(double, n);
  coupons = NEW(double, n);
  rates = NEW(double, n);
  years = NEW(int32_t, n);
  for (size_t i = 0; i < n; i++) {
    coupons[i] = random_in(0, 80) / 10.0;
    rates[i] = random_in(1, 900) / 10000.0;
    years[i] = random_in(0, 30);
  }
}

RUN(n) {
  price(values, coupons, rates, years, n);
  return 0;
}
