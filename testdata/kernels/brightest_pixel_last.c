// Pointer to the last of the brightest pixels.
// tier: idiom
// capability: selection
#include "kernel.h"

KERNEL const uint8_t* brightest(const uint8_t* first, const uint8_t* last) {
  const uint8_t* found = last;
  uint8_t peak = 0;
  for (; first < last; first++)
    if (*first >= peak) {
      peak = *first;
      found = first;
    }
  return found;
}

static uint8_t* pixels;

PREPARE(n) {
  pixels = NEW(uint8_t, n);
  for (size_t i = 0; i < n; i++) pixels[i] = random_in(100, 140);
}

RUN(n) { return brightest(pixels, pixels + n) - pixels; }
