// The seller with the lowest price among offers in stock, chosen with selects.
// tier: idiom
// capability: selection
#include "kernel.h"

KERNEL uint64_t cheapest(const uint32_t* prices, const uint16_t* stock, const uint64_t* sellers,
                         size_t n) {
  uint32_t lowest = UINT32_MAX;
  uint64_t seller = 0;
  for (size_t i = 0; i < n; i++) {
    int better = (stock[i] != 0) & (prices[i] < lowest);
    uint64_t candidate = sellers[i];
    seller = better ? candidate : seller;
    lowest = better ? prices[i] : lowest;
  }
  return seller + lowest;
}

static uint32_t* prices;
static uint16_t* stock;
static uint64_t* sellers;

PREPARE(n) {
  prices = NEW(uint32_t, n);
  stock = NEW(uint16_t, n);
  sellers = NEW(uint64_t, n);
  for (size_t i = 0; i < n; i++) {
    prices[i] = random_in(100, 160);
    stock[i] = random_in(0, 2);
    sellers[i] = random_bits();
  }
}

RUN(n) { return cheapest(prices, stock, sellers, n); }
