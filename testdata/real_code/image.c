// Writes pictures in each format of stb_image_write, and reads them with
// stb_image.

#define STBI_NO_SIMD
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include "digest.h"

static uint8_t encoded[1 << 20];
static int encoded_bytes;

HELPER void append(void* context, void* data, int bytes) {
  require(encoded_bytes + bytes <= (int)sizeof encoded,
          "the picture is too large");
  memcpy(encoded + encoded_bytes, data, bytes);
  encoded_bytes += bytes;
}

HELPER void read_back(const char* format, int variant) {
  digest(format, variant, encoded, encoded_bytes);
  for (int channels = 1; channels <= 4; channels++) {
    int width, height, stored;
    stbi_set_flip_vertically_on_load(channels == 2);
    void* bytes = stbi_load_from_memory(encoded, encoded_bytes, &width, &height,
                                        &stored, channels);
    size_t count = (size_t)width * height * channels;
    digest("  as bytes", channels, bytes, count);
    void* words = stbi_load_16_from_memory(encoded, encoded_bytes, &width,
                                           &height, &stored, channels);
    digest("  as words", channels, words, 2 * count);
    void* reals = stbi_loadf_from_memory(encoded, encoded_bytes, &width,
                                         &height, &stored, channels);
    digest("  as floats", channels, reals, 4 * count);
    free(bytes), free(words), free(reals);
  }
  encoded_bytes = 0;
}

HELPER void round_trips(int width, int height, int channels) {
  int count = width * height * channels, variant = width * 10 + channels;
  uint8_t* picture = new_picture(count);
  for (int filter = -1; filter <= 4; filter++) {
    stbi_write_force_png_filter = filter;
    stbi_write_png_to_func(append, NULL, width, height, channels, picture, 0);
    read_back("png", variant);
  }
  // Up to quality 90 the chroma is subsampled.
  for (int quality = 60; quality <= 95; quality += 35) {
    stbi_write_jpg_to_func(append, NULL, width, height, channels, picture,
                           quality);
    read_back("jpeg", variant);
  }
  stbi_write_bmp_to_func(append, NULL, width, height, channels, picture);
  read_back("bmp", variant);
  for (stbi_write_tga_with_rle = 0; stbi_write_tga_with_rle < 2;
       stbi_write_tga_with_rle++) {
    stbi_write_tga_to_func(append, NULL, width, height, channels, picture);
    read_back("tga", variant);
  }
  float* radiance = malloc(count * sizeof(float));
  for (int at = 0; at < count; at++) radiance[at] = picture[at] / 50.0f;
  stbi_write_hdr_to_func(append, NULL, width, height, channels, radiance);
  read_back("hdr", variant);
  free(picture), free(radiance);
}

int main(void) {
  for (int channels = 1; channels <= 4; channels++) {
    round_trips(3, 5, channels);
    round_trips(64, 9, channels);
    round_trips(147, 19, channels);
  }
}
