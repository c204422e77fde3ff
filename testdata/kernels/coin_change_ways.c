// One coin of the counting knapsack; the coin's value is the dependence
// distance.
// tier: idiom
// capability: dependences
#include "kernel.h"

KERNEL void add_coin(uint64_t* ways, size_t coin, size_t limit) {
  for (size_t amount = coin; amount < limit; amount++) ways[amount] += ways[amount - coin];
}

static uint64_t* ways;
static size_t coin;

PREPARE(n) {
  coin = is_timed(n) ? 50 : random_in(0, 40);
  ways = NEW(uint64_t, n + coin);
  for (size_t i = 0; i < n + coin; i++) ways[i] = random_in(0, 99);
}

RUN(n) {
  add_coin(ways, coin, n + coin);
  return 0;
}
