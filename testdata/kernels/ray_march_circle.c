// Marches only the active rays towards a circle: an inner loop under a
// condition.
// tier: outer
// capability: nests
// flags: -fno-math-errno
#include "kernel.h"

KERNEL void march(float* restrict depths, const float* slopes, const uint8_t* active, int limit,
                  int n) {
  for (int ray = 0; ray < n; ray++) {
    if (!active[ray]) continue;
    float depth = 0;
    for (int step = 0; step < limit && depth < 20; step++) {
      float dx = depth - 6, dy = depth * slopes[ray];
      float gap = sqrtf(dx * dx + dy * dy) - 2;
      if (gap < 0.01f) break;
      depth += 0.7f * gap;
    }
    depths[ray] = depth;
  }
}

static float *depths, *slopes;
static uint8_t* active;

PREPARE(n) {
  depths = NEW(float, n);
  slopes = NEW(float, n);
  active = NEW(uint8_t, n);
  for (size_t i = 0; i < n; i++) {
    slopes[i] = random_in(-600, 600) / 1000.0f;
    active[i] = random_in(0, 7);
  }
}

RUN(n) {
  march(depths, slopes, active, 24, n);
  return 0;
}
