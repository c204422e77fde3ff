// Two vectors of pointers from one base are compared, and InstCombine makes invalid IR of that.
// target: icelake-server-512
// options: verify-each
// flags: -O3 -fno-math-errno -mllvm -unroll-runtime=false
#include "inputs.h"

struct inputs { int32_t* a0; int32_t* a5; int64_t* a6; uint32_t n; };
KERNEL uint64_t loop(struct inputs* c, int32_t* restrict a0, int64_t* restrict a6) {
  uint32_t i = 0; int32_t* p1 = a0;
  for (; p1 != a0 + c->n; p1++, i++) {
    if ((a6[i] > 1l)) {
      c->a5[i] = 1;
    }
  }
  return 0;
}

static struct inputs in;
PREPARE(n) {
  in.n = n;
  size_t span = in.n + 12;
  in.a0 = INTEGERS(int32_t, span + 610) + 160;
  in.a5 = INTEGERS(int32_t, span + 610) + 160;
  in.a6 = INTEGERS(int64_t, span + 610) + 160;
}
UNOPTIMIZED RUN(n) { return loop(&in, in.a0, in.a6); }
