// Subtracts one element from all, itself included: only one iteration
// conflicts.
// tier: idiom
// capability: dependences
#include "kernel.h"

KERNEL void rereference(int32_t* channels, int reference, int n) {
  for (int i = 0; i < n; i++) channels[i] = (channels[i] - channels[reference] + 7) & 0xFFFFF;
}

static int32_t* channels;
static int reference;

PREPARE(n) {
  channels = NEW(int32_t, n + 1);
  reference = random_in(0, n);
  for (size_t i = 0; i <= n; i++) channels[i] = random_in(0, 99999);
}

RUN(n) {
  rereference(channels, reference, n);
  return 0;
}
