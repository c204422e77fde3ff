// Inserts keys into an open-addressed set.
// tier: trap
// capability: nests
// not outer: a probe must see the slots that earlier keys have taken
#include "kernel.h"

KERNEL void insert(uint32_t* restrict slots, const uint32_t* keys, uint32_t capacity, size_t n) {
  for (size_t i = 0; i < n; i++) {
    uint32_t at = (uint64_t)(keys[i] * 0x9E3779B1u) * capacity >> 32;
    while (slots[at] && slots[at] != keys[i]) at = at + 1 < capacity ? at + 1 : 0;
    slots[at] = keys[i];
  }
}

static uint32_t *slots, *keys;

PREPARE(n) {
  slots = NEW(uint32_t, 2 * n);
  keys = NEW(uint32_t, n);
  for (size_t i = 0; i < n; i++) keys[i] = random_in(1, INT32_MAX);
}

RUN(n) {
  insert(slots, keys, 2 * n, n);
  return 0;
}
