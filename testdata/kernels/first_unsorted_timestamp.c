// Finds where a column of timestamps first goes backwards.
// tier: idiom
// capability: early exits
#include "kernel.h"

KERNEL const int64_t* sorted_until(const int64_t* first, const int64_t* last) {
  if (first == last) return last;
  for (const int64_t* next = first + 1; next != last; ++next)
    if (*next < next[-1]) return next;
  return last;
}

static int64_t* times;

PREPARE(n) {
  times = NEW(int64_t, n);
  int64_t now = -5000;
  for (size_t i = 0; i < n; i++) times[i] = now += random_in(0, 9);
  if (n % 3) times[n - 1 - random_in(0, n / 16)] -= 10;
}

RUN(n) { return sorted_until(times, times + n) - times; }
