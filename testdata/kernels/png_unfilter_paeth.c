// Undoes PNG's Paeth filter. A byte needs the one a pixel earlier, and a pixel has 1 to 8 bytes.
// tier: idiom
#include "kernel.h"

KERNEL void unfilter(uint8_t* row, const uint8_t* above, size_t bytes, unsigned pixel) {
  for (size_t i = pixel; i < bytes; i++) {
    const int left = row[i - pixel], up = above[i], corner = above[i - pixel];
    const int to_left = __builtin_abs(up - corner), to_up = __builtin_abs(left - corner);
    const int to_corner = __builtin_abs(left + up - 2 * corner);
    row[i] += to_left <= to_up && to_left <= to_corner ? left : to_up <= to_corner ? up : corner;
  }
}

static uint8_t *row, *above;
static unsigned pixel;

PREPARE(n) {
  pixel = is_timed(n) ? 4 : random_in(1, 8);
  row = NEW(uint8_t, n);
  above = NEW(uint8_t, n);
  for (size_t i = 0; i < n; i++) row[i] = random_bits(), above[i] = random_bits();
}

RUN(n) {
  unfilter(row, above, n, pixel);
  return 0;
}
