// Twenty of VOLK's radio kernels: the generic version against the AVX or AVX2 one.
// VOLK's own build has -fcx-limited-range. Its SIMD sums are reordered.
// packages: libvolk2-dev
// flags: -fcx-limited-range -DLV_HAVE_GENERIC
// simd: -DLV_HAVE_SSE -DLV_HAVE_SSE2 -DLV_HAVE_SSE3 -DLV_HAVE_AVX -DLV_HAVE_AVX2
#include <limits.h>
#include <math.h>
#include <string.h>
#include <volk/volk_complex.h>
// The kernels need the above.
#include <volk/volk_16i_convert_8i.h>
#include <volk/volk_16ic_deinterleave_16i_x2.h>
#include <volk/volk_16ic_magnitude_16i.h>
#include <volk/volk_16ic_x2_multiply_16ic.h>
#include <volk/volk_32f_binary_slicer_8i.h>
#include <volk/volk_32f_index_max_32u.h>
#include <volk/volk_32f_s32f_32f_fm_detect_32f.h>
#include <volk/volk_32f_s32f_convert_16i.h>
#include <volk/volk_32f_s32f_s32f_mod_range_32f.h>
#include <volk/volk_32f_x2_max_32f.h>
#include <volk/volk_32f_x3_sum_of_poly_32f.h>
#include <volk/volk_32fc_32f_dot_prod_32fc.h>
#include <volk/volk_32fc_index_max_32u.h>
#include <volk/volk_32fc_magnitude_32f.h>
#include <volk/volk_32fc_x2_multiply_32fc.h>
#include <volk/volk_32fc_x2_square_dist_32f.h>
#include <volk/volk_64u_byteswap.h>
#include <volk/volk_8i_s32f_convert_32f.h>
#include <volk/volk_8ic_x2_multiply_conjugate_16ic.h>
#include <volk/volk_8u_x4_conv_k7_r2_8u.h>

#include "bench/host/workload.h"

// VOLK calls its kernels through pointers, so they know nothing of their arguments.
#define OPAQUE(function) ((__typeof__(&function) volatile){function})
#ifdef LV_HAVE_AVX2
#define KERNEL(name, simd) OPAQUE(volk_##name##_##simd)
#else
#define KERNEL(name, simd) OPAQUE(volk_##name##_generic)
#endif

enum { kPoints = 4096, kBits = 512, kStates = 64 };

static float *left, *right, *phases;
static lv_32fc_t *wave, *carrier;
static lv_16sc_t *wave16, *carrier16;
static lv_8sc_t *wave8, *carrier8;
static uint8_t *symbols, *branches;
static void *out, *other_out;

static void* quantize(const lv_32fc_t* samples, int bytes) {
  void* integers = buffer(2 * kPoints * bytes);
  for (int i = 0; i < 2 * kPoints; i++) {
    float sample = 120 * ((const float*)samples)[i];
    if (bytes == 1) ((int8_t*)integers)[i] = sample;
    if (bytes == 2) ((int16_t*)integers)[i] = sample;
  }
  return integers;
}

SETUP() {
  left = music(kPoints, 1);
  right = music(kPoints, 1);
  wave = (lv_32fc_t*)music(kPoints, 2);
  carrier = (lv_32fc_t*)music(kPoints, 2);
  wave16 = quantize(wave, 2);
  carrier16 = quantize(carrier, 2);
  wave8 = quantize(wave, 1);
  carrier8 = quantize(carrier, 1);
  phases = BUFFER(float, kPoints);
  for (int i = 1; i < kPoints; i++) phases[i] = remainderf(phases[i - 1] + 2 * left[i], 2 * M_PI);
  symbols = buffer(2 * kBits);
  for (int i = 0; i < 2 * kBits; i++) symbols[i] = 192 * random_below(2) + random_below(64);
  branches = buffer(kStates);
  for (int i = 0; i < kStates; i++) {
    branches[i] = 255 * __builtin_parity(2 * (i % 32) & (i < 32 ? 79 : 109));
  }
  out = buffer(8 * kPoints);
  other_out = buffer(8 * kPoints);
}

STEP(bytes_to_float) {
  KERNEL(8i_s32f_convert_32f, u_avx2)(out, (int8_t*)wave8, 128, kPoints);
  output(out, 4 * kPoints);
}

STEP(float_to_pcm16) {
  KERNEL(32f_s32f_convert_16i, u_avx2)(out, left, 70000, kPoints);
  output(out, 2 * kPoints);
}

STEP(pcm16_to_bytes) {
  KERNEL(16i_convert_8i, u_avx2)(out, (int16_t*)wave16, kPoints);
  output(out, kPoints);
}

STEP(deinterleave_16) {
  KERNEL(16ic_deinterleave_16i_x2, u_avx2)(out, other_out, wave16, kPoints);
  output(out, 2 * kPoints);
  output(other_out, 2 * kPoints);
}

// It works in place, so the second pass restores the input.
STEP(swap_bytes_64) {
  for (int pass = 0; pass < 2; pass++) {
    KERNEL(64u_byteswap, u_avx2)((uint64_t*)wave, kPoints);
    output(wave, 8 * kPoints);
  }
}

STEP(complex_multiply) {
  KERNEL(32fc_x2_multiply_32fc, u_avx)(out, wave, carrier, kPoints);
  output(out, 8 * kPoints);
}

STEP(complex_multiply_16) {
  KERNEL(16ic_x2_multiply_16ic, u_avx2)(out, wave16, carrier16, kPoints);
  output(out, 4 * kPoints);
}

STEP(conjugate_multiply_8) {
  KERNEL(8ic_x2_multiply_conjugate_16ic, u_avx2)(out, wave8, carrier8, kPoints);
  output(out, 4 * kPoints);
}

STEP(magnitude) {
  KERNEL(32fc_magnitude_32f, u_avx)(out, wave, kPoints);
  output(out, 4 * kPoints);
}

STEP(magnitude_16) {
  KERNEL(16ic_magnitude_16i, u_avx2)(out, wave16, kPoints);
  output(out, 2 * kPoints);
}

STEP(squared_distances) {
  KERNEL(32fc_x2_square_dist_32f, u_avx2)(out, carrier, wave, kPoints);
  output(out, 4 * kPoints);
}

STEP(slice_bits) {
  KERNEL(32f_binary_slicer_8i, u_avx2)(out, left, kPoints);
  output(out, kPoints);
}

STEP(pairwise_maximum) {
  KERNEL(32f_x2_max_32f, u_avx)(out, left, right, kPoints);
  output(out, 4 * kPoints);
}

STEP(peak_index) {
  KERNEL(32f_index_max_32u, u_avx)(out, left, kPoints);
  output(out, 4);
}

STEP(complex_peak_index) {
  KERNEL(32fc_index_max_32u, u_avx2_variant_0)(out, wave, kPoints);
  output(out, 4);
}

STEP(fm_detect) {
  float last = 0;
  KERNEL(32f_s32f_32f_fm_detect_32f, u_avx)(out, phases, M_PI, &last, kPoints);
  output(out, 4 * kPoints);
}

STEP(wrap_into_range) {
  KERNEL(32f_s32f_s32f_mod_range_32f, u_avx)(out, phases, -1, 1, kPoints);
  output(out, 4 * kPoints);
}

STEP(polynomial_sum) {
  float cutoff = -0.2f;
  KERNEL(32f_x3_sum_of_poly_32f, u_avx)(out, left, right, &cutoff, kPoints);
  output(out, 4);
}

STEP(filter_tap_sum) {
  KERNEL(32fc_32f_dot_prod_32fc, u_avx)(out, wave, right, kPoints);
  output(out, 8);
}

// The SIMD version is SSE3, with saturating metrics.
STEP(viterbi) {
  uint8_t* metrics = memset(other_out, 31, 2 * kStates);
  memset(out, 0, kBits * kStates / 8);
  KERNEL(8u_x4_conv_k7_r2_8u, spiral)(metrics + kStates, metrics, symbols, out, kBits, 0, branches);
  output(out, kBits * kStates / 8);
}
