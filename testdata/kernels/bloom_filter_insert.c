// Sets three bits of one word for each key.
// tier: idiom
// capability: histograms
#include "kernel.h"

KERNEL void insert(uint64_t* restrict words, const uint64_t* keys, size_t n) {
  for (const uint64_t* key = keys; key < keys + n; key++) {
    uint64_t hash = *key * 0x9E3779B97F4A7C15u, one = 1;
    words[hash >> 56] |=
        one << (hash >> 50 & 63) | one << (hash >> 44 & 63) | one << (hash >> 38 & 63);
  }
}

static uint64_t *words, *keys;

PREPARE(n) {
  words = NEW(uint64_t, 256);
  keys = NEW(uint64_t, n);
  for (size_t i = 0; i < n; i++) keys[i] = random_bits();
}

RUN(n) {
  insert(words, keys, n);
  return 0;
}
