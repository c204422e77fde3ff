#include <stdio.h>
#include <time.h>

float total(const float* values, int count);
void scale(float* values, int count);

static float values[4096];

// It runs for a fixed CPU time, so that any machine takes enough samples.
int main(void) {
  for (int i = 0; i < 4096; i++) values[i] = i % 4;
  float sum = 0;
  while (clock() < CLOCKS_PER_SEC / 2) {
    for (int round = 0; round < 100; round++) {
      sum = total(values, 4096);
      scale(values, 8);
    }
  }
  printf("sum %g\n", sum);
}
