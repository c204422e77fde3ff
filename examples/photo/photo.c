// Decodes a JPEG picture again and again, darkens its corners and measures its contrast.
#include <math.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kWidth = 1024, kHeight = 768 };

static unsigned char jpeg[kWidth * kHeight];
static int jpeg_size;

static void Append(void* context, void* bytes, int size) {
  memcpy(jpeg + jpeg_size, bytes, size);
  jpeg_size += size;
}

__attribute__((noinline)) void Vignette(float* out, const stbi_uc* in, int width, int height) {
  for (int y = 0; y < height; y++) {
    const float dy = 2.0f * y / height - 1;
    for (int x = 0; x < width; x++) {
      const float dx = 2.0f * x / width - 1;
      out[y * width + x] = in[y * width + x] * sqrtf(2 - dx * dx - dy * dy);
    }
  }
}

__attribute__((noinline)) float Contrast(const float* pixels, int count) {
  float sum = 0;
  for (int i = 1; i < count; i++) sum += fabsf(pixels[i] - pixels[i - 1]);
  return sum / count;
}

int main(int argc, char** argv) {
  static unsigned char original[kWidth * kHeight];
  static float darkened[kWidth * kHeight];
  for (int i = 0; i < kWidth * kHeight; i++) original[i] = i % kWidth / 5 + i / kWidth / 16;
  stbi_write_jpg_to_func(Append, NULL, kWidth, kHeight, 1, original, 80);

  float contrast = 0;
  for (int round = argc > 1 ? atoi(argv[1]) : 300; round > 0; round--) {
    int width, height, channels;
    unsigned char* pixels = stbi_load_from_memory(jpeg, jpeg_size, &width, &height, &channels, 1);
    if (!pixels) return 1;
    Vignette(darkened, pixels, width, height);
    contrast = Contrast(darkened, width * height);
    stbi_image_free(pixels);
  }
  printf("contrast %.2f\n", contrast);
}
