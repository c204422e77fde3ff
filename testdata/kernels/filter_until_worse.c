// Filters a row, and gives up once its cost passes that of the best filter so far.
// tier: idiom
#include "kernel.h"

KERNEL size_t filter(uint8_t* out, const uint8_t* row, const uint8_t* above, size_t n, size_t best) {
  size_t cost = 0;
  for (size_t i = 0; i < n; i++) {
    const unsigned change = out[i] = row[i] - above[i];
    cost += change < 128 ? change : 256 - change;
    if (cost > best) break;
  }
  return cost;
}

static uint8_t *out, *row, *above;
static size_t best;

PREPARE(n) {
  out = NEW(uint8_t, n);
  row = NEW(uint8_t, n);
  above = NEW(uint8_t, n);
  for (size_t i = 0; i < n; i++) row[i] = random_bits(), above[i] = random_bits();
  best = is_timed(n) ? 60 * n : (size_t)random_in(-1, 80 * n);
}

RUN(n) { return filter(out, row, above, n, best); }
