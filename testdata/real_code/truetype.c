// Renders glyphs, distance fields and an oversampled atlas with stb_truetype.

#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_truetype.h>

#include "digest.h"

HELPER void render_glyphs(const stbtt_fontinfo* font) {
  // The accented letters are composite glyphs.
  static const int kLetters[] = {'A', 'g',  'W',  '@',  '&',
                                 '8', 0xC5, 0xE9, 0x416};
  for (size_t k = 0; k < sizeof kLetters / sizeof *kLetters; k++) {
    int width, height, left, top;
    for (float pixels = 9; pixels < 300; pixels *= 2.3f) {
      float scale = stbtt_ScaleForPixelHeight(font, pixels);
      uint8_t* bitmap = stbtt_GetCodepointBitmapSubpixel(
          font, scale, scale, 0.3f, 0, kLetters[k], &width, &height, &left,
          &top);
      digest("glyph", kLetters[k], bitmap, width * height);
      stbtt_FreeBitmap(bitmap, NULL);
    }
    uint8_t* field = stbtt_GetCodepointSDF(
        font, stbtt_ScaleForPixelHeight(font, 30), kLetters[k], 4, 128, 20,
        &width, &height, &left, &top);
    digest("distance field", kLetters[k], field, width * height);
    stbtt_FreeSDF(field, NULL);
  }
}

HELPER void pack_atlases(const uint8_t* file) {
  enum { kSide = 700, kGlyphs = 95 };
  static uint8_t atlas[kSide * kSide];
  static stbtt_packedchar places[kGlyphs];
  for (int oversampling = 1; oversampling <= 6; oversampling++) {
    stbtt_pack_context context;
    require(stbtt_PackBegin(&context, atlas, kSide, kSide, 0, 1, NULL),
            "cannot start an atlas");
    stbtt_PackSetOversampling(&context, oversampling, 7 - oversampling);
    require(stbtt_PackFontRange(&context, file, 0, 18, ' ', kGlyphs, places),
            "the atlas is full");
    stbtt_PackEnd(&context);
    digest("atlas", oversampling, atlas, sizeof atlas);
    digest("places", oversampling, places, sizeof places);
  }
}

int main(void) {
  int bytes;
  uint8_t* file =
      read_file("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf", &bytes);
  stbtt_fontinfo font;
  require(stbtt_InitFont(&font, file, 0), "cannot read the font");
  render_glyphs(&font);
  pack_atlases(file);
}
