// Scales pictures up and down with each filter and sample type of
// stb_image_resize.

#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include <stb/stb_image_resize.h>

#include "digest.h"

enum { kWidth = 83, kHeight = 13, kMostChannels = 9 };

HELPER void resize(int channels, int width, int height, stbir_filter filter) {
  static const struct {
    stbir_datatype type;
    int bytes;
  } kSamples[] = {{STBIR_TYPE_UINT8, 1},
                  {STBIR_TYPE_UINT16, 2},
                  {STBIR_TYPE_UINT32, 4},
                  {STBIR_TYPE_FLOAT, 4}};
  int count = kWidth * kHeight * channels;
  for (int k = 0; k < 4; k++) {
    uint8_t* in = new_picture(4 * count);
    if (kSamples[k].type == STBIR_TYPE_FLOAT) {
      for (int at = 0; at < count; at++) ((float*)in)[at] = in[4 * at] / 255.0f;
    }
    size_t bytes = (size_t)width * height * channels * kSamples[k].bytes;
    void* out = calloc(bytes, 1);
    int alpha = channels % 2 ? STBIR_ALPHA_CHANNEL_NONE : channels - 1;
    stbir_edge edge = STBIR_EDGE_CLAMP + (filter + channels) % 4;
    stbir_colorspace space =
        (filter + k) % 2 ? STBIR_COLORSPACE_SRGB : STBIR_COLORSPACE_LINEAR;
    require(stbir_resize(in, kWidth, kHeight, 0, out, width, height, 0,
                         kSamples[k].type, channels, alpha, 0, edge, edge,
                         filter, filter, space, NULL),
            "stbir_resize failed");
    digest("resize", width * 1000 + channels * 100 + filter * 10 + k, out,
           bytes);
    free(in), free(out);
  }
}

int main(void) {
  for (int channels = 1; channels <= kMostChannels;
       channels += channels < 4 ? 1 : 5) {
    for (int filter = STBIR_FILTER_BOX; filter <= STBIR_FILTER_MITCHELL;
         filter++) {
      resize(channels, 131, 17, filter);
      resize(channels, 37, 7, filter);
    }
  }
}
