// A 3x3 convolution layer with bias and ReLU on planar channels, without padding.
#include "kernel.h"

KERNEL void convolve(float* restrict out, const float* in, const float* weights, const float* bias,
                     int filters, int channels, int height, int width) {
  int in_height = height + 2, in_width = width + 2;
  for (int f = 0; f < filters; f++)
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++) {
        float sum = bias[f];
        for (int c = 0; c < channels; c++)
          for (int ky = 0; ky < 3; ky++)
            for (int kx = 0; kx < 3; kx++)
              sum += in[(c * in_height + y + ky) * in_width + x + kx] *
                     weights[((f * channels + c) * 3 + ky) * 3 + kx];
        out[(f * height + y) * width + x] = sum > 0 ? sum : 0;
      }
}

static float *in, *out, *weights, *bias;
static int filters, channels, height, width;

PREPARE(n) {
  width = n <= 70 ? n : 24 + n / 128;
  height = width / 4 + 1;
  filters = 1 + n % 12;
  channels = n % 13 + n / 1000;
  int inputs = channels * (height + 2) * (width + 2);
  in = NEW(float, inputs);
  weights = NEW(float, filters* channels * 9);
  bias = NEW(float, filters);
  out = NEW(float, filters* height* width);
  for (int i = 0; i < inputs; i++) in[i] = random_in(0, 999) / 333.0f;
  for (int i = 0; i < filters * channels * 9; i++) weights[i] = random_in(-999, 999) / 777.0f;
  for (int f = 0; f < filters; f++) bias[f] = random_in(-999, 999) / 777.0f;
}

RUN(n) {
  convolve(out, in, weights, bias, filters, channels, height, width);
  return 0;
}
