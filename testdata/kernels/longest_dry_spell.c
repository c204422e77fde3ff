// The longest run of zeros: a count that starts afresh, and its maximum.
// tier: idiom
// capability: scans
#include "kernel.h"

KERNEL int longest(const int16_t* rain, size_t n) {
  int run = 0, best = 0;
  for (size_t day = 0; day < n; day++) {
    run = rain[day] == 0 ? run + 1 : 0;
    if (run > best) best = run;
  }
  return best;
}

static int16_t* rain;

PREPARE(n) {
  rain = NEW(int16_t, n);
  for (size_t i = 0; i < n; i++) rain[i] = random_in(0, 3) / 3;
}

RUN(n) { return longest(rain, n); }
