// A lifting step whose first statement reads what the second wrote an iteration
// ago.
// tier: idiom
// capability: dependences
#include "kernel.h"

KERNEL void lift(int16_t* restrict smooth, int16_t* restrict detail, const int16_t* even,
                 const int16_t* odd, int n) {
  for (int i = 0; i < n; i++) {
    smooth[i] = even[i] + ((detail[i] + 1) >> 1);
    detail[i + 1] = odd[i] - ((even[i] + even[i + 1]) >> 1);
  }
}

static int16_t *smooth, *detail, *even, *odd;

PREPARE(n) {
  smooth = NEW(int16_t, n);
  detail = NEW(int16_t, n + 1);
  even = NEW(int16_t, n + 1);
  odd = NEW(int16_t, n);
  for (size_t i = 0; i < n; i++) {
    even[i] = random_in(-9999, 9999);
    odd[i] = random_in(-9999, 9999);
  }
}

RUN(n) {
  lift(smooth, detail, even, odd, n);
  return 0;
}
