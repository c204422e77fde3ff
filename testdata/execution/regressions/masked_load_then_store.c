// LLVM 22's InstCombine folds select(mask, masked.load, other) into a new
// masked load at the place of the select, even past a store to that address.
// target: v3
// options: force-vf=8,force-uf=1
#include "inputs.h"

KERNEL uint32_t take(uint32_t* restrict slots, const int32_t* wanted,
                     uint32_t otherwise, size_t n) {
  uint32_t product = 1;
  for (size_t i = 0; i < n; i++) {
    uint32_t taken = otherwise;
    if (wanted[i] > 0) {
      taken = slots[i];
      slots[i] = 2;
    }
    product *= taken | 1;
  }
  return product;
}

static uint32_t* slots;
static int32_t* wanted;

PREPARE(n) {
  slots = INTEGERS(uint32_t, n);
  wanted = INTEGERS_IN(int32_t, n, -3, 3);
}

RUN(n) { return take(slots, wanted, 7, n); }
