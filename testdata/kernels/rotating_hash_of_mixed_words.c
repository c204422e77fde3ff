// Each word is mixed on its own, then enters a serial rotate-and-add state.
// tier: idiom
// capability: partial
#include "kernel.h"

KERNEL uint32_t digest(const uint32_t* words, const uint32_t* end, uint32_t state) {
  for (; words != end; words++) {
    uint32_t k = *words * 0xCC9E2D51u;
    k = (k ^ k >> 15) * 0x1B873593u;
    k = (k ^ k >> 13) * 0xC2B2AE35u;
    state = (state << 5 | state >> 27) + (k ^ k >> 16);
  }
  return state;
}

static uint32_t* words;

PREPARE(n) {
  words = NEW(uint32_t, n);
  for (size_t i = 0; i < n; i++) words[i] = random_bits();
}

RUN(n) { return digest(words, words + n, 1); }
