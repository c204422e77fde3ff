// Euclid's algorithm on each pair; a finished lane would divide by zero.
// tier: outer
// capability: nests
#include "kernel.h"

KERNEL void gcds(uint32_t* out, const uint32_t* left, const uint32_t* right, size_t n) {
  for (size_t i = 0; i < n; i++) {
    uint32_t a = left[i], b = right[i];
    while (b) {
      uint32_t rest = a % b;
      a = b;
      b = rest;
    }
    out[i] = a;
  }
}

static uint32_t *out, *left, *right;

PREPARE(n) {
  out = NEW(uint32_t, n);
  left = NEW(uint32_t, n);
  right = NEW(uint32_t, n);
  for (size_t i = 0; i < n; i++) {
    left[i] = random_in(0, 99999);
    right[i] = random_in(0, 9) ? random_in(1, 99999) : 0;
  }
}

RUN(n) {
  gcds(out, left, right, n);
  return 0;
}
