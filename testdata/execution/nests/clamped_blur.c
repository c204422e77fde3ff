// A 3x3 binomial blur of a gray image that clamps each coordinate to the image.
// Away from the first and last column the clamps do nothing.
#include "kernel.h"

static int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }

KERNEL void blur(uint8_t* dst, const uint8_t* src, int width, int height, int stride) {
  static const int kWeights[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      int sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
          int sy = clamp(y + dy, 0, height - 1), sx = clamp(x + dx, 0, width - 1);
          sum += kWeights[dy + 1][dx + 1] * src[sy * stride + sx];
        }
      dst[y * stride + x] = (sum + 8) >> 4;
    }
}

static uint8_t *src, *dst;
static int width, height, stride;

PREPARE(n) {
  width = n <= 70 ? n : 64 + n / 16;
  height = width / 3 + 1;
  stride = width + n % 4;
  src = NEW(uint8_t, height * stride);
  dst = NEW(uint8_t, height * stride);
  for (int i = 0; i < height * stride; i++) src[i] = random_bits();
}

RUN(n) {
  blur(dst, src, width, height, stride);
  return 0;
}
