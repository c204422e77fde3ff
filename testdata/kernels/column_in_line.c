// The column of each character, from the last line break seen before it.
// tier: idiom
// capability: selection
#include "kernel.h"

KERNEL void number_columns(uint32_t* restrict columns, const char* text, uint32_t n) {
  uint32_t line_start = 0;
  for (uint32_t at = 0; at < n; at++) {
    columns[at] = at - line_start;
    if (text[at] == '\n') line_start = at + 1;
  }
}

static uint32_t* columns;
static char* text;

PREPARE(n) {
  columns = NEW(uint32_t, n);
  text = NEW(char, n);
  for (size_t i = 0; i < n; i++) text[i] = random_in(0, 11) ? 'x' : '\n';
}

RUN(n) {
  number_columns(columns, text, n);
  return 0;
}
