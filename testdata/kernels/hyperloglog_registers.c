// Keeps the largest rank of a hash in each register of a sketch.
// tier: idiom
// capability: histograms
#include "kernel.h"

KERNEL void observe(uint8_t* restrict registers, const uint32_t* keys, size_t n) {
  for (size_t i = 0; i < n; i++) {
    uint32_t hash = keys[i] * 0x9E3779B1u;
    hash = (hash ^ hash >> 15) * 0x85EBCA77u;
    uint8_t rank = __builtin_clz(hash << 6 | 1) + 1;
    uint8_t* slot = &registers[hash >> 26];
    *slot = rank > *slot ? rank : *slot;
  }
}

static uint8_t* registers;
static uint32_t* keys;

PREPARE(n) {
  registers = NEW(uint8_t, 64);
  keys = NEW(uint32_t, n);
  for (size_t i = 0; i < n; i++) keys[i] = random_bits();
}

RUN(n) {
  observe(registers, keys, n);
  return 0;
}
