// The first iteration stores the pointer that it then follows. Before the loop that is null.
// target: v3
// options: verify-each
#include "inputs.h"

struct Source {
  int32_t* data;
};

struct Source* table[64];

KERNEL void fetch(struct Source** slots, struct Source* source, uint8_t* out, int n) {
  for (int i = 0; i < n; i++) {
    slots[i] = source;
    out[i] = table[0]->data[i];
  }
}

static struct Source source;
static uint8_t* out;

PREPARE(n) { source.data = INTEGERS(int32_t, 64), out = INTEGERS(uint8_t, 64); }

UNOPTIMIZED RUN(n) {
  table[0] = 0;
  fetch(table, &source, out, n % 65);
  return 0;
}
