// The first iteration leaves before it reloads a pointer, so nothing may be loaded through that.
// target: v4-512
// options: verify-each
// flags: -O3 -fno-math-errno -mllvm -unroll-runtime=false
#include "inputs.h"

struct inputs { int32_t* a0; int32_t* a1; int32_t* a2; int32_t* a3; uint64_t n; int32_t k1; };
KERNEL uint64_t loop(struct inputs* c, int32_t* a0, int32_t* a1, int32_t k1) {
  uint64_t i = 0;
  for (i = 0; i < c->n; i++) {
    { if (*c->a3 == k1) note(i);
    a0[(*c->a3)++] = (a1[4u * (uint32_t)i] != 0 && a1[4u * (uint32_t)i] != (int32_t)-1 ? 1 % a1[4u * (uint32_t)i] : 1); }
  }
  return 0;
}

static struct inputs in;
PREPARE(n) {
  in.n = n;
  in.k1 = random_in(0, 200);
  size_t span = in.n + 12;
  in.a0 = INTEGERS(int32_t, 2 * span + 610) + 160;
  in.a1 = INTEGERS(int32_t, 4 * span + 610) + 160;
  in.a2 = INTEGERS(int32_t, span + 610) + 160;
  in.a3 = INTEGERS(int32_t, span + 610) + 160;
  if (one_in(4)) in.a3 = in.a2 + random_position(in.n);
  *in.a3 = random_in(0, 7);
}
UNOPTIMIZED RUN(n) { return loop(&in, in.a0, in.a1, in.k1); }
