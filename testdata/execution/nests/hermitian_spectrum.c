// Filters the lower half of a spectrum and mirrors it into the upper half, so that the signal
// stays real. The reads cross the writes in the middle; each half alone is a plain loop.
#include "kernel.h"

KERNEL void shape_spectrum(float* restrict re, float* restrict im, const float* in_re,
                           const float* in_im, const float* gain, int bins) {
  for (int k = 0; k < bins; k++) {
    if (k <= bins / 2) {
      re[k] = gain[k] * in_re[k];
      im[k] = gain[k] * in_im[k];
    } else {
      re[k] = re[bins - k];
      im[k] = -im[bins - k];
    }
  }
}

static float *re, *im, *in_re, *in_im, *gain;

PREPARE(n) {
  size_t half = n / 2 + 1;
  re = NEW(float, n), im = NEW(float, n);
  in_re = NEW(float, half), in_im = NEW(float, half), gain = NEW(float, half);
  for (size_t k = 0; k < half; k++) {
    in_re[k] = random_in(-999, 999) / 333.0f;
    in_im[k] = random_in(-999, 999) / 333.0f;
    gain[k] = random_in(0, 999) / 999.0f;
  }
}

RUN(n) {
  shape_spectrum(re, im, in_re, in_im, gain, n);
  return 0;
}
