// A quantized dense layer: signed bytes times signed bytes, summed in 32 bits on top of a bias.
#include "kernel.h"

KERNEL void dense(int32_t* restrict out, const int8_t* in, const int8_t* weights,
                  const int32_t* bias, int batch, int inputs, int outputs) {
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < outputs; o++) {
      int32_t sum = bias[o];
      for (int i = 0; i < inputs; i++) sum += in[b * inputs + i] * weights[i * outputs + o];
      out[b * outputs + o] = sum;
    }
}

static int8_t *in, *weights;
static int32_t *out, *bias;
static int batch, inputs, outputs;

PREPARE(n) {
  outputs = n <= 70 ? n : 70 + n / 70;
  inputs = outputs * 3 / 4;
  batch = outputs / 2 + 1;
  in = NEW(int8_t, batch * inputs);
  weights = NEW(int8_t, inputs * outputs);
  bias = NEW(int32_t, outputs);
  out = NEW(int32_t, batch * outputs);
  for (int i = 0; i < batch * inputs; i++) in[i] = random_in(-128, 127);
  for (int i = 0; i < inputs * outputs; i++) weights[i] = random_in(-128, 127);
  for (int o = 0; o < outputs; o++) bias[o] = random_in(-99999, 99999);
}

RUN(n) {
  dense(out, in, weights, bias, batch, inputs, outputs);
  return 0;
}
