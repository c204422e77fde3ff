// A level clamped on both sides, fed by integer divisions.
// tier: idiom
// capability: partial
#include "kernel.h"

KERNEL void simulate(int16_t* restrict levels, const int32_t* rain, const int32_t* demand,
                     int32_t capacity, int n) {
  int32_t level = 0;
  for (int i = 0; i < n; i++) {
    level += rain[i] * 7 / 10 - demand[i] / 24 - rain[i] % 13;
    if (level < 0) level = 0;
    if (level > capacity) level = capacity;
    levels[i] = level * 100 / 4096;
  }
}

static int16_t* levels;
static int32_t *rain, *demand;

PREPARE(n) {
  levels = NEW(int16_t, n);
  rain = NEW(int32_t, n);
  demand = NEW(int32_t, n);
  for (size_t i = 0; i < n; i++) {
    rain[i] = random_in(0, 1000);
    demand[i] = random_in(0, 16000);
  }
}

RUN(n) {
  simulate(levels, rain, demand, 4096, n);
  return 0;
}
