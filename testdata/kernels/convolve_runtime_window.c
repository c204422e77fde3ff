// A 2-D convolution of one row, three loops deep.
// tier: outer
// capability: nests
#include "kernel.h"

KERNEL void convolve(float* restrict out, const float* image, const float* weights, int size,
                     int pitch, int width) {
  for (int x = 0; x < width; x++) {
    float sum = 0;
    for (int row = 0; row < size; row++)
      for (int column = 0; column < size; column++)
        sum += weights[row * size + column] * image[row * pitch + x + column];
    out[x] = sum;
  }
}

static float *out, *image, *weights;
static int size;

PREPARE(n) {
  size = is_timed(n) ? 5 : random_in(0, 6);
  out = NEW(float, n);
  image = NEW(float, size*(n + size));
  weights = NEW(float, size* size);
  for (size_t i = 0; i < size * (n + size); i++) image[i] = random_in(0, 255);
  for (int k = 0; k < size * size; k++) weights[k] = random_in(-9, 9) / 17.0f;
}

RUN(n) {
  convolve(out, image, weights, size, n + size, n);
  return 0;
}
