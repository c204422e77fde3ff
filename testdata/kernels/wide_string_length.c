// Length of a NUL-terminated UTF-16 string, with no bound.
// tier: idiom
// capability: early exits
#include "kernel.h"

KERNEL size_t wide_length(const uint16_t* text) {
  size_t length = 0;
  while (text[length] != 0) ++length;
  return length;
}

static uint16_t* text;

PREPARE(n) {
  text = NEW(uint16_t, n + 1);
  for (size_t i = 0; i < n; i++) text[i] = random_in(1, 3) << random_in(0, 12);
}

RUN(n) { return wide_length(text); }
