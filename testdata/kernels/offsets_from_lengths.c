// An exclusive prefix sum that widens 16-bit lengths to 64-bit offsets.
// tier: idiom
// capability: scans
#include "kernel.h"

KERNEL uint64_t lay_out(uint64_t* offsets, const uint16_t* lengths, size_t n) {
  uint64_t total = 0;
  while (n--) {
    *offsets++ = total;
    total += *lengths++;
  }
  return total;
}

static uint64_t* offsets;
static uint16_t* lengths;

PREPARE(n) {
  offsets = NEW(uint64_t, n);
  lengths = NEW(uint16_t, n);
  for (size_t i = 0; i < n; i++) lengths[i] = random_bits();
}

RUN(n) { return lay_out(offsets, lengths, n); }
