// CImg's filters and conversions, on planar floating-point and 8-bit images.
// packages: cimg-dev
#define cimg_display 0
#define cimg_verbosity 0
#include <CImg.h>

#include "bench/host/workload.h"

using cimg_library::CImg;

namespace {

constexpr int kWidth = 200, kHeight = 132;

CImg<uint8_t> bytes;
CImg<float> image, other, taps;

template <typename T>
CImg<T> Planar(const uint8_t* rgb) {
  CImg<T> planes(kWidth, kHeight, 1, 3);
  cimg_forXYC(planes, x, y, c) planes(x, y, 0, c) = rgb[3 * (y * kWidth + x) + c];
  return planes;
}

template <typename T>
void Output(const CImg<T>& result) {
  output(result.data(), result.size() * sizeof(T));
}

}  // namespace

SETUP() {
  bytes = Planar<uint8_t>(photo(kWidth, kHeight, 3));
  image = bytes;
  other = Planar<float>(photo(kWidth, kHeight, 3));
  taps.assign(5, 5);
  for (float& tap : taps) tap = random_between(-0.1f, 0.2f);
}

STEP(gaussian_blur) { Output(image.get_blur(2.5f)); }
STEP(convolve_5x5) { Output(image.get_convolve(taps)); }
STEP(resize_linear) { Output(image.get_resize(300, 198, 1, 3, 3)); }
STEP(to_ycbcr) { Output(bytes.get_RGBtoYCbCr()); }
STEP(to_hsv) { Output(image.get_RGBtoHSV()); }
STEP(equalize) { Output(bytes.get_equalize(256, 0, 255)); }
STEP(normalize) { Output(image.get_normalize(0, 1)); }
STEP(laplacian) { Output(image.get_laplacian()); }
STEP(vector_norm) { Output(image.get_norm(2)); }
STEP(blend) { Output((+image).draw_image(20, 10, other, 0.4f)); }
