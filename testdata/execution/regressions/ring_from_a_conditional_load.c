// The head of a ring is loaded under a condition, so the guards cannot compute its first place.
// target: neon
// options: verify-each
// flags: -O3 -fno-math-errno
#include "inputs.h"

struct inputs { uint8_t* a0; uint8_t* a1; float* a2; float* a3; float* a4; int64_t n; uint32_t k1; };
KERNEL uint64_t loop(struct inputs* c, const uint8_t* restrict a0, const uint8_t* a1, float* restrict a2, float* a4, int64_t n) {
  int64_t i = 0; uint64_t v1 = 0ul; int64_t v2 = 0;
  for (i = 0; i < n; i++) {
    if (a1[v1] % a0[v1] == 0) break;
    v1++;
    if ((1.0f < a4[i / 3])) c->a3[v2++] = a2[(c->k1 + i) % 100u];
  }
  return 0;
}

static struct inputs in;
PREPARE(n) {
  in.n = n;
  in.k1 = random_in(0, 300);
  size_t span = in.n + 12;
  in.a0 = INTEGERS_IN(uint8_t, span + 610, 0, 9) + 160;
  in.a1 = INTEGERS_IN(uint8_t, span + 610, 0, 99) + 160;
  in.a2 = REALS(float, span + 610) + 160;
  in.a3 = REALS(float, span + 610) + 160;
  in.a4 = REALS(float, span + 610) + 160;
  for (size_t at = 0, end = random_position(in.n); at <= end; at++) {
    in.a0[at] |= 1;
    if (at == end) in.a1[at] = 0;
  }
}
UNOPTIMIZED RUN(n) { return loop(&in, in.a0, in.a1, in.a2, in.a4, in.n); }
