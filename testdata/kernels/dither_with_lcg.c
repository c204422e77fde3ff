// Adds noise from a linear congruential generator, whose every state is used.
// tier: idiom
// capability: closed forms
#include "kernel.h"

KERNEL uint32_t dither(int16_t* restrict out, const int32_t* in, uint32_t state, size_t n) {
  for (size_t i = 0; i < n; i++) {
    state = state * 1664525 + 1013904223;
    out[i] = (in[i] + (int32_t)(state >> 24)) >> 8;
  }
  return state;
}

static int16_t* out;
static int32_t* in;

PREPARE(n) {
  out = NEW(int16_t, n);
  in = NEW(int32_t, n);
  for (size_t i = 0; i < n; i++) in[i] = random_in(-8000000, 8000000);
}

RUN(n) { return dither(out, in, 12345, n); }
