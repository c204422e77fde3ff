// Looks for a pair of bytes, and reads the second only after it has seen the first.
// tier: idiom
// capability: early exits
#include "kernel.h"

KERNEL size_t find(const char* text, size_t n) {
  for (size_t i = 0; i + 1 < n; i++)
    if (text[i] == '\r' && text[i + 1] == '\n') return i;
  return n;
}

static char* text;

PREPARE(n) {
  text = NEW(char, n);
  for (size_t i = 0; i < n; i++) text[i] = random_in(is_timed(n) ? '\r' : '\n', is_timed(n) ? 'z' : 17);
}

RUN(n) { return find(text, n); }
