// The first minimum and the last maximum, with three comparisons for two elements.
// tier: idiom
#include "kernel.h"

KERNEL uint64_t extremes(const int* first, const int* end) {
  const int *low = first, *high = first, *start = first;
  while (++first != end) {
    const int* second = first + 1;
    if (second == end) {
      if (*first < *low) low = first;
      if (*first >= *high) high = first;
      break;
    }
    if (*second < *first) {
      if (*second < *low) low = second;
      if (*first >= *high) high = first;
    } else {
      if (*first < *low) low = first;
      if (*second >= *high) high = second;
    }
    first = second;
  }
  return (uint64_t)(low - start) << 32 | (high - start);
}

static int* values;

PREPARE(n) {
  values = NEW(int, n + 1);
  for (size_t i = 0; i <= n; i++) values[i] = random_in(0, n / 3);
}

RUN(n) { return extremes(values, values + n + 1); }
